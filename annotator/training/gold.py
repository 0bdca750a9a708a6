"""The part of a project's gold that models learn from."""

from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Q, QuerySet

from annotator.exchange.models import Import
from annotator.labelling.check_set import DRAWN_LAST
from annotator.labelling.models import Sentence
from annotator.labelling.queries import (
    for_tagger,
    gold_sentences,
    in_context,
    may_be_checked,
    published_sentences,
)
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from tagger.text import documents


def training_rows(project: Project, with_check_set: bool = False) -> QuerySet[Sentence]:
    """No copy of a check or test sentence is trained on, whether or not it has gold yet."""
    rows = gold_sentences(project).defer("columns").order_by("pk")
    for digests in _held_out(project, with_check_set):
        rows = rows.exclude(digest__in=digests)
    return rows


def training_in_context(
    project: Project, labels: Labels, with_check_set: bool = False
) -> list[documents.Sentence]:
    """A held-out sentence is not read as its neighbour's context either."""
    copies = reduce(or_, (Q(digest__in=digests) for digests in _held_out(project, with_check_set)))
    hidden = published_sentences(project).filter(copies, state__in=Sentence.State.values)
    return in_context(list(training_rows(project, with_check_set)), labels, hidden)


def _held_out(project: Project, with_check_set: bool) -> list[QuerySet[Sentence, Any]]:
    # Retired sentences count too: their text lives on in their parts.
    digests = Sentence.objects.filter(project=project).values("digest")
    tests = digests.filter(in_test_split(project))
    return [tests] if with_check_set else [tests, digests.filter(in_check_set=True)]


def training_sentences(project: Project, labels: Labels) -> list[documents.Sentence]:
    """Read without building rows, which would take most of a large project's round."""
    if project.tags_tokens:  # which need their tokens
        return [for_tagger(row, labels) for row in training_rows(project)]
    values = training_rows(project).values_list("text", "gold", "gold_label_set")
    incomplete = labels.incomplete_sets
    return [
        documents.Sentence(
            text,
            labels.unpack(gold or []),
            known_labels=incomplete.get(label_set),
            task=labels.task,
        )
        for text, gold, label_set in values
    ]


def unlabelled_sentences(project: Project) -> list[documents.Sentence]:
    """Those of the window that are far from joining the check set. They are encoded already."""
    if project.order == Project.Order.DOCUMENT:
        return []  # any of them may join it, when its turn comes
    window = published_sentences(project).filter(prediction__project=project)
    rows = may_be_checked(project, window.filter(state=Sentence.State.OPEN, digest__gte=DRAWN_LAST))
    return [documents.Sentence(text) for text in rows.values_list("text", flat=True)]


def in_test_split(project: Project) -> Q:
    return Q(source__in=project.imports.filter(split=Import.Split.TEST))
