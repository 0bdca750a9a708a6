"""Plain text: one document, split into sentences."""

from collections.abc import Iterable, Iterator

from tagger.formats.assembly import checked
from tagger.formats.source import Source
from tagger.text.documents import MAX_SENTENCE_LENGTH, Document
from tagger.text.sentences import split_sentences


def read(source: Source) -> Iterator[Document]:
    return read_lines(source, source.raw_lines())


def read_lines(source: Source, lines: Iterable[str]) -> Iterator[Document]:
    first_line, offset = 1, 0
    for text in _parts(lines, source.options.part_length):
        sentences = split_sentences(text, source.language_of(text))
        if any(len(one.text) > MAX_SENTENCE_LENGTH for one in sentences):
            long = (one for one in sentences if len(one.text) > MAX_SENTENCE_LENGTH)
            numbered = [(first_line + text.count("\n", 0, one.start), one) for one in long]
            sentences = [one for one in sentences if len(one.text) <= MAX_SENTENCE_LENGTH]
            sentences += source.each(numbered, checked)
        if sentences:
            yield Document(text, sentences, name=source.file.title, offset=offset)
        first_line, offset = first_line + text.count("\n"), offset + len(text)


def _parts(lines: Iterable[str], length: int) -> Iterator[str]:
    """Cut at a blank line or, where none comes soon, at the end of a line."""
    part, size = [], 0
    for line in lines:
        part.append(line)
        size += len(line)
        if size > length * (1 if line.isspace() else 1.2):
            yield "".join(part)
            part, size = [], 0
    yield "".join(part)
