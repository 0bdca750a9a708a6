"""CoNLL: a token a line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby, takewhile

from tagger.errors import LineError, TaggerError, quoted
from tagger.formats.assembly import Piece, checked, gather
from tagger.formats.comments import read_comments
from tagger.formats.conll_layout import (
    DOCSTART,
    NAMED_COMMENT,
    Layout,
    find_layout,
    split_row,
    split_rows,
)
from tagger.formats.labelling import name_tags, settle, spans_of_tags
from tagger.formats.options import ReadOptions, WriteOptions
from tagger.formats.source import Source
from tagger.formats.writing import VISIBLE_SPACE, entries, tags_for, tokens_for, visible
from tagger.messages import Message, Plural
from tagger.text.documents import Document, Sentence
from tagger.text.schemes import Tag, parse_tag, tags_to_spans
from tagger.text.tokens import is_mostly_unspaced, join_words, locate_words

_HEADER = re.compile(r"(?i)(word|token|text|form|char)s?\b[^-]*(tag|label|ner|bio|iob)s?[^\w-]*")
_MOST_TAGGED_COLUMNS = 5
_PLAIN_TAG = re.compile(r"[Oo]|[BIMES]-(?![a-z]|\d).{2,}")


@dataclass
class _Block:
    """The lines of one sentence."""

    line: int
    rows: list[str]
    text: str | None
    meta: dict[str, str]


def recognise(source: Source) -> bool:
    lines = list(source.sample.values())
    if lines[0].startswith(DOCSTART):
        return True
    if source.options.task == "tags" and _has_token_tags(lines):
        return True
    layout = find_layout(lines, ReadOptions())
    if layout is None or layout.tag_column is None:
        return False
    # "Plan B" and "an e-mail" end in something like a tag, so ask for one beyond doubt.
    rows = (split_row(line, layout.separator) for line in lines)
    return any(len(r) == layout.width and _PLAIN_TAG.fullmatch(r[layout.tag_column]) for r in rows)


def _has_token_tags(lines: Sequence[str]) -> bool:
    """Unlike prose, nearly all its lines have the same few columns, and one holds short codes."""
    layout = find_layout(lines, ReadOptions(task="tags"))
    if layout is None or layout.separator not in " \t" or layout.width > _MOST_TAGGED_COLUMNS:
        return False
    rows = [split_row(line, layout.separator) for line in lines if not NAMED_COMMENT.match(line)]
    tags = [r[layout.tag_column or 0] for r in rows if len(r) == layout.width and " " not in r[0]]
    are_codes = all(tag.isascii() and tag == tag.upper() for tag in tags)
    return len(tags) >= max(2, 0.9 * len(rows)) and (are_codes or 2 * len(set(tags)) <= len(tags))


def read(source: Source) -> Iterator[Document]:
    """Where nothing marks documents, each sentence is one."""
    return gather(_pieces(source, _layout_of(source)), source.options.part_length)


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    """The token first and the tag last. Unlabelled sentences get tokens alone."""
    separator, names = "\t" if options.separator == "tab" else " ", None
    for entry in entries(documents):
        sentence = entry.sentence
        words, tags = _words_and_tags(sentence, options)
        if names is None:
            kept = sentence.columns if tags and not options.two_columns else None
            names = [name for name in kept or () if name.isdecimal()]
        if entry.opens:
            filler = ["-X-", *["O"] * len(names)] if names else ["O"] if tags else []
            yield separator.join([DOCSTART, *filler]) + "\n\n"
        others = [cells_of(sentence, name, len(words)) for name in names]
        rows = zip(words, *others, *([tags] if tags else []), strict=True)
        yield "\n".join(map(separator.join, rows)) + "\n\n"


def write_for_label_studio(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    yield f"{DOCSTART} -X- O\n"
    for entry in entries(documents):
        words, tags = _words_and_tags(entry.sentence, options)
        if not tags:
            raise TaggerError("This format holds only labelled sentences. Write JSONL.")
        yield "".join(f"{word} -X- _ {tag}\n" for word, tag in zip(words, tags, strict=True)) + "\n"


def cells_of(sentence: Sentence, column: str, count: int, filler: str = "_") -> list[str]:
    """A column that came with the sentence, unless its tokens have been cut anew."""
    cells = (sentence.columns or {}).get(column, [])
    return visible([cell or filler for cell in cells]) if len(cells) == count else [filler] * count


def _words_and_tags(sentence: Sentence, options: WriteOptions) -> tuple[list[str], list[str]]:
    text, tokens = sentence.text, tokens_for(sentence, options)
    tags = [] if sentence.spans is None else tags_for(sentence, tokens, options)
    return visible([text[start:end] for start, end in tokens]), visible(tags)


def _layout_of(source: Source) -> Layout:
    lines = list(source.sample.values())
    if layout := find_layout(lines, source.options):
        rows = (split_row(line, layout.separator) for line in lines if line[0] not in "#-")
        example = next((row for row in rows if len(row) == layout.width), [])
        source.facts.columns = {str(number): cell for number, cell in enumerate(example, 1)}
        source.facts.text_column = str(layout.token_column + 1)
        source.facts.tag_column = str((layout.tag_column or 0) + 1)
        return layout
    for number, line in source.sample.items():
        if len(line.split()) > 1 and not line.startswith((DOCSTART, "#")):
            source.facts.columns = {str(n): cell for n, cell in enumerate(line.split(), 1)}
            problem = Message(
                "Found no column of tags such as O or B-LOC in {line}. "
                "Add one, or choose it (--tag-column).",
                line=quoted(line),
            )
            raise LineError(number, problem)
    return Layout(" ", 1, 0, None, unspaced=is_mostly_unspaced(lines))


def _pieces(source: Source, layout: Layout) -> Iterator[Piece]:
    read_block = partial(_sentence, source, layout)
    has_documents, opening, is_first = False, None, True
    for number, lines in _runs(source, layout):
        if lines[0].startswith(DOCSTART):
            # Label Studio begins every file with this line, which marks nothing.
            opening = None if lines == [f"{DOCSTART} -X- O"] and layout.width == 4 else ""
            continue
        comments = (
            list(takewhile(partial(_is_comment, layout), lines)) if lines[0][0] == "#" else []
        )
        name, text, meta = read_comments(comments)
        opening, skipped = opening if name is None else name, len(comments)
        if is_first and layout.width > 1 and _HEADER.fullmatch("".join(lines[skipped:][:1])):
            skipped += 1
        if rows := lines[skipped:]:
            is_first, has_documents = False, has_documents or opening is not None
            block = _Block(number + skipped, rows, text, meta)
            for sentence in source.each([(block.line, block)], read_block):
                marked = opening is not None
                yield Piece(sentence, marked or not has_documents, opening or "", marked)
                opening = None


def _runs(source: Source, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Blocks of lines, with each -DOCSTART- in one of its own."""
    for number, lines in source.blocks(layout.separator):
        if DOCSTART not in "".join(lines):
            yield number, lines
            continue
        for _, group in groupby(lines, lambda line: line.startswith(DOCSTART)):
            run = list(group)
            yield number, run
            number += len(run)


