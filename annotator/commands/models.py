"""The commands that train and score models, with no database."""

import json
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.commands import options
from annotator.commands.inputs import load_model, read_documents, read_gold, read_lexicons
from annotator.commands.terminal import progress_bar, say
from tagger.errors import counted
from tagger.formats.options import ReadOptions, split_names
from tagger.formats.report import Report
from tagger.models.recipes import COMPARED, RECIPES, recipe_named
from tagger.text.documents import Sentence

if TYPE_CHECKING:
    from tagger.models.tagger import Tagger
    from tagger.scoring.comparison import Outcome
    from tagger.scoring.scores import Scores

_PILE_READ = 20_000

_as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print JSON, with scores from 0 to 1."
)


@click.command()
@click.argument("file", type=options.INPUT_FILE)
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The model's folder.")
@click.option("--recipe", help=f"By default, the first of: {', '.join(RECIPES)}.")
@click.option("--dev", type=options.INPUT_FILE, help="Score the model on this file.")
@click.option(
    "--unlabelled", type=options.INPUT_FILE, help="Text to self-train on, while labels are few."
)
@click.option("--from", "start", type=options.MODEL, help="Start from this model, by its recipe.")
@options.training
@options.reading
def train(
    file: Path,
    out: Path,
    recipe: str | None,
    dev: Path | None,
    unlabelled: Path | None,
    start: Path | None,
    lexicon: tuple[str, ...],
    reading: ReadOptions,
    **training: Any,
) -> None:
    """Train a tagger on the labelled sentences of FILE."""
    needs_gold = not (recipe and recipe_named(recipe).only_matches and lexicon)
    sentences, listed = read_gold(file, reading, needs_gold), read_lexicons(lexicon)
    as_text = ReadOptions(language=training["language"], ignore_labels=True)
    others = read_documents(unlabelled, as_text, Report()) if unlabelled else ()
    pile = list(islice((s for document in others for s in document.sentences), _PILE_READ))
    held_out = read_gold(dev, reading) if dev else None

    from tagger.learning.training import train
    from tagger.models.card import model_card
    from tagger.models.folder import CARD, check_destination

    check_destination(out)
    first = load_model(start, training["device"]) if start else None
    with progress_bar() as progress:
        tagger = train(
            [*sentences, *pile], recipe, lexicon=listed, start=first, progress=progress, **training
        )
    tagger.save(out)
    over = f" over {tagger.encoder.name}" if tagger.encoder else ""
    learned = counted(len(tagger.lessons.digests), "sentence")
    say(f"Trained on {learned}{over}, and saved the model in {out}.")
    if columns := tagger.sources.columns:
        say(f"It also reads column {' and '.join(columns)} where a file has that (--no-columns).")
    scores = _score(tagger, held_out) if held_out else None
    card = model_card(
        out, out.resolve().name, scores.as_dict() if scores else None, dev.name if dev else ""
    )
    (out / CARD).write_text(card, encoding="utf-8")
    if scores:
        click.echo(_table(scores, tagger.sources.task))


@click.command()
@click.argument("folder", type=options.MODEL, metavar="DIR")
@click.argument("file", type=options.INPUT_FILE)
@_as_json
@options.device
@options.beam
@options.reading
def evaluate(
    folder: Path, file: Path, as_json: bool, device: str, beam: int | None, reading: ReadOptions
) -> None:
    """Score the model in DIR on the labelled sentences of FILE."""
    from tagger.models.folder import read_config

    task = read_config(folder).task
    gold = read_gold(file, replace(reading, task=task))
    scores = _score(load_model(folder, device, beam), gold)
    fields = scores.as_dict() | ({"accuracy": scores.overall.recall} if task == "tags" else {})
    click.echo(json.dumps(fields, indent=2) if as_json else _table(scores, task))


@click.command()
@click.argument("file", type=options.INPUT_FILE)
@click.option("--test", type=options.INPUT_FILE, required=True, help="Score on this file.")
@click.option(
    "--recipes",
    default=",".join(COMPARED),
    show_default=True,
    metavar="A,B",
    help=f"Or all. From: {', '.join(RECIPES)}.",
)
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Write an SVG here.")
@_as_json
@options.training
@options.reading
def compare(
    file: Path,
    test: Path,
    recipes: str,
    plot: Path | None,
    as_json: bool,
    lexicon: tuple[str, ...],
    reading: ReadOptions,
    **training: Any,
) -> None:
    """Train several recipes on FILE, and compare their scores, speeds and sizes."""
    names = RECIPES if recipes.lower() == "all" else split_names(recipes)
    chosen = dict.fromkeys(map(recipe_named, names))
    sentences, gold, listed = (
        read_gold(file, reading),
        read_gold(test, reading),
        read_lexicons(lexicon),
    )

    from tagger.learning.comparing import measure
    from tagger.scoring.comparison import side_by_side

    outcomes, name = [], "accuracy" if gold[0].task == "tags" else "F1"
    if not as_json:
        click.echo(f"{'recipe':22}{name:>8}  95% interval  training, s  sentences/s  size, MB")
    for recipe in chosen:
        with progress_bar() as progress:
            outcomes.append(measure(recipe, sentences, gold, progress, lexicon=listed, **training))
        if not as_json:
            click.echo(_row(outcomes[-1]))
    if as_json:
        rows = [asdict(one) | {"failure": one.failure and str(one.failure)} for one in outcomes]
        click.echo(json.dumps(rows, indent=2))
    if plot:
        plot.write_text(side_by_side(outcomes), encoding="utf-8")
    if all(one.failure for one in outcomes):
        raise click.ClickException("No recipe could be trained.")


def _row(one: "Outcome") -> str:
    if one.failure:
        return f"{one.recipe:22}{one.failure}"
    interval = f"{100 * one.interval[0]:.1f} to {100 * one.interval[1]:.1f}"
    costs = f"{one.training_seconds:13,.1f}{one.sentences_a_second:13,.0f}{one.megabytes:10,.2f}"
    return f"{one.recipe:22}{100 * one.f1:8.1f}{interval:>14}{costs}"


def _score(tagger: "Tagger", gold: list[Sentence]) -> "Scores":
    from tagger.scoring.scores import score

    if unknown := {span.label for s in gold for span in s.spans or ()} - set(tagger.labels):
        say(f"The model was not trained on {', '.join(sorted(unknown))}, so it misses those.")
    with progress_bar() as progress:
        predictions = tagger.predict(gold, progress, remember=False)
    return score(gold, [prediction.spans for prediction in predictions])


def _table(scores: "Scores", task: str) -> str:
    lines = [f"precision  recall      F1{'tokens' if task == 'tags' else task:>10}  label"]
    for label, counts in [*scores.labels.items(), ("(all)", scores.overall)]:
        shares = f"{100 * counts.precision:9.1f}{100 * counts.recall:8.1f}{100 * counts.f1:8.1f}"
        lines.append(f"{shares}{counts.gold:10,}  {label}")
    if task == "tags":
        lines.append(f"Accuracy: {100 * scores.overall.recall:.2f}")
    return "\n".join(lines)


COMMANDS = (train, evaluate, compare)
