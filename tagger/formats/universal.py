"""CoNLL-U, with entities in its MISC column, and Universal NER's five columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_id_value

from tagger.errors import LineError, TaggerError, quoted
from tagger.formats.assembly import Piece, checked, gather
from tagger.formats.comments import read_comments, write_comments
from tagger.formats.conll import cells_of
from tagger.formats.labelling import settle, spans_of_tags
from tagger.formats.options import WriteOptions, column_number
from tagger.formats.records import Record
from tagger.formats.source import Source
from tagger.formats.writing import VISIBLE_SPACE, Entry, entries, tags_for, tokens_for, visible
from tagger.messages import Message
from tagger.text.documents import Document, Sentence
from tagger.text.spans import Range
from tagger.text.tasks import UNTAGGED
from tagger.text.tokens import join_words, locate_words

_FIELDS = DEFAULT_FIELDS[2:]
_KEY = r"(?i:ne|ner|name|entity)="
_ENTITY = re.compile(rf"(?i:ner?)=(.+)|(?:{_KEY})?(O|[BIMELSU]-.+)")
_ANY_ENTITY = re.compile(
    rf"(?m)[\t|](?:(?i:ner?)=|(?:{_KEY})?(?:O(?=[|\r\n])|[BIMELSU]-))[^\t\n]*$"
)
_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}")
_UPOS = "upos"
_NO_SPACE = "SpaceAfter=No"
_OTHER_ROWS = "conllu_rows"
_VISIBLE_BAR = "¦"


def recognise(source: Source) -> bool:
    rows = [line for line in source.sample.values() if not line.startswith("#")]
    return 2 * sum(bool(_ROW.fullmatch(row.rstrip())) for row in rows) > len(rows)


def read(source: Source) -> Iterator[Document]:
    # Some files mark only the entities' tokens, so one sentence cannot tell.
    is_labelled = any(map(_ANY_ENTITY.search, source.chunks()))
    return gather(_pieces(source, is_labelled), source.options.part_length)


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    for entry, comments, tokens, words in _numbered(documents, options):
        sentence, count = entry.sentence, len(tokens)
        is_intact = tokens == sentence.tokens and "sent_id" in entry.meta
        given = sentence if is_intact else Sentence("")
        *columns, misc = (cells_of(given, name, count) for name in _FIELDS)
        notes = [
            [] if cell == "_" else cell.replace(VISIBLE_SPACE, " ").split("|") for cell in misc
        ]
        if "misc" not in (given.columns or ()):
            for own, (_, end), (start, _) in zip(notes, tokens, tokens[1:], strict=False):
                own += [_NO_SPACE] * (end == start)
        if sentence.spans is not None and sentence.task == "tags":
            columns[_FIELDS.index(_tag_field(sentence))] = visible(
                tags_for(sentence, tokens, options)
            )
        elif sentence.spans is not None:
            for own, tag in zip(notes, visible(tags_for(sentence, tokens, options)), strict=True):
                own.append(f"NE={tag.replace('|', _VISIBLE_BAR)}")
        last = ["|".join(own) or "_" for own in notes]
        numbers = map(str, range(1, count + 1))
        rows = list(map("\t".join, zip(numbers, words, *columns, last, strict=True)))
        others = entry.meta.get(_OTHER_ROWS) if is_intact else None
        if isinstance(others, list):
            rows = sorted([*rows, *(r for r in map(str, others) if _ROW.fullmatch(r))], key=_place)
        yield "\n".join([*comments, *rows]) + "\n\n"


def write_uner(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    for entry, comments, tokens, words in _numbered(documents, options):
        sentence, count = entry.sentence, len(tokens)
        if sentence.spans is None:
            raise TaggerError("This format holds only labelled sentences. Write JSONL.")
        others = [cells_of(sentence, f"indexed {number}", count, "-") for number in (4, 5)]
        numbers, tags = map(str, range(1, count + 1)), visible(tags_for(sentence, tokens, options))
        rows = map("\t".join, zip(numbers, words, tags, *others, strict=True))
        yield "\n".join([*comments, *rows]) + "\n\n"


def _numbered(
    documents: Iterable[Document], options: WriteOptions
) -> Iterator[tuple[Entry, list[str], list[Range], list[str]]]:
    last = ""
    for number, entry in enumerate(entries(documents), 1):
        text, name = entry.sentence.text, entry.document.name
        tokens = tokens_for(entry.sentence, options)
        comments = write_comments(entry, number, entry.opens or name != last, text)
        yield entry, comments, tokens, visible([text[start:end] for start, end in tokens])
        last = name


def _place(row: str) -> tuple[int, int]:
    """A range of words comes before its first word, and an empty node after its word."""
    first, kind = re.split(r"([-.\t])", row, maxsplit=1)[:2]
    return int(first), "-\t.".index(kind)


def _pieces(source: Source, is_labelled: bool) -> Iterator[Piece]:
    has_documents, opening = False, None
    for number, lines in source.blocks():
        name, text, meta = read_comments(line for line in lines if line.startswith("#"))
        opening = opening if name is None else name
        has_documents |= opening is not None
        if rows := {n: row for n, row in enumerate(lines, number) if not row.startswith("#")}:
            read_rows = partial(_sentence, source, is_labelled, text, meta)
            for sentence in source.each([(number, rows)], read_rows):
                marked = opening is not None
                yield Piece(sentence, marked or not has_documents, opening or "", marked)
                opening = None


def _sentence(
    source: Source, is_labelled: bool, text: str | None, meta: Record, lines: dict[int, str]
) -> Sentence:
    rows = []
    for number, line in lines.items():
        cells = line.rstrip().split("\t")
        if _is_word(cells, number):
            rows.append(cells)
        else:
            meta.setdefault(_OTHER_ROWS, []).append(line)
    words = [row[1].replace(VISIBLE_SPACE, " ") for row in rows]
    tags = [_take_tag(row) for row in rows]
    sentence = checked(_spaced(words, [row[9] for row in rows], text))
    if text not in (None, sentence.text):
        meta["original_text"] = text
    sentence.columns = {name: [row[n] for row in rows] for n, name in enumerate(_FIELDS, 2)}
    sentence.meta = meta or None
    if source.options.task == "tags":
        field = DEFAULT_FIELDS[column_number(source.options.tag_column or _UPOS, DEFAULT_FIELDS)]
        tags = sentence.columns.pop(field, [UNTAGGED] * len(words))
        is_labelled = set(tags) != {UNTAGGED}
    if is_labelled:
        spans = spans_of_tags(source, tags, sentence.token_ranges())
        sentence.spans = settle(source, spans, sentence.text)
    return sentence


def _tag_field(sentence: Sentence) -> str:
    """Token tags go back into the column that they were read from."""
    columns = sentence.columns or {}
    return next((name for name in _FIELDS if name not in columns and _UPOS in columns), _UPOS)


def _is_word(cells: Sequence[str], line: int) -> bool:
    """And not a range of words, or an empty node."""
    with suppress(ParseException, ValueError):
        if len(cells) == len(DEFAULT_FIELDS) and cells[1] and (number := parse_id_value(cells[0])):
            return isinstance(number, int)
    problem = Message(
        "A CoNLL-U line has a number and nine more columns, unlike {row}.",
        row=quoted(" ".join(cells)),
    )
    raise LineError(line, problem)


def _take_tag(row: list[str]) -> str:
    notes = row[9].split("|")
    for note in notes:
        if match := _ENTITY.fullmatch(note):
            row[9] = "|".join(other for other in notes if other != note) or "_"
            return (match[1] or match[2]).replace(VISIBLE_SPACE, " ").replace(_VISIBLE_BAR, "|")
    return "O"


def _spaced(words: Sequence[str], misc: Sequence[str], text: str | None) -> Sentence:
    """The stated text, unless words such as "de" and "el" spell its "del" differently."""
    if text is not None:
        with suppress(TaggerError):
            return Sentence(text, None, locate_words(words, text))
    if any(_NO_SPACE in notes for notes in misc):
        gaps = ["" if _NO_SPACE in notes else " " for notes in misc[:-1]]
        joined = "".join(word + gap for word, gap in zip(words, [*gaps, ""], strict=True))
        return Sentence(joined, None, locate_words(words, joined))
    joined, tokens = join_words(words)
    return Sentence(joined, None, tokens)
