"""The window of upcoming sentences, kept decoded and ranked so that "next" never waits."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np
from django.db.models import QuerySet

from annotator.jobs.runs import Run
from annotator.labelling.models import Sentence
from annotator.labelling.queries import for_tagger, free_sentences, outdated_sentences, random_draws
from annotator.projects.access import lock_project
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from annotator.training.live import predictor, require_loadable
from annotator.training.models import Prediction, TrainedModel
from tagger.learning.selection import MAX_INTAKE, WINDOW_SIZE, intake, worths
from tagger.messages import Message, Paragraph
from tagger.text import predictions

_DRAWS_AHEAD = 30
_OUTDATED_KEPT, _OUTDATED_NEW = 50, 100
_ONLY_WHEN_DRAWN = -1.0


def run_suggesting(run: Run) -> Message:
    project = run.job.project
    if project.live_model is not None:
        window = decode_window(run, require_loadable(project), moving=True)
        with run.publishing():
            # A thorough run may have put its own model live meanwhile.
            if lock_project(project).live_model_id == project.live_model_id:
                store_window(project, window)
    return Paragraph()


def store_window(project: Project, window: Sequence[Prediction]) -> None:
    project.predictions.all().delete()
    Prediction.objects.bulk_create(window)


def decode_window(run: Run, model: TrainedModel, moving: bool) -> list[Prediction]:
    """Moving it brings in new sentences, whose encoding takes longer than all the rest."""
    project = Project.objects.get(pk=model.project_id)
    labels = Labels(project)
    draws: dict[int, Sentence] = {}
    if project.order == Project.Order.DOCUMENT:
        upcoming: Sequence[Sentence] = list(free_sentences(project)[:MAX_INTAKE])
    else:
        upcoming = _ranked(project, moving)
        # The coming random draws are decoded, but ranking them would take the hard ones away.
        draws = {row.pk: row for row in random_draws(project)[:_DRAWS_AHEAD]}
    held = Sentence.objects.filter(reservation__project=project)
    rows = list(
        ({row.pk: row for row in [*upcoming, *held, *_outdated(project, labels)]} | draws).values()
    )
    found = predictor(model, labels)(rows, lambda _, part: run.progress("Suggesting", part), True)
    sentences = [for_tagger(row, labels) for row in rows]
    seen = Counter[str]()
    for pk, count in model.label_counts.items():
        if name := labels.name_of(int(pk)):
            seen[name] += count
    values = worths(sentences, found, seen, np.random.default_rng())

    window, digests = [], set()
    for row, prediction, value in zip(rows, found, values, strict=True):
        if row.gold is not None:
            value = _chance_of(labels.missing_from(row.gold_label_set_id), prediction)
        elif row.pk in draws:
            value = _ONLY_WHEN_DRAWN
        elif row.in_check_set or row.digest in digests:
            value = 0
        digests.add(row.digest)
        window.append(
            Prediction(
                sentence=row,
                project=project,
                model=model,
                spans=labels.pack(prediction.spans),
                rivals=labels.pack(prediction.rivals),
                worth=value,
            )
        )
    return window


def _ranked(project: Project, moving: bool) -> Sequence[Sentence]:
    """The best of the last window, and a stretch of the shuffled pile from a random place."""
    last = project.predictions.filter(sentence__state=Sentence.State.OPEN, worth__gte=0)
    kept = [found.sentence for found in last.select_related("sentence").order_by("-worth")]
    room = intake(len(kept)) if moving else 0
    fresh = _some_of(free_sentences(project), room, kept)
    return [*kept[: WINDOW_SIZE - len(fresh)], *fresh]


def _outdated(project: Project, labels: Labels) -> list[Sentence]:
    """Of the gold from before a label was added, the likeliest to hold it and some others."""
    rows = outdated_sentences(project, labels)
    ranked = rows.filter(prediction__project=project).order_by("-prediction__worth")
    kept = list(ranked[:_OUTDATED_KEPT])
    return [*kept, *_some_of(rows, _OUTDATED_NEW, kept)]


def _some_of(rows: QuerySet[Sentence], count: int, apart_from: list[Sentence]) -> list[Sentence]:
    shuffled = rows.exclude(pk__in=[row.pk for row in apart_from]).order_by("digest")
    place = random.getrandbits(63)
    found = list(shuffled.filter(digest__gte=place)[:count])
    return [*found, *shuffled.filter(digest__lt=place)[: count - len(found)]]


def _chance_of(names: Sequence[str], found: predictions.Prediction) -> float:
    spans = (*found.spans, *found.rivals)
    return max((span.confidence or 0 for span in spans if span.label in names), default=0)
