"""The window of upcoming sentences, kept decoded and ranked so that "next" never waits."""

import random
from collections.abc import Sequence

import numpy as np

from annotator.jobs.runs import Run
from annotator.labelling.models import Sentence
from annotator.labelling.queries import for_tagger, free_sentences, random_draws
from annotator.projects.access import lock_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.live import predictor
from annotator.training.models import Prediction, TrainedModel
from annotator.training.operations import request_training
from tagger.errors import TaggerError
from tagger.learning.selection import MAX_INTAKE, WINDOW_SIZE, intake, worths

_DRAWS_AHEAD = 30
_ONLY_WHEN_DRAWN = -1.0


def run_suggesting(run: Run) -> str:
    try:
        project = run.job.project
        if project.live_model is not None:
            window = decode_window(run, project.live_model, moving=True)
            with run.publishing():
                # A thorough run may have put its own model live meanwhile.
                if lock_project(project).live_model_id == project.live_model_id:
                    store_window(project, window)
    except TaggerError:
        request_training(run.job.project)  # the live model no longer loads, so replace it
        raise
    return ""


def store_window(project: Project, window: Sequence[Prediction]) -> None:
    project.predictions.all().delete()
    Prediction.objects.bulk_create(window)


def decode_window(run: Run, model: TrainedModel, moving: bool) -> list[Prediction]:
    """Moving it brings in new sentences, whose encoding takes longer than all the rest."""
    project = Project.objects.get(pk=model.project_id)
    labels = Labels(project)
    draws: dict[int, Sentence] = {}
    if project.order == Project.Order.DOCUMENT:
        upcoming: Sequence[Sentence] = list(free_sentences(project).order_by("pk")[:MAX_INTAKE])
    else:
        upcoming = _ranked(project, moving)
        # The coming random draws are decoded, but ranking them would take the hard ones away.
        draws = {row.pk: row for row in random_draws(project)[:_DRAWS_AHEAD]}
    held = Sentence.objects.filter(reservation__project=project)
    rows = list(({row.pk: row for row in [*upcoming, *held]} | draws).values())
    found = predictor(model, labels)(rows, lambda _, part: run.progress("Suggesting", part), True)
    sentences = [for_tagger(row, labels) for row in rows]
    seen = {labels.name_of(int(pk)): count for pk, count in model.label_counts.items()}
    values = worths(sentences, found, seen, np.random.default_rng())

    window, digests = [], set()
    for row, prediction, value in zip(rows, found, values, strict=True):
        teaches = not row.in_check_set and row.digest not in digests
        digests.add(row.digest)
        window.append(
            Prediction(
                sentence=row,
                project=project,
                model=model,
                spans=labels.pack(prediction.spans),
                rivals=labels.pack(prediction.rivals),
                worth=_ONLY_WHEN_DRAWN if row.pk in draws else value * teaches,
            )
        )
    return window


def _ranked(project: Project, moving: bool) -> Sequence[Sentence]:
    """The best of the last window, and a stretch of the shuffled pile from a random place."""
    last = project.predictions.filter(sentence__state=Sentence.State.OPEN, worth__gte=0)
    kept = [found.sentence for found in last.select_related("sentence").order_by("-worth")]
    room = intake(len(kept)) if moving else 0
    pile = free_sentences(project).exclude(pk__in=[row.pk for row in kept]).order_by("digest")
    place = random.getrandbits(63)
    fresh = list(pile.filter(digest__gte=place)[:room])
    fresh += pile.filter(digest__lt=place)[: room - len(fresh)]
    return [*kept[: WINDOW_SIZE - len(fresh)], *fresh]
