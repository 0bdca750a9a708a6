"""The commands that need no database."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

import click

from annotator.commands import options
from annotator.commands.terminal import progress_bar, say, write_output
from tagger.errors import TaggerError, counted
from tagger.formats.catalogue import FORMATS
from tagger.formats.options import ReadOptions, WriteOptions
from tagger.formats.report import Report
from tagger.text.documents import Document, Sentence, in_context

if TYPE_CHECKING:
    from tagger.formats.writing import Output
    from tagger.models.tagger import Tagger
    from tagger.scoring.scores import Scores

_MODEL = click.Path(exists=True, file_okay=False, path_type=Path)
_TAGGED_AT_ONCE = 2000
_PART_TAGGED = 250_000
_PILE_READ = 20_000


@click.command()
@click.argument("file", type=options.INPUT_FILE)
@click.option("--to", type=options.WRITTEN_FORMATS, required=True)
@click.option("--skip-bad", is_flag=True, help="Name the faulty records, and convert the rest.")
@options.output
@options.reading
@options.writing
def convert(
    file: Path, to: str, skip_bad: bool, output: Path | None, reading: ReadOptions, **writing: Any
) -> None:
    """Convert FILE, which may be a folder or a zip, to another format."""
    report = Report(strict=not skip_bad)
    documents = _read(file, reading, report)
    files = _written(documents, to, WriteOptions(**writing), report)
    if output is None and not FORMATS[to].is_folder:
        # Made in full first, so that a fault late in the file leaves no half result.
        with TemporaryFile() as whole:
            whole.writelines((one := next(files)).content)
            whole.seek(0)
            write_output(iter([one._replace(content=whole)]), False, None)
    else:
        write_output(files, FORMATS[to].is_folder, output)
    _say_losses(report)


@click.command()
@click.argument("file", type=options.INPUT_FILE)
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The model's folder.")
@click.option(
    "--recipe", default="quick", show_default=True, help="Or compact, thorough, features."
)
@click.option("--dev", type=options.INPUT_FILE, help="Score the model on this file.")
@click.option(
    "--unlabelled", type=options.INPUT_FILE, help="Text to self-train on, while labels are few."
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@options.device
@click.option("--language", help="Such as en or zh. By default it is detected.")
@click.option("--encoder", envvar="SPANLOOP_ENCODER", help="A Hugging Face name, or a folder.")
@options.reading
def train(
    file: Path,
    out: Path,
    recipe: str,
    dev: Path | None,
    unlabelled: Path | None,
    seed: int,
    device: str,
    language: str | None,
    encoder: str | None,
    reading: ReadOptions,
) -> None:
    """Train a tagger on the labelled sentences of FILE."""
    sentences = _read_gold(file, reading)
    as_text = ReadOptions(language=language, ignore_labels=True)
    others = _read(unlabelled, as_text, Report()) if unlabelled else ()
    pile = list(islice((s for document in others for s in document.sentences), _PILE_READ))
    held_out = _read_gold(dev, reading) if dev else None

    from tagger.learning.training import train
    from tagger.models.card import model_card
    from tagger.models.folder import CARD, check_destination

    check_destination(out)
    with progress_bar() as progress:
        tagger = train(
            [*sentences, *pile],
            recipe,
            language=language,
            encoder=encoder,
            seed=seed,
            device=device,
            progress=progress,
        )
    tagger.save(out)
    over = f" over {tagger.encoder.name}" if tagger.encoder else ""
    say(f"Trained on {counted(len(sentences), 'sentence')}{over}, and saved the model in {out}.")
    scores = _score(tagger, held_out) if held_out else None
    card = model_card(
        out, out.resolve().name, scores.as_dict() if scores else None, dev.name if dev else ""
    )
    (out / CARD).write_text(card, encoding="utf-8")
    if scores:
        click.echo(_table(scores))


@click.command()
@click.argument("folder", type=_MODEL, metavar="DIR")
@click.argument("file", type=options.INPUT_FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with scores from 0 to 1.")
@options.device
@options.reading
def evaluate(folder: Path, file: Path, as_json: bool, device: str, reading: ReadOptions) -> None:
    """Score the model in DIR on the labelled sentences of FILE."""
    gold = _read_gold(file, reading)
    scores = _score(_load(folder, device), gold)
    click.echo(json.dumps(scores.as_dict(), indent=2) if as_json else _table(scores))


@click.command()
@click.argument("folder", type=_MODEL, metavar="DIR")
@click.argument("file", type=options.INPUT_FILE, default="-")
@click.option("--to", type=options.WRITTEN_FORMATS, help="By default, that of -o's name, or jsonl.")
@options.output
@options.device
@options.reading
@options.writing
def tag(
    folder: Path,
    file: Path,
    to: str | None,
    output: Path | None,
    device: str,
    reading: ReadOptions,
    **writing: Any,
) -> None:
    """Tag FILE, or standard input, with the model in DIR. Labels in the input are ignored."""
    tagger, report, to = _load(folder, device), Report(), to or options.format_of(output, "jsonl")
    as_text = replace(
        reading, language=tagger.language, ignore_labels=True, part_length=_PART_TAGGED
    )
    tagged = _tagged(tagger, _read(file, as_text, report))
    write_output(
        _written(tagged, to, WriteOptions(**writing), report), FORMATS[to].is_folder, output
    )
    _say_losses(report)


def _read(file: Path, reading: ReadOptions, report: Report) -> Iterator[Document]:
    from tagger.formats.archives import opened_files
    from tagger.formats.files import read_files

    piped = str(file) == "-"
    with opened_files(
        [("standard input", sys.stdin.buffer) if piped else (str(file), file)]
    ) as files:
        yield from (document for _, document in read_files(files, reading, report))


def _written(
    documents: Iterable[Document], format: str, writing: WriteOptions, report: Report
) -> Iterator["Output"]:
    from tagger.formats.writing import write_files

    return write_files(documents, format, "", writing, report)


def _say_losses(report: Report) -> None:
    for message in [*(one.message for one in report.rejections), *report.remarks()]:
        say(str(message))


def _read_gold(file: Path, reading: ReadOptions) -> list[Sentence]:
    report = Report()
    sentences = (s for document in _read(file, reading, report) for s in in_context(document))
    gold = [sentence for sentence in sentences if sentence.spans is not None]
    _say_losses(report)
    if not gold:
        raise TaggerError(f"{file} has no labelled sentences. Give CoNLL, or JSONL with spans.")
    return gold


def _load(folder: Path, device: str) -> "Tagger":
    from tagger.models.storage import load

    with progress_bar() as progress:
        return load(folder, device, progress)


def _tagged(tagger: "Tagger", documents: Iterable[Document]) -> Iterator[Document]:
    """Each sentence comes back as a document of its own, so that a long one is never held whole."""
    parts = (
        replace(document, sentences=[sentence], marked=document.marked and index == 0)
        for document in documents
        for index, sentence in enumerate(in_context(document))
    )
    while chunk := list(islice(parts, _TAGGED_AT_ONCE)):
        predictions = tagger.predict([part.sentences[0] for part in chunk], remember=False)
        for part, prediction in zip(chunk, predictions, strict=True):
            yield replace(part, sentences=[replace(part.sentences[0], spans=prediction.spans)])


def _score(tagger: "Tagger", gold: list[Sentence]) -> "Scores":
    from tagger.scoring.scores import score

    if unknown := {span.label for s in gold for span in s.spans or ()} - set(tagger.labels):
        say(f"The model was not trained on {', '.join(sorted(unknown))}, so it misses those.")
    with progress_bar() as progress:
        predictions = tagger.predict(gold, progress, remember=False)
    return score(gold, [prediction.spans for prediction in predictions])


def _table(scores: "Scores") -> str:
    lines = ["precision  recall      F1  entities  label"]
    for label, counts in [*scores.labels.items(), ("(all)", scores.overall)]:
        shares = f"{100 * counts.precision:9.1f}{100 * counts.recall:8.1f}{100 * counts.f1:8.1f}"
        lines.append(f"{shares}{counts.gold:10,}  {label}")
    return "\n".join(lines)


COMMANDS = (convert, train, evaluate, tag)
