"""Parting an export into train, dev and test, the same way each time.

Documents that share a sentence form a group, and a group goes to one split. What decides is its
oldest document's id and how its first answer came about; neither changes as labelling goes on.
"""

from array import array
from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Count, QuerySet

from annotator.exchange.models import Import
from annotator.labelling.models import Document, Sentence
from annotator.labelling.queries import published_sentences
from annotator.projects.models import Project

TRAIN, DEV, TEST = map(str, Import.Split.values)

# Beyond this many documents, a group would swamp a dev or test split.
_LARGEST_HELD_OUT = 50
# One sentence in five is drawn by chance, and those stand in for the four that the model picks.
_WEIGHT_OF_A_DRAW = 5
_GOLDEN_RATIO = 0x9E3779B97F4A7C15  # its multiples spread evenly, so small sets get their shares
_ROWS_AT_ONCE = 5000


@dataclass
class Splits:
    ids: dict[str, "array[int]"] = field(
        default_factory=lambda: {s: array("q") for s in (TRAIN, DEV, TEST)}
    )
    picked: int = 0
    """Left out: the model picked them, and their documents are in dev or test."""
    copies: int = 0
    """Left out: they repeat a sentence of an imported dev or test split."""


class _Groups:
    def __init__(self) -> None:
        self._parents: dict[int, int] = {}
        self.sizes = Counter[int]()
        """How many documents have joined each group's first."""

    def of(self, key: int) -> int:
        while (parent := self._parents.get(key)) is not None:
            self._parents[key] = self._parents.get(parent, parent)
            key = parent
        return key

    def join(self, one: int, other: int) -> None:
        first, second = sorted((self.of(one), self.of(other)))
        if first != second:
            self._parents[second] = first
            self.sizes[first] += 1 + self.sizes.pop(second, 0)


def make_splits(
    project: Project, selected: QuerySet[Sentence], dev: int, test: int, by_document: bool
) -> Splits:
    """`dev` and `test` are percentages. A split that was imported takes nothing more."""
    given = dict(
        project.imports.filter(published=True).exclude(split="").values_list("pk", "split")
    )
    dev, test = (
        0 if name in given.values() else share for name, share in ((DEV, dev), (TEST, test))
    )
    everything, unit = published_sentences(project), "document" if by_document else "digest"
    groups = _linked_documents(project) if by_document else _Groups()

    def imported_as(*names: str) -> QuerySet[Sentence]:
        return everything.filter(source__in=[pk for pk in given if given[pk] in names])

    held_out = set(imported_as(DEV, TEST).values_list("digest", flat=True))
    trained = {groups.of(key) for key in imported_as(TRAIN).values_list(unit, flat=True).iterator()}
    pickers, splits = _first_pickers(project, unit, groups), Splits()

    def split_of(group: int) -> str:
        picker = pickers.get(group)
        if (
            picker == Sentence.Picker.MODEL
            or group in trained
            or groups.sizes[group] >= _LARGEST_HELD_OUT
        ):
            return TRAIN
        place = group * _GOLDEN_RATIO % 2**64 / 2**64 * 100
        if picker == Sentence.Picker.CHANCE:
            place /= min(_WEIGHT_OF_A_DRAW, 100 / max(1, dev + test))
        return TEST if place < test else DEV if place < test + dev else TRAIN

    rows = selected.order_by("position").values_list("pk", "source", unit, "digest", "picked_by")
    for pk, source, key, digest, picker in rows.iterator(_ROWS_AT_ONCE):
        if source in given:
            splits.ids[given[source]].append(pk)
        elif digest in held_out:
            splits.copies += 1
        elif (split := split_of(groups.of(key))) != TRAIN and picker == Sentence.Picker.MODEL:
            splits.picked += 1
        else:
            splits.ids[split].append(pk)
    return splits


def _linked_documents(project: Project) -> _Groups:
    groups = _Groups()
    # Unlabelled sentences count too, or labelling them would move their documents.
    hidden = project.imports.filter(published=False)
    rows = Sentence.objects.filter(project=project)
    repeated = rows.values("digest").annotate(times=Count("*")).filter(times__gt=1).values("digest")
    twins = rows.filter(state__in=Sentence.State.values, digest__in=repeated).exclude(
        source__in=hidden
    )
    firsts: dict[int, int] = {}
    for digest, document in twins.values_list("digest", "document").iterator(_ROWS_AT_ONCE):
        groups.join(firsts.setdefault(digest, document), document)
    documents = Document.objects.filter(source__project=project).exclude(name="")
    in_parts = documents.filter(name__in=documents.filter(offset__gt=0).values("name"))
    beginnings: dict[tuple[int, str], int] = {}
    for pk, source, name in in_parts.values_list("pk", "source", "name").iterator(_ROWS_AT_ONCE):
        groups.join(beginnings.setdefault((source, name), pk), pk)
    return groups


def _first_pickers(project: Project, unit: str, groups: _Groups) -> dict[int, str]:
    """How each group that people have worked on came to its first answer."""
    answers = project.revisions.filter(spans__isnull=False).order_by("pk")
    fields = f"sentence__{unit}", "sentence__picked_by"
    picked = answers.filter(user__isnull=False).exclude(sentence__picked_by="")
    wanted = {groups.of(key) for key, _ in picked.values_list(*fields)}
    pickers: dict[int, str] = {}
    for key, picker in answers.values_list(*fields).iterator(_ROWS_AT_ONCE) if wanted else ():
        if (group := groups.of(key)) in wanted:
            pickers.setdefault(group, picker)
    return pickers
