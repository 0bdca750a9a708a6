"""The window of upcoming sentences, kept decoded and ranked so that "next" never waits."""

import random
from collections.abc import Sequence

from annotator.jobs.runs import Run
from annotator.labelling.models import Sentence
from annotator.labelling.queries import for_tagger, free_sentences, random_draws
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.live import predict
from annotator.training.models import Prediction, TrainedModel
from annotator.training.operations import request_training
from tagger.errors import TaggerError
from tagger.learning.selection import worth

WINDOW_SIZE = 500
INTAKE = 150
"""How many sentences a round brings into the window, in place of those worth least."""

_DRAWS_AHEAD = 30
_ONLY_WHEN_DRAWN = -1.0


def run_suggesting(run: Run) -> str:
    try:
        project = run.job.project
        if project.live_model is not None:
            window = decode_window(run, project.live_model)
            with run.publishing():
                store_window(project, window)
    except TaggerError:
        request_training(run.job.project)  # the live model no longer loads, so replace it
        raise
    return ""


def store_window(project: Project, window: Sequence[Prediction]) -> None:
    project.predictions.all().delete()
    Prediction.objects.bulk_create(window)


def decode_window(run: Run, model: TrainedModel) -> list[Prediction]:
    project = Project.objects.get(pk=model.project_id)
    labels = Labels(project)
    # The coming random draws are decoded, but ranking them would take the hard ones away.
    draws = {row.pk: row for row in random_draws(project)[:_DRAWS_AHEAD]}
    ranked = _moved_window(project)
    held = Sentence.objects.filter(reservation__project=project)
    rows = list(({row.pk: row for row in [*ranked, *held]} | draws).values())
    sentences = [for_tagger(row, labels) for row in rows]
    found = predict(model, sentences, labels, lambda _, share: run.progress("Suggesting", share))

    window, seen = [], set()
    for row, sentence, prediction in zip(rows, sentences, found, strict=True):
        teaches = not row.in_check_set and row.digest not in seen
        value = worth(sentence, prediction) if teaches else 0.0
        seen.add(row.digest)
        window.append(
            Prediction(
                sentence=row,
                project=project,
                model=model,
                spans=labels.pack(prediction.spans),
                worth=_ONLY_WHEN_DRAWN if row.pk in draws else value,
            )
        )
    return window


def _moved_window(project: Project) -> Sequence[Sentence]:
    """The best of the last window, and a stretch of the shuffled pile from a random place."""
    last = project.predictions.filter(sentence__state=Sentence.State.OPEN).order_by("-worth")
    kept = [found.sentence for found in last.select_related("sentence")[: WINDOW_SIZE - INTAKE]]
    pile = free_sentences(project).exclude(pk__in=[row.pk for row in kept]).order_by("digest")
    place = random.getrandbits(63)
    fresh = list(pile.filter(digest__gte=place)[:INTAKE])
    return [*kept, *fresh, *pile.filter(digest__lt=place)[: INTAKE - len(fresh)]]
