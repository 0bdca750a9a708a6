"""A project's labels, and spans in the form that the database holds them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, cast

from django.db.models import QuerySet

from annotator.database.prepared import prepared
from annotator.projects.models import Label, LabelSet, Project
from tagger.errors import TaggerError, quoted
from tagger.text.spans import Span
from tagger.text.tasks import Task

StoredSpans = list[list[Any]]
"""Rows of start, end and label id; a suggestion's row ends with its confidence."""


class Labels:
    """The labels that a project has in use, read once."""

    def __init__(self, project: Project) -> None:
        self._project, self.task = project, cast(Task, project.task)
        self.rows = {label.pk: label for label in _labels_of(project)}
        in_force = project.label_set.label_ids if project.label_set else []
        self.all = [self.rows[pk] for pk in in_force if not self.rows[pk].retired]
        self.retired = [label for label in self.rows.values() if label.retired]
        self.by_name = {label.name: label for label in self.all}
        self.ids = {label.name: label.pk for label in self.all}

    def current(self, label_id: int) -> Label | None:
        """The label that a stored span has now: None if it has been deleted."""
        if label_id not in self.rows:  # added since these labels were read
            self.rows[label_id] = Label.objects.get(pk=label_id)
        label = self.rows[label_id]
        if not label.retired:
            return label
        return self.current(label.successor_id) if label.successor_id else None

    def name_of(self, label_id: int) -> str | None:
        label = self.current(label_id)
        return label.name if label else None

    def ids_of(self, name: str) -> list[int]:
        """The label's id, and those of the labels that have been merged into it."""
        if name not in self.ids:
            raise self._unknown(name)
        return [pk for pk in list(self.rows) if self.name_of(pk) == name]

    def _unknown(self, name: str) -> TaggerError:
        return TaggerError(
            "{label} is not a label of this project. Its labels are: {choices}.",
            label=quoted(name),
            choices=", ".join(self.ids) or "–",
        )

    @cached_property
    def former_ids(self) -> dict[str, int]:
        """Names that have gone out of use, each with the label that had it last."""
        named = (
            (n, label.pk)
            for label in [*self.retired, *self.all]
            for n in (label.name, *label.former_names)
        )
        return {name: pk for name, pk in named if name not in self.ids}

    def pack(self, spans: Iterable[Span], as_of: LabelSet | None = None) -> StoredSpans:
        """An answer that was made under an earlier label set means the labels of that time."""
        former = {name: pk for name, pk in self.former_ids.items() if as_of or self.current(pk)}
        try:
            return pack_spans(spans, former | self.ids | (as_of.names if as_of else {}))
        except KeyError as error:
            raise self._unknown(error.args[0]) from None

    def unpack(self, rows: StoredSpans) -> list[Span]:
        return [
            Span(start, end, label.name, *rest)
            for start, end, label_id, *rest in rows
            if (label := self.current(label_id))
        ]

    @cached_property
    def incomplete_sets(self) -> dict[int | None, frozenset[str]]:
        """The label sets that lack one of today's labels, by id, with the names that they have."""
        known = {
            pk: frozenset(self.ids.keys() & map(self.name_of, ids))
            for pk, ids in _label_sets_of(self._project)
        }
        return {pk: names for pk, names in known.items() if len(names) < len(self.ids)}

    def missing_from(self, label_set_id: int | None) -> list[str]:
        """The labels that have been added since an answer was made."""
        known = self.incomplete_sets.get(label_set_id, self.ids) if label_set_id else self.ids
        return [name for name in self.ids if name not in known]


@prepared
def _labels_of(project: Project) -> QuerySet[Label]:
    return project.labels.order_by("pk")


@prepared
def _label_sets_of(project: Project) -> QuerySet[LabelSet, tuple[int, list[int]]]:
    return project.label_sets.values_list("pk", "label_ids")


def pack_spans(spans: Iterable[Span], ids: dict[str, int]) -> StoredSpans:
    return [
        [span.start, span.end, ids[span.label]]
        + ([] if span.confidence is None else [round(span.confidence, 4)])
        for span in spans
    ]
