"""WebAnno TSV 3, as INCEpTION writes it. Its offsets count UTF-16 units."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

from tagger.errors import LineError, TaggerError, quoted
from tagger.formats.assembly import Piece, checked, gather
from tagger.formats.labelling import settle
from tagger.formats.offsets import from_utf16
from tagger.formats.options import column_number
from tagger.formats.source import Source
from tagger.messages import Message
from tagger.text.documents import MAX_SENTENCE_LENGTH, Document, Sentence
from tagger.text.spans import Range, Span
from tagger.text.tokens import join_words, locate_words

_LAYER = re.compile(r"#T_(SP|CH|RL)=([^|]+)\|?(.*)")
_ROW = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t([^\t]+)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"(.*?)(?<!\\)\[(\d+)]")
_ESCAPED = re.compile(r"\\(.)")
_NOT_ENTITIES = ("POS", "Lemma", "Stem", "MorphologicalFeatures", "SurfaceForm")


class _Column(NamedTuple):
    kind: str
    layer: str
    feature: str

    @property
    def name(self) -> str:
        return f"{self.layer}.{self.feature}" if self.feature else self.layer


@dataclass
class _Row:
    is_token: bool
    """And not a part of the token before it."""
    start: int
    end: int
    word: str
    cells: list[str]


@dataclass
class _Block:
    text: str
    rows: list[_Row]


def recognise(source: Source) -> bool:
    return any(line.startswith("#FORMAT=WebAnno") for line in islice(source.sample.values(), 3))


def read(source: Source) -> Iterator[Document]:
    columns = [
        _Column(match[1], match[2].rpartition(".")[2], feature)
        for line in source.sample.values()
        if (match := _LAYER.match(line.strip()))
        for feature in match[3].split("|")
    ]
    chosen = _label_column(source, columns)
    groups = _groups(source, columns, chosen)
    sentences = source.each(groups, partial(_sentence, source, columns, chosen))
    return gather(_pieces(source, sentences), source.options.part_length)


def _label_column(source: Source, columns: Sequence[_Column]) -> int | None:
    """Named entities if the file has any, and otherwise the layer that looks most like them."""
    cells = [m[5].split("\t") for line in source.sample.values() if (m := _ROW.match(line))]
    used = {n: row[n] for row in cells for n in range(len(row)) if row[n][:1] not in "_*"}
    names = [column.name for column in columns]
    spans = [n for n, column in enumerate(columns) if column.kind == "SP"]
    source.facts.columns = {names[n]: used.get(n, "") for n in spans}

    def likeness(n: int) -> tuple[bool, bool, bool]:
        is_label = columns[n].feature.lower() in ("value", "label", "type", "tag", "")
        return n in used and "://" not in used[n], is_label, columns[n].layer == "NamedEntity"

    if source.options.tag_column:
        chosen: int | None = column_number(source.options.tag_column, names)
    else:
        likely = [n for n in spans if columns[n].layer not in _NOT_ENTITIES]
        chosen = max(likely, key=likeness, default=None)
    source.facts.tag_column = "" if chosen is None else names[chosen]
    return chosen


def _groups(
    source: Source, columns: Sequence[_Column], chosen: int | None
) -> Iterator[tuple[int, list[_Block]]]:
    """Sentences, with those that share a span together."""
    group, first_line, open_ids, size = list[_Block](), 0, set[str | None](), 0
    numbered = ((n, (n, lines)) for n, lines in source.blocks() if lines[-1][0] != "#")
    for line, block in source.each(numbered, partial(_block, len(columns))):
        marks = [] if chosen is None else [m for r in block.rows for m in _marks(r.cells[chosen])]
        ids = {number for _, number in marks} - {None}
        # Rows with no #Text of their own follow a stray blank line.
        if group and ((block.text and not ids & open_ids) or size > MAX_SENTENCE_LENGTH):
            yield first_line, group
            group, size = [], 0
        source.note("joined", bool(group and block.text))
        first_line, open_ids, size = first_line if group else line, ids, size + len(block.rows)
        group.append(block)
    if group:
        yield first_line, group


def _block(width: int, numbered: tuple[int, list[str]]) -> tuple[int, _Block]:
    first, lines = numbered
    texts, rows = [], list[_Row]()
    for number, line in enumerate(lines, first):
        if line.startswith("#Text="):
            texts.append(_unescaped(line.removeprefix("#Text=")))
        elif not line.startswith("#"):
            match = _ROW.fullmatch(line)
            if not match or len(cells := match[5].split("\t")) < width or (match[1] and not rows):
                raise LineError(number, Message("{row} is not a WebAnno token.", row=quoted(line)))
            rows.append(
                _Row(not match[1], int(match[2]), int(match[3]), _unescaped(match[4]), cells)
            )
    return first, _Block("\n".join(texts), rows)


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(
        lambda m: {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}.get(m[1], m[1]), text
    )


def _marks(cell: str) -> list[tuple[str, str | None]]:
    """A cell's labels, each with the number that ties it to other tokens, if it has one."""
    parts = [] if cell == "_" else _STACKED.findall(cell)
    return [(m[1], m[2]) if (m := _NUMBERED.fullmatch(part)) else (part, None) for part in parts]


def _sentence(
    source: Source, columns: Sequence[_Column], chosen: int | None, blocks: list[_Block]
) -> Sentence:
    rows = [row for block in blocks for row in block.rows]
    words, text = (
        [row.word for row in rows if row.is_token],
        " ".join(b.text for b in blocks if b.text),
    )
    try:
        tokens = locate_words(words, text)
    except TaggerError:
        text, tokens = join_words(words)
    sentence = checked(Sentence(text, None, tokens, start=rows[0].start))
    if chosen is not None:
        sentence.spans = settle(source, _spans(source, rows, tokens, columns[chosen], chosen), text)
    layers = {column.layer: n for n, column in enumerate(columns)}
    for layer, n in layers.items():
        if chosen is None or layer != columns[chosen].layer:
            marks = [number for row in rows for _, number in _marks(row.cells[n])]
            count = marks.count(None) + len(set(marks) - {None})
            source.note("other" if columns[n].kind == "SP" else "relations", count)
    return sentence


def _spans(
    source: Source, rows: Sequence[_Row], tokens: Sequence[Range], column: _Column, index: int
) -> Iterator[Span]:
    found: dict[object, Span] = {}
    places, token = iter(tokens), rows[0]
    for row in rows:
        if row.is_token:
            token, (first, last) = row, next(places)
            start, end = first, last
        else:
            convert = from_utf16(token.word)
            start, end = (first + convert(edge - token.start) for edge in (row.start, row.end))
        for label, number in _marks(row.cells[index]):
            key = number or object()
            earlier = found.get(key, Span(start, end, label))
            # A span that begins or ends inside a token is marked on that part, and on no more.
            found[key] = Span(min(earlier.start, start), max(earlier.end, end), label)
    for span in found.values():
        if span.label == "*" and column.feature:
            source.note("unnamed")
        else:
            yield Span(
                span.start, span.end, column.layer if span.label == "*" else _unescaped(span.label)
            )


def _pieces(source: Source, sentences: Iterator[Sentence]) -> Iterator[Piece]:
    surplus = 0
    for index, sentence in enumerate(sentences):
        yield Piece(sentence, not index, source.file.title, start=max(0, sentence.start - surplus))
        surplus += len(sentence.text.encode("utf-16-le")) // 2 - len(sentence.text)
