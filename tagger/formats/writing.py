"""What the writers share: records, tags, and turning their output into files."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from zipstream import ZIP_DEFLATED, ZipStream

from tagger.errors import TaggerError
from tagger.formats.catalogue import FORMATS, writer_of
from tagger.formats.options import WriteOptions
from tagger.formats.report import Report
from tagger.text.documents import Document, Sentence
from tagger.text.passages import join_passage
from tagger.text.schemes import spans_to_tags
from tagger.text.spans import Range
from tagger.text.tasks import UNTAGGED, token_labels
from tagger.text.tokens import characters, split_at_spans

# Consumers split lines at any white space, so a space in a token or label is written visibly.
VISIBLE_SPACE = "␣"

_SPACE = re.compile(r"\s")
_FILLED = re.compile(r"\S")
_LOOK_AHEAD = 1000
_PIECES_A_CHUNK = 500


class Output(NamedTuple):
    name: str
    content: Iterable[bytes]


def write_files(
    documents: Iterable[Document], format: str, stem: str, options: WriteOptions, report: Report
) -> Iterator[Output]:
    """One file or, for brat, a folder of them. Each is made as its content is asked for."""
    write = writer_of(format)
    if FORMATS[format].tagged:
        documents = _all_labelled_or_none(documents, report)
    if FORMATS[format].is_folder:
        return (
            Output(posixpath.join(stem, name), [text.encode()])
            for name, text in write(documents, options)
        )
    return iter([Output(f"{stem}.{FORMATS[format].suffix}", _chunks(write(documents, options)))])


def zipped(files: Iterable[Output]) -> Iterator[bytes]:
    archive = ZipStream(compress_type=ZIP_DEFLATED, compress_level=1)
    for name, content in files:
        archive.add(iter(content), name)
        yield from archive.all_files()
    yield from archive.footer()


def _chunks(pieces: Iterator[str | bytes]) -> Iterator[bytes]:
    while some := list(islice(pieces, _PIECES_A_CHUNK)):
        yield b"".join([piece.encode() if isinstance(piece, str) else piece for piece in some])


def _all_labelled_or_none(documents: Iterable[Document], report: Report) -> Iterator[Document]:
    """Tags cannot say "unknown", and O would be a claim."""
    rest, first, count = iter(documents), list[Document](), 0
    while count < _LOOK_AHEAD and (document := next(rest, None)):
        first.append(document)
        count += len(document.sentences)
    labelled = any(one.spans is not None for document in first for one in document.sentences)
    for document in chain(first, rest):
        kept = [one for one in document.sentences if (one.spans is not None) == labelled]
        if left_out := len(document.sentences) - len(kept):
            if not labelled:
                raise TaggerError(
                    "This format cannot hold labelled and unlabelled sentences together. "
                    "Write JSONL."
                )
            report.notes["unlabelled"] += left_out
            document = replace(document, sentences=kept)
        yield document


class Entry(NamedTuple):
    """What goes into one record: a sentence, or a passage of several."""

    document: Document
    sentence: Sentence
    opens: bool
    """Whether a marked document begins here."""
    parts: Sequence[Sentence] = ()

    @property
    def meta(self) -> dict[str, Any]:
        own = self.sentence.meta
        return self.document.meta | own if own else self.document.meta

    def about(self) -> dict[str, Any]:
        """The fields that say where the record is from."""
        fields: dict[str, Any] = {"meta": self.meta} if self.meta else {}
        if self.document.name:
            fields["document"] = self.document.name
            fields["start"] = self.document.offset + self.sentence.start
        return fields


def entries(documents: Iterable[Document], per_document: bool = False) -> Iterator[Entry]:
    singles = (
        Entry(document, sentence, document.marked and not index)
        for document in documents
        for index, sentence in enumerate(document.sentences)
    )
    return _passages(singles) if per_document else singles


def _passages(singles: Iterable[Entry]) -> Iterator[Entry]:
    """A document breaks wherever text is missing or labelled less, so none passes for complete."""
    number, last = 0, None

    def run_of(entry: Entry) -> int:
        nonlocal number, last
        number, last = number + (last is None or not _continues(last, entry)), entry
        return number

    for _, group in groupby(singles, run_of):
        first, *others = group
        text, parts = first.document.text, [entry.sentence for entry in (first, *others)]
        start = parts[0].start if _FILLED.search(text, 0, parts[0].start) else 0
        end = parts[-1].end if _FILLED.search(text, parts[-1].end) else len(text)
        passage = join_passage(text[start:end], start, parts)
        passage.meta = None if others else first.sentence.meta
        yield Entry(first.document, passage, first.opens, parts)


def _continues(last: Entry, entry: Entry) -> bool:
    before, after, text = last.sentence, entry.sentence, entry.document.text
    return (
        (last.document.name, last.document.text) == (entry.document.name, text)
        and before.end <= after.start
        and not _FILLED.search(text, before.end, after.start)
        and (before.spans is None, before.known_labels) == (after.spans is None, after.known_labels)
        and (before.answers or {}).keys() == (after.answers or {}).keys()
    )


def tokens_for(sentence: Sentence, options: WriteOptions) -> list[Range]:
    """Cut wherever a span's edge falls inside one."""
    tokens = characters(sentence.text) if options.characters else sentence.token_ranges()
    return split_at_spans(sentence.text, tokens, sentence.spans or ())


def tags_for(sentence: Sentence, tokens: Sequence[Range], options: WriteOptions) -> list[str]:
    if sentence.task == "tags":
        return [s.label if s else UNTAGGED for s in token_labels(sentence.spans or (), tokens)]
    return spans_to_tags(sentence.spans or (), tokens, options.scheme)


def visible(cells: list[str]) -> list[str]:
    """Cells with no white space in them."""
    if _SPACE.search("".join(cells)):
        return [_SPACE.sub(VISIBLE_SPACE, cell) for cell in cells]
    return cells


def written(documents: Iterable[Document], format: str, **options: Any) -> bytes:
    """A whole file at once; for brat, a zip."""
    files = write_files(documents, format, "data", WriteOptions(**options), Report())
    return b"".join(zipped(files) if FORMATS[format].is_folder else next(files).content)
