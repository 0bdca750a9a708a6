"""From a project's dictionaries to the lexicon that matches them."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

from django.db.models import QuerySet

from annotator.database.prepared import prepared
from annotator.dictionaries.models import Dictionary
from annotator.projects.labels import Labels
from annotator.projects.models import Project
from tagger.errors import LineError, TaggerError
from tagger.text.lexicon import Entry, Lexicon, parse_entry


def lexicon_of(project: Project, labels: Labels) -> Lexicon:
    """A deleted label's dictionaries rest until it is restored."""
    rows = _versions(project)
    named = ((pk, made, version, labels.name_of(label)) for pk, made, version, label in rows)
    in_use = tuple((*row, name) for *row, name in named if name)
    return _lexicon(in_use) if in_use else Lexicon(())


@prepared
def _versions(project: Project) -> QuerySet[Dictionary, tuple[int, datetime, int, int]]:
    return project.dictionaries.order_by("pk").values_list("pk", "created_at", "version", "label")


@lru_cache(maxsize=8)
def _lexicon(dictionaries: tuple[tuple[int, datetime, int, str], ...]) -> Lexicon:
    rows = Dictionary.objects.filter(pk__in=[pk for pk, *_ in dictionaries])
    lines = dict(rows.values_list("pk", "lines"))
    return Lexicon(
        entry
        for pk, *_, label in dictionaries
        for entry in entries_of(lines.get(pk, "").split("\n"), label)
    )


def entries_of(lines: Iterable[str], label: str) -> list[Entry]:
    entries = []
    for number, line in enumerate(lines, 1):
        try:
            entries += [parse_entry(line, label)] if line.strip() else []
        except TaggerError as error:
            raise LineError(number, error.message) from None
    return entries
