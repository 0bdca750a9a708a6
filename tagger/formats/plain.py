"""Plain text: one document, split into sentences."""

from collections.abc import Iterator

from tagger.errors import LineError, TaggerError
from tagger.formats.reading import Lines, ReadOptions, check_sentence, splitting_language
from tagger.text.documents import Document
from tagger.text.sentences import split_sentences

_PART_CHARACTERS = 250_000


def read(lines: Lines, options: ReadOptions) -> Iterator[Document]:
    language, first_line = "", 1
    for text in _parts(lines) if options.in_parts else ["".join(lines)]:
        language = language or splitting_language(options, text[:50_000].splitlines())
        sentences = split_sentences(text, language)
        for sentence in sentences:
            try:
                check_sentence(sentence, options)
            except TaggerError as error:
                raise LineError(
                    first_line + text.count("\n", 0, sentence.start), error.message
                ) from None
        yield Document(text, sentences)
        first_line += text.count("\n")


def _parts(lines: Lines) -> Iterator[str]:
    """Cut at a blank line or, where none comes, at the end of a line."""
    part, size = [], 0
    for line in lines:
        part.append(line)
        size += len(line)
        if size > _PART_CHARACTERS * (2 if line.strip() else 1):
            yield "".join(part)
            part, size = [], 0
    yield "".join(part)
