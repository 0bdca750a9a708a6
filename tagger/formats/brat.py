"""brat's standoff format: a text, and beside it an .ann file of offsets into all of it."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from tagger.errors import LineError, TaggerError, quoted
from tagger.formats.assembly import in_sentences
from tagger.formats.labelling import settle
from tagger.formats.limits import MAX_RECORD_LENGTH, too_long
from tagger.formats.offsets import from_utf16
from tagger.formats.options import WriteOptions
from tagger.formats.source import Source
from tagger.formats.writing import VISIBLE_SPACE, entries, visible
from tagger.messages import Message
from tagger.text.documents import Document, Sentence
from tagger.text.spans import Range, Span

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+)\s(\d{1,9}\s\d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")
_OTHER = re.compile(r"([RE*])\S*\s|[AMN#]\S*\s")
_ONE_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_UNSAFE = re.compile(r"[^\w.-]+")

_Mark = tuple[int, str, list[Range], str]
"""A line's number, its label, its fragments and the phrase that it says they cover."""


def read(source: Source) -> Iterator[Document]:
    if not source.file.partners:
        raise TaggerError("A brat .ann file needs the .txt of the same name. Give both.")
    beside = Source(source.file.partners[0], source.options, source.report)
    try:
        text = _whole(beside)
    except TaggerError as error:
        beside.reject(error)
        return
    name = beside.file.title
    yield from source.each([(1, text)], lambda text: _document(source, text, name))


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[tuple[str, str]]:
    """Files' names and texts. An unlabelled document gets no .ann."""
    taken, labels = {"annotation"}, set[str]()
    for number, entry in enumerate(entries(documents, per_document=True), 1):
        name = PurePosixPath(entry.document.name).name.removesuffix(".txt")
        stem = _UNSAFE.sub("_", name).strip(".")[:60] or f"{number:06}"
        while stem.lower() in taken:
            stem = f"{stem}_{number:06}"
        taken.add(stem.lower())
        text, spans = entry.sentence.text, entry.sentence.spans
        yield f"{stem}.txt", text
        if spans is not None:
            labels.update(span.label for span in spans)
            yield f"{stem}.ann", "".join(_line(n, span, text) for n, span in enumerate(spans, 1))
    entities = "".join(f"{label}\n" for label in visible(sorted(labels)))
    yield "annotation.conf", f"[entities]\n{entities}\n[relations]\n\n[events]\n\n[attributes]\n"


def _line(number: int, span: Span, text: str) -> str:
    """brat cannot hold a line break in a phrase, so such a span is written in fragments."""
    fragments = list(_ONE_LINE.finditer(text, span.start, span.end))
    places = ";".join(f"{one.start()} {one.end()}" for one in fragments)
    return f"T{number}\t{visible([span.label])[0]} {places}\t{' '.join(f[0] for f in fragments)}\n"


def _whole(source: Source) -> str:
    text = ""
    for chunk in source.chunks():
        if len(text := text + chunk) > MAX_RECORD_LENGTH:
            raise too_long()
    return text


def _document(source: Source, text: str, name: str) -> Document:
    passage = Sentence(text)
    if not source.options.ignore_labels:
        marks = _located(list(_marks(source)), text)
        passage.spans = settle(source, _spans(source, marks, text), text)
    return Document(text, in_sentences(source, passage), name=name)


def _marks(source: Source) -> Iterator[_Mark]:
    for number, line in enumerate(
        re.split(r"\r\n?|\n", _whole(source) if source.file.size else ""), 1
    ):
        if match := _TEXT_BOUND.fullmatch(line.lstrip()):
            edges = [int(edge) for edge in re.findall(r"\d+", match[2])]
            fragments = sorted(zip(edges[::2], edges[1::2], strict=True))
            yield number, match[1].replace(VISIBLE_SPACE, " "), fragments, match[3] or ""
        elif match := _OTHER.match(line):
            source.note("relations" if match[1] else "other")
        elif line.strip():
            raise LineError(number, Message("{row} is not a brat annotation.", row=quoted(line)))


def _located(marks: list[_Mark], text: str) -> list[_Mark]:
    """The offsets may count UTF-16 units or a byte order mark, or predate Windows line ends."""
    after_windows = [match.start() - n for n, match in enumerate(re.finditer("\r\n", text))]
    misfits = []
    for convert in (
        int,
        from_utf16(text),
        lambda at: at + bisect_left(after_windows, at),
        lambda at: at - 1,
    ):
        moved = [
            (number, label, [(convert(a), convert(b)) for a, b in fragments], phrase)
            for number, label, fragments, phrase in marks
        ]
        misfits.append([mark for mark in moved if not _fits(mark, text)])
        if not misfits[-1]:
            return moved
    number, _, fragments, phrase = min(misfits, key=len)[0]
    problem = Message(
        "The text does not have {phrase} at {place}.", phrase=quoted(phrase), place=fragments[0]
    )
    raise LineError(number, problem)


def _fits(mark: _Mark, text: str) -> bool:
    _, _, fragments, phrase = mark
    covered = " ".join(text[start:end] for start, end in fragments)
    return fragments[-1][1] <= len(text) and (not phrase or covered.split() == phrase.split())


def _spans(source: Source, marks: Iterable[_Mark], text: str) -> Iterator[Span]:
    for _, label, fragments, _ in marks:
        if any(text[left[1] : right[0]].strip() for left, right in pairwise(fragments)):
            source.note("discontinuous")
        else:
            yield Span(fragments[0][0], fragments[-1][1], label)
