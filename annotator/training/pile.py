"""Tagging every sentence that has no gold, into files of their own. Nothing here becomes gold."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from annotator.exchange.exporting import document_batches
from annotator.jobs.runs import Run
from annotator.labelling.models import Sentence
from annotator.labelling.queries import for_tagger, published_sentences, tally
from annotator.projects.labels import Labels
from annotator.training.downloads import predictions_folder
from annotator.training.live import predictor
from annotator.training.models import TrainedModel
from tagger.formats.files import WRITERS
from tagger.messages import Message, Plural
from tagger.text import documents


def run_tagging(run: Run) -> Message:
    project, model = run.job.project, run.job.project.live_model
    assert model is not None
    folder, done = predictions_folder(run.job), 0
    shutil.rmtree(folder, ignore_errors=True)  # left by an attempt that died
    folder.mkdir(parents=True)
    stem = f"{project.slug}-predictions-model-{model.version}"
    try:
        with ExitStack() as stack:
            files = {n: stack.enter_context((folder / f"{stem}.{n}").open("wb")) for n in WRITERS}
            for batch in _tagged(run, model):
                for name, file in files.items():
                    file.writelines(piece.encode() for piece in WRITERS[name](batch))
                done += sum(len(document.sentences) for document in batch)
        with run.publishing():
            earlier = [path for path in folder.parent.iterdir() if path != folder]
    except BaseException:
        shutil.rmtree(folder)
        raise
    for path in earlier:
        shutil.rmtree(path, ignore_errors=True)
    return Plural(
        "Model {version} tagged {count} sentence that had no gold.",
        "Model {version} tagged {count} sentences that had no gold.",
        done,
        version=model.version,
    )


def _tagged(run: Run, model: TrainedModel) -> Iterator[list[documents.Document]]:
    labels, counts, done = Labels(model.project), tally(model.project), 0
    # Loaded once, because the model may be replaced and pruned before the pile is through.
    predict = predictor(model, labels)

    def tag(rows: list[Sentence]) -> list[documents.Sentence]:
        nonlocal done
        total = max(counts.sentences - counts.done, done + len(rows))
        found = predict(
            rows, lambda _, part: run.progress("Tagging", (done + part * len(rows)) / total), False
        )
        done += len(rows)
        run.progress("Tagging", done / total)
        pairs = zip(rows, found, strict=True)
        return [replace(for_tagger(row, labels), spans=one.spans) for row, one in pairs]

    pile = published_sentences(model.project).exclude(state=Sentence.State.DONE)
    mark = {"predicted_by": f"Spanloop model {model.version}"}
    for batch in document_batches(pile, tag):
        yield [replace(document, meta=document.meta | mark) for document in batch]
