"""CoNLL: a token a line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tagger.errors import LineError, TaggerError, quoted
from tagger.formats.conll_layout import DOCSTART, NAMED_COMMENT, Layout, find_layout, split_row
from tagger.formats.reading import Lines, ReadOptions, check_sentence, numbered, peek
from tagger.messages import Message, Plural
from tagger.text.documents import Document, Sentence
from tagger.text.schemes import Tag, parse_tag, spans_to_bio, tags_to_spans
from tagger.text.spans import clean_spans
from tagger.text.tokens import is_mostly_unspaced, join_words, locate_words, split_at_spans

# Consumers split lines at any white space, so a space in a token or label is written visibly.
_VISIBLE_SPACE = "␣"
_SPACE = re.compile(r"\s")
_HEADER = re.compile(r"(?i)(word|token|text|form|char)s?\b.*(tag|label|ner|bio|iob)s?\W*")
_PLAIN_TAG = re.compile(r"[Oo]|[BIMES]-(?![a-z]|\d).{2,}")
_TEXT_COMMENT = "# text = "
_SAMPLE_LINES = 2000


@dataclass
class _Block:
    """The lines of one sentence."""

    line: int = 0
    words: list[str] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    columns: list[list[str]] = field(default_factory=list)
    text: str | None = None
    starts_document: bool = False


def recognise(lines: Sequence[str]) -> bool:
    if lines[0].startswith(DOCSTART):
        return True
    layout = find_layout(lines)
    if layout is None or layout.tag_column is None:
        return False
    # "Plan B" and "an e-mail" end in something like a tag, so ask for one beyond doubt.
    rows = (split_row(line, layout.separator) for line in lines)
    return any(len(r) == layout.width and _PLAIN_TAG.fullmatch(r[layout.tag_column]) for r in rows)


def read(lines: Lines, options: ReadOptions) -> Iterator[Document]:
    """Where no -DOCSTART- groups them, each sentence is a document of its own."""
    sample, lines = peek(lines, _SAMPLE_LINES)
    layout = _layout_of(sample)
    sentences: list[Sentence] = []
    marked = False
    for block in _blocks(lines, layout):
        if sentences and (block.starts_document or not marked):
            yield _document(sentences, marked)
            sentences = []
        marked = marked or block.starts_document
        try:
            sentence = check_sentence(_sentence(block, layout, options), options)
        except TaggerError as error:
            raise LineError(block.line, error.message) from None
        if sentence.text.strip():
            sentences.append(sentence)
    if sentences:
        yield _document(sentences, marked)


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Token, tab, BIO tag. Unlabelled sentences get tokens alone, since "unknown" is not O."""
    labelled = None
    for document in documents:
        for index, sentence in enumerate(document.sentences):
            if labelled not in (None, sentence.spans is not None):
                raise TaggerError(
                    "CoNLL cannot hold labelled and unlabelled sentences together. Write JSONL."
                )
            labelled = sentence.spans is not None
            if document.marked and index == 0:
                yield f"{DOCSTART}\tO\n\n" if labelled else f"{DOCSTART}\n\n"
            yield _write_sentence(sentence)


def _write_sentence(sentence: Sentence) -> str:
    tokens = split_at_spans(sentence.text, sentence.token_ranges(), sentence.spans or ())
    lines = [_SPACE.sub(_VISIBLE_SPACE, sentence.text[start:end]) for start, end in tokens]
    if sentence.spans is not None:
        tags = [tag.replace(" ", _VISIBLE_SPACE) for tag in spans_to_bio(sentence.spans, tokens)]
        lines = [f"{word}\t{tag}" for word, tag in zip(lines, tags, strict=True)]
    return "\n".join(lines) + "\n\n"


def _layout_of(sample: dict[int, str]) -> Layout:
    lines = list(sample.values())
    if layout := find_layout(lines):
        return layout
    for number, line in sample.items():
        if len(line.split()) > 1 and not line.startswith((DOCSTART, "#")):
            raise LineError(
                number,
                Message(
                    "Found no column of tags such as O or B-LOC in {line}. Add one.",
                    line=quoted(line),
                ),
            )
    return Layout(" ", 1, 0, None, unspaced=is_mostly_unspaced(lines))


def _blocks(lines: Lines, layout: Layout) -> Iterator[_Block]:
    block, first_row = _Block(), True
    others = [n for n in range(layout.width) if n not in (layout.token_column, layout.tag_column)]
    for number, line in numbered(lines):
        if not line.strip().strip(layout.separator) or line.startswith(DOCSTART):
            if block.words:
                yield block
                block = _Block()
            block.starts_document |= line.startswith(DOCSTART)
            continue
        cells = split_row(line, layout.separator)
        if len(cells) == layout.width - 1 and line[0] == " ":
            cells.insert(0, " ")  # the token is itself a space
        tag = _tag_of(cells, layout)
        if not block.words:
            if NAMED_COMMENT.match(line) or (tag is None and line.startswith("# ")):
                if line.startswith(_TEXT_COMMENT):
                    block.text = line.removeprefix(_TEXT_COMMENT)
                continue
            if first_row and len(cells) > 1 and _HEADER.fullmatch(line) and "-" not in line:
                continue
            block.line, first_row = number, False
        if tag is None:
            raise LineError(number, _row_problem(line, cells, layout))
        if tag.label and block.tags:
            _refuse_change_of_case(block.tags[-1], tag, number)
        block.tags.append(tag)
        block.words.append(cells[layout.token_column].replace(_VISIBLE_SPACE, " "))
        block.columns.append([cells[column] for column in others])
    if block.words:
        yield block


def _tag_of(cells: Sequence[str], layout: Layout) -> Tag | None:
    if len(cells) != layout.width or not cells[layout.token_column]:
        return None
    if layout.tag_column is None:
        return Tag(None)
    cell = cells[layout.tag_column].replace(_VISIBLE_SPACE, " ")
    tag = parse_tag(cell)
    return Tag(cell) if tag is None and layout.bare_labels and cell[:1].isalpha() else tag


def _refuse_change_of_case(before: Tag, tag: Tag, line: int) -> None:
    """B-per and then I-PER would otherwise be read, in silence, as two spans."""
    first, second = before.label or "", tag.label or ""
    if first != second and first.lower() == second.lower() and not (tag.opens or before.closes):
        raise LineError(
            line,
            Message(
                "{second} continues {first}. Spell them alike.",
                second=quoted(second),
                first=quoted(first),
            ),
        )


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


def _sentence(block: _Block, layout: Layout, options: ReadOptions) -> Sentence:
    text, tokens = join_words(block.words, unspaced_file=layout.unspaced)
    if block.text is not None:
        # The comment has the true spacing, unless the tokens spell the text differently.
        with suppress(TaggerError):
            text, tokens = block.text, locate_words(block.words, block.text)
    sentence = Sentence(text, None, tokens, block.columns if block.columns[0] else None)
    if layout.tag_column is not None and not options.ignore_labels:
        sentence.spans = clean_spans(tags_to_spans(block.tags, tokens), text)
    return sentence


def _document(sentences: list[Sentence], marked: bool) -> Document:
    start = 0
    for sentence in sentences:
        sentence.start = start
        start += len(sentence.text) + 1
    return Document("\n".join(sentence.text for sentence in sentences), sentences, marked=marked)
