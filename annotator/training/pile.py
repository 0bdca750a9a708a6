"""Tagging every sentence that has no gold, into files of their own. Nothing here becomes gold."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from annotator.exchange.loading import Loader, id_batches
from annotator.jobs.models import Job
from annotator.jobs.runs import Run
from annotator.labelling.models import Sentence
from annotator.labelling.queries import published_among, published_sentences, tally
from annotator.projects.labels import Labels
from annotator.storage import discard, publish
from annotator.training.downloads import predictions_folder
from annotator.training.live import predictor
from annotator.training.models import TrainedModel
from tagger.formats.writing import written
from tagger.messages import Message, Plural
from tagger.text import documents

_FORMATS = ("conll", "jsonl")


def run_tagging(run: Run) -> Message:
    project, model = run.job.project, run.job.project.live_model
    assert model is not None
    folder, done = predictions_folder(run.job), 0
    discard(folder)  # left by an attempt that died
    folder.mkdir(parents=True)
    stem = f"{project.slug}-predictions-model-{model.version}"
    try:
        with ExitStack() as stack:
            files = {n: stack.enter_context((folder / f"{stem}.{n}").open("wb")) for n in _FORMATS}
            for batch in _tagged(run, model):
                for name, file in files.items():
                    file.write(written(batch, name, two_columns=True))
                done += sum(len(document.sentences) for document in batch)
        publish(folder)
        with run.publishing():
            earlier = list(project.jobs.filter(kind=Job.Kind.PILE, pk__lt=run.job.pk))
    except BaseException:
        discard(folder)
        raise
    for job in earlier:
        discard(predictions_folder(job))
    return Plural(
        "Model {version} tagged {count} sentence that had no gold.",
        "Model {version} tagged {count} sentences that had no gold.",
        done,
        version=model.version,
    )


def _tagged(run: Run, model: TrainedModel) -> Iterator[list[documents.Document]]:
    labels, counts, done = Labels(model.project), tally(model.project), 0
    waiting = counts.sentences - counts.done
    # Loaded once, because the model may be replaced and pruned before the pile is through.
    predict = predictor(model, labels)

    def report(stage: str, part: float) -> None:
        run.progress("Tagging", (done + part * len(ids)) / max(waiting, done + len(ids)))

    pile = published_sentences(model.project).exclude(state=Sentence.State.DONE)
    loader, mark = Loader(labels), {"predicted_by": f"Spanloop model {model.version}"}
    for ids in id_batches(pile):
        batch, rows = (
            loader.documents(ids),
            list(published_among(model.project, ids).exclude(state=Sentence.State.DONE)),
        )
        found = {
            row.pk: one.spans for row, one in zip(rows, predict(rows, report, False), strict=True)
        }
        report("", 1)
        done += len(ids)
        for document, own in batch:
            document.meta |= mark
            document.sentences = [
                replace(sentence, spans=found[pk], suggestions=None, known_labels=None)
                for pk, sentence in zip(own, document.sentences, strict=True)
                if pk in found
            ]
        yield [document for document, _ in batch]
