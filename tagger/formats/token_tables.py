"""A table with a token and its tag in each row."""

from collections.abc import Iterator
from functools import partial

from tagger.errors import LineError, TaggerError, quoted
from tagger.formats.assembly import checked
from tagger.formats.labelling import name_tags, read_tag, settle, spans_of_tags
from tagger.formats.source import Source
from tagger.formats.table_layout import Rows, TableLayout, cells_in
from tagger.messages import Message
from tagger.text.documents import MAX_SENTENCE_LENGTH, Document, Sentence
from tagger.text.tokens import join_words


def read_rows(source: Source, layout: TableLayout, rows: Rows) -> Iterator[Document]:
    return source.each(_token_rows(rows, layout), partial(_tagged, source, layout))


def _token_rows(rows: Rows, layout: TableLayout) -> Iterator[tuple[int, Rows]]:
    """A sentence ends where its name changes, its count starts again or, with neither, at a gap."""
    sentence, current, first = list[tuple[int, list[str]]](), dict[int, str](), None
    for line, cells in rows:
        filled = {n: cell.strip() for n, cell in enumerate(cells) if cell.strip()}
        names = {n: filled[n] for n in layout.sentence if n in filled}
        count = filled.get(-1 if layout.counter is None else layout.counter)
        first = first or count
        ends = not names.items() <= current.items() or (count is not None and count == first)
        if sentence and (ends or not (filled or layout.sentence)):
            yield sentence[0][0], sentence
            sentence = []
        current |= names
        if filled:
            sentence.append((line, cells))
        if len(sentence) > MAX_SENTENCE_LENGTH:
            raise LineError(line, Message("Put a blank line after each sentence."))
    if sentence:
        yield sentence[0][0], sentence


def _tagged(source: Source, layout: TableLayout, rows: Rows) -> Document:
    table, tag_column = [], layout.tag or 0
    for line, row in rows:
        try:
            table.append(cells := cells_in(row, layout))
            if not cells[layout.text]:
                raise TaggerError(
                    "Found no token in {row}. Add it or remove the line.", row=quoted(",".join(row))
                )
            is_free = source.options.ignore_labels or source.options.task == "tags"
            if not (is_free or cells[tag_column].isdecimal()):
                read_tag(cells[tag_column])
        except TaggerError as error:
            raise LineError(line, error.message) from None
    columns = [list(column) for column in zip(*table, strict=True)]
    words = [cell.strip(" ") or cell for cell in columns[layout.text]]
    text, tokens = join_words(words, unspaced_file=layout.unspaced)
    used = (layout.text, layout.tag, layout.counter, *layout.sentence)
    others = {str(n + 1): cells for n, cells in enumerate(columns) if n not in used}
    sentence = checked(Sentence(text, None, tokens, others or None))
    tags = name_tags(source, [cell.strip() for cell in columns[tag_column]])
    sentence.spans = settle(source, spans_of_tags(source, tags, tokens), text)
    meta = {layout.names[n]: columns[n][0] for n in layout.sentence if columns[n][0]}
    return Document(text, [sentence], meta)
