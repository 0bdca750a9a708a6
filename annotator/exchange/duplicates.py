"""Telling which files and documents a project has already."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from io import BufferedReader
from itertools import chain
from typing import cast

import numpy as np
from django.db.models import QuerySet

from annotator.database.rows import as_json
from annotator.exchange.models import ImportReport
from annotator.labelling.models import Document, Sentence
from annotator.projects.models import Project
from tagger.errors import TaggerError
from tagger.formats.source import File

_VERSIONS = 20


class Duplicates:
    """A document is one if an earlier import had its text, its metadata and any spans it brings."""

    def __init__(self, project: Project) -> None:
        self.digests: dict[str, str] = {}
        """The files so far, each with its split."""
        self._project = project
        self._known: dict[str, np.ndarray] = {}
        self._named: dict[str, dict[str, list[int]]] = {}
        reports = ImportReport.objects.filter(job__project=project, undone=False)
        self._earlier = dict(
            chain.from_iterable(d.items() for d in reports.values_list("digests", flat=True))
        )

    def is_repeated(self, file: File, split: str) -> bool:
        """Whether this very import has had the file."""
        digest = "".join(map(_digest, [file, *file.partners]))
        if split and self._earlier.get(digest, split) != split:
            raise TaggerError(
                "{name} has been imported before, but not as {split}. Undo that import first.",
                name=file.name,
                split=split,
            )
        if self.digests.get(digest) == split:
            return True
        self.digests[digest] = self._earlier.get(digest, split)
        return False

    def among(self, digests: Sequence[int], split: str) -> list[bool]:
        """A split stays whole, so only its own earlier imports count for it."""
        if split not in self._known:
            rows = self._documents(split)
            pairs = rows.values_list("text_digest", "labelled_digest").iterator(10_000)
            self._known[split] = np.sort(
                np.fromiter(chain([-1], chain.from_iterable(pairs)), np.int64)
            )
        known = self._known[split]
        return list((known[np.searchsorted(known, digests, "right") - 1] == digests).tolist())

    def earlier_version(self, name: str, split: str) -> Counter[tuple[str, str | None]]:
        """The texts and gold of the documents of that name: a mended file has them again."""
        if split not in self._named:
            named = self._named[split] = defaultdict(list)
            for pk, own in self._documents(split).exclude(name="").values_list("pk", "name"):
                named[own].append(pk)
        if name not in self._named[split]:
            return Counter()
        rows = Sentence.objects.filter(document__in=self._named[split][name][-_VERSIONS:])
        return Counter((text, as_json(gold)) for text, gold in rows.values_list("text", "gold"))

    def _documents(self, split: str) -> QuerySet[Document]:
        earlier = self._project.imports.filter(published=True)
        return Document.objects.filter(source__in=earlier.filter(split=split) if split else earlier)


def _digest(file: File) -> str:
    with file.open() as content:
        return hashlib.file_digest(cast(BufferedReader, content), "sha256").hexdigest()[:20]
