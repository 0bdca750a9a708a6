"""Plain text: one document, split into sentences."""

from collections.abc import Iterator

from tagger.errors import LineError, TaggerError
from tagger.formats.reading import ReadOptions, check_sentence, line_at
from tagger.text.documents import Document
from tagger.text.sentences import split_sentences


def read(text: str, options: ReadOptions) -> Iterator[Document]:
    sentences = split_sentences(text, options.language)
    for sentence in sentences:
        try:
            check_sentence(sentence, options)
        except TaggerError as error:
            raise LineError(line_at(text, sentence.start), error) from None
    yield Document(text, sentences)