def _is_comment(layout: Layout, line: str) -> bool:
    if NAMED_COMMENT.match(line):
        return True
    return line.startswith("# ") and _tag_of(split_row(line, layout.separator), layout) is None


def _sentence(source: Source, layout: Layout, block: _Block) -> Sentence:
    rows = split_rows(block.rows, layout)
    if source.options.tag_column and layout.tag_column is not None:
        _name_tags(source, rows, layout)
    tags = [_tag_of(cells, layout) for cells in rows]
    if None in tags:
        index = tags.index(None)
        raise LineError(block.line + index, _row_problem(block.rows[index], rows[index], layout))
    columns = dict(enumerate(map(list, zip(*rows, strict=True))))
    words = [word.replace(VISIBLE_SPACE, " ") for word in columns.pop(layout.token_column)]
    text, tokens = join_words(words, unspaced_file=layout.unspaced)
    if block.text is not None:
        # The comment has the true spacing, unless the tokens spell the text differently.
        with suppress(TaggerError):
            text, tokens = block.text, locate_words(words, block.text)
    # Columns after an index are named apart, so that only Universal NER writes them again.
    prefix = "indexed " if layout.token_column == 1 and layout.tag_column else ""
    others = {
        f"{prefix}{number + 1}": cells
        for number, cells in columns.items()
        if number not in (layout.tag_column, layout.ignored_column) and (number or not prefix)
    }
    sentence = checked(Sentence(text, None, tokens, others or None, meta=block.meta or None))
    if layout.tag_column is not None and layout.token_tags:
        cells = [cell.replace(VISIBLE_SPACE, " ") for cell in columns[layout.tag_column]]
        sentence.spans = settle(source, spans_of_tags(source, cells, tokens), text)
    elif layout.tag_column is not None:
        valid = list(filter(None, tags))
        if layout.inner_column is not None:
            source.note("overlaps", sum(row[layout.inner_column].startswith("B-") for row in rows))
        _refuse_change_of_case(valid, block.line)
        sentence.spans = settle(source, tags_to_spans(valid, tokens), text)
    return sentence


def _name_tags(source: Source, rows: list[list[str]], layout: Layout) -> None:
    column = layout.tag_column or 0
    whole = [cells for cells in rows if len(cells) == layout.width]
    for cells, tag in zip(whole, name_tags(source, [row[column] for row in whole]), strict=True):
        cells[column] = "O" if source.options.ignore_labels else str(tag)


def _tag_of(cells: Sequence[str], layout: Layout) -> Tag | None:
    if len(cells) != layout.width or not cells[layout.token_column]:
        return None
    if layout.tag_column is None or layout.token_tags:
        return Tag(None)
    cell = cells[layout.tag_column].replace(VISIBLE_SPACE, " ")
    tag = parse_tag(cell)
    return Tag(cell) if tag is None and layout.bare_labels and cell[:1].isalpha() else tag


def _refuse_change_of_case(tags: Sequence[Tag], line: int) -> None:
    """B-per and then I-PER would otherwise be read, in silence, as two spans."""
    for index, tag in enumerate(tags):
        if tag.label and index and not tag.opens:
            first, closed = tags[index - 1].label or "", tags[index - 1].closes
            if first != tag.label and first.lower() == tag.label.lower() and not closed:
                problem = Message(
                    "{second} continues {first}. Spell them alike.",
                    second=quoted(tag.label),
                    first=quoted(first),
                )
                raise LineError(line + index, problem)


def _row_problem(line: str, cells: Sequence[str], layout: Layout) -> Message:
    if len(cells) < layout.width:
        return Plural(
            "Found {count} column where other lines have {width} ({row}). "
            "Add the tag or remove the line.",
            "Found {count} columns where other lines have {width} ({row}). "
            "Add the tag or remove the line.",
            len(cells),
            width=layout.width,
            row=quoted(line),
        )
    if layout.tag_column is None or len(cells) > layout.width:
        return Message(
            "Found {count} columns where other lines have {width} ({row}). "
            "Remove the extra column or remove the line.",
            count=len(cells),
            width=layout.width,
            row=quoted(line),
        )
    if not cells[layout.token_column]:
        return Message("Found no token in {row}. Add it or remove the line.", row=quoted(line))
    return Message(
        "{tag} is not a tag. Use O, or B- or I- and a label.", tag=quoted(cells[layout.tag_column])
    )
