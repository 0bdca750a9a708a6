"""What became of the input: how it was read, what was rejected, and what could not be kept."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from tagger.errors import TaggerError
from tagger.formats.limits import MAX_REJECTIONS
from tagger.messages import Message, Paragraph

_NOTES = {
    "overlaps": Message("Spans left out because they overlap another; the longest is kept"),
    "repeats": Message("Spans given twice or by several annotators, and kept once"),
    "dropped": Message("Spans of the labels that you dropped"),
    "discontinuous": Message("Spans left out because they have gaps"),
    "unnamed": Message("Spans left out because they have no label"),
    "relations": Message("Relations and events left out"),
    "other": Message("Attributes, notes and other layers' annotations left out"),
    "joined": Message("Sentences joined to the one before, because a span lies across both"),
    "utf-16": Message("Records whose offsets were converted from UTF-16 units"),
    "label ids": Message("Spans labelled with a number, which you may want to rename"),
    "predictions": Message("Records with only predictions or partial labels, read as suggestions"),
    "unread": Message("Records with labels in a shape that is not known, kept only as metadata"),
    "cancelled": Message("Cancelled annotations and drafts left out"),
    "disputed": Message("Records whose annotators disagree, which wait for review"),
    "empty": Message("Sentences whose record has no spans, read as having no entities"),
    "untouched": Message("Sentences in long runs of records with no spans, read as not labelled"),
    "side files": Message("Files passed over because they are empty, settings or a README"),
    "sheets": Message("Sheets passed over because they lack the column of texts"),
    "twins": Message("Sentences whose text the project had already, with other labels or metadata"),
    "unlabelled": Message("Sentences left out because they are not labelled"),
}


class Rejection(NamedTuple):
    file: str
    line: int | None
    reason: Message

    @property
    def message(self) -> Message:
        if self.line is None:
            return Message("{name}: {error}", name=self.file, error=self.reason)
        place = Message("line {line}: {problem}", line=self.line, problem=self.reason)
        return Message("{name}, {error}", name=self.file, error=place)


@dataclass
class Facts:
    """How one file was read."""

    name: str
    format: str = ""
    encoding: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    """By name, with a cell of each."""
    text_column: str = ""
    tag_column: str = ""
    wants_tag_names: bool = False
    sentences: int = 0


@dataclass
class Report:
    strict: bool = True
    """Whether a faulty record stops the reading, or is only rejected."""
    files: list[Facts] = field(default_factory=list)
    rejected: int = 0
    rejections: list[Rejection] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)
    first_places: dict[str, tuple[str, int | None]] = field(default_factory=dict)
    labels: Counter[str] = field(default_factory=Counter)
    """Spans by the label that the file gave them."""
    bytes_read: int = 0
    _faults: int = 0

    @property
    def total(self) -> int:
        """Sentences, with each rejected record as one."""
        return sum(facts.sentences for facts in self.files) + self.rejected

    def reject(self, rejection: Rejection) -> None:
        self._faults += 1
        if self.strict:
            raise Refusal(rejection.message) from None
        self.pass_over(rejection)
        if self._faults > MAX_REJECTIONS:
            raise Refusal(
                "Over {limit} records have faults. The first: {first}",
                limit=f"{MAX_REJECTIONS:,}",
                first=self.rejections[0].message,
            )

    def pass_over(self, rejection: Rejection) -> None:
        """Leave out a record that has no fault, such as one that its annotator threw away."""
        self.rejected += 1
        if len(self.rejections) < MAX_REJECTIONS:
            self.rejections.append(rejection)

    def remarks(self) -> list[Message]:
        return [self._remark(kind) for kind in _NOTES if self.notes[kind]]

    def _remark(self, kind: str) -> Message:
        counted = Message("{what}: {count}.", what=_NOTES[kind], count=f"{self.notes[kind]:,}")
        file, line = self.first_places.get(kind, ("", None))
        if line:
            return Paragraph(
                [
                    counted,
                    Message("The first is in {name}, from line {line}.", name=file, line=line),
                ]
            )
        return Paragraph([counted, Message("The first is in {name}.", name=file) if file else None])


class Refusal(TaggerError):
    """It names its file already, and ends the reading."""
