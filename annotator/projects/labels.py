"""A project's labels, and spans in the form that the database holds them."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from django.db import transaction

from annotator.accounts.operations import Actor
from annotator.projects.access import lock_project, require_role
from annotator.projects.models import Label, LabelSet, Project, Role
from tagger.errors import TaggerError, quoted
from tagger.text.spans import Span, clean_label

MAX_LABELS = 500

_COLOURS = 10
_KEYS = "1234567890qweryuiopdfghjklxcvnm"  # the editor keeps a, b, s, t and z for itself

StoredSpans = list[list[Any]]
"""Rows of start, end and label id; a suggestion's row ends with its confidence."""


class Labels:
    """The labels that a project has in use, read once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        ids = project.label_set.label_ids if project.label_set else []
        rows = Label.objects.in_bulk(ids)
        self.all = [rows[label_id] for label_id in ids]
        self.ids = {label.name: label.pk for label in self.all}
        self.names = {label.pk: label.name for label in self.all}

    def pack(self, spans: Iterable[Span]) -> StoredSpans:
        former = {name: label.pk for label in self.all for name in label.former_names}
        try:
            return pack_spans(spans, former | self.ids)
        except KeyError as error:
            raise TaggerError(
                f"{quoted(error.args[0])} is not a label of this project. "
                f"Its labels are: {', '.join(self.ids) or 'none yet'}."
            ) from None

    def unpack(self, rows: StoredSpans) -> list[Span]:
        return [Span(start, end, self.name_of(label), *rest) for start, end, label, *rest in rows]

    def name_of(self, label_id: int) -> str:
        if label_id not in self.names:  # added since these labels were read
            name = Label.objects.get(pk=label_id).name
            self.names[label_id], self.ids[name] = name, label_id
        return self.names[label_id]

    @cached_property
    def incomplete_sets(self) -> dict[int | None, frozenset[str]]:
        """The label sets that lack one of today's labels, by id, with the names that they have."""
        return {
            pk: frozenset(self.names[label] for label in ids if label in self.names)
            for pk, ids in self._project.label_sets.values_list("pk", "label_ids")
            if not self.names.keys() <= set(ids)
        }


def pack_spans(spans: Iterable[Span], ids: dict[str, int]) -> StoredSpans:
    return [
        [span.start, span.end, ids[span.label]]
        + ([] if span.confidence is None else [round(span.confidence, 4)])
        for span in spans
    ]


def split_names(text: str) -> list[str]:
    return [name for name in re.split(r"[,，、\n]", text) if name.strip()]


def reserve_label(project: Project, name: str) -> Label:
    """The label's row, which stays out of sight until `add_labels` puts it in use."""
    return Label.objects.get_or_create(project=project, name=clean_label(name))[0]


@transaction.atomic
def add_labels(actor: Actor, project: Project, names: Sequence[str]) -> list[str]:
    """Put labels in use under a new label set, and return the names that were new."""
    require_role(actor, project, Role.MANAGER)
    project.label_set = lock_project(project).label_set
    ids = list(project.label_set.label_ids) if project.label_set else []
    added = []
    for name in names:
        label = reserve_label(project, name)
        if label.pk not in ids:
            label.key, label.colour = _KEYS[len(ids) : len(ids) + 1], len(ids) % _COLOURS
            label.save()
            ids.append(label.pk)
            added.append(label.name)
        if len(ids) > MAX_LABELS:
            raise TaggerError(f"A project can have at most {MAX_LABELS} labels.")
    if added:
        project.label_set = LabelSet.objects.create(project=project, label_ids=ids)
        project.save(update_fields=["label_set"])
    return added


@transaction.atomic
def rename_label(actor: Actor, label: Label, name: str) -> None:
    require_role(actor, label.project, Role.MANAGER)
    name, project = clean_label(name), lock_project(label.project)
    namesake = Label.objects.filter(project=project, name=name).exclude(pk=label.pk).first()
    if namesake is not None:
        if namesake.pk in Labels(project).names or project.imports.filter(published=False).exists():
            raise TaggerError(f"There is already a label {quoted(name)}. Choose another name.")
        namesake.delete()  # reserved by an import that failed
    label.name, label.former_names = name, sorted({*label.former_names, label.name} - {name})
    label.save(update_fields=["name", "former_names"])
