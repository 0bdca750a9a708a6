"""Plain text: one document, split into sentences."""

from collections.abc import Iterator

from tagger.errors import LineError, TaggerError
from tagger.formats.reading import ReadOptions, check_sentence, line_at, splitting_language
from tagger.text.documents import Document
from tagger.text.sentences import split_sentences


def read(text: str, options: ReadOptions) -> Iterator[Document]:
    sentences = split_sentences(text, splitting_language(options, text[:50_000].splitlines()))
    for sentence in sentences:
        try:
            check_sentence(sentence, options)
        except TaggerError as error:
            raise LineError(line_at(text, sentence.start), error) from None
    yield Document(text, sentences)
