"""spaCy's DocBin. It needs the `spacy` extra."""

import sys
import zlib
from collections.abc import Iterable, Iterator
from functools import cache, partial
from importlib import import_module
from typing import Any

from tagger.errors import TaggerError
from tagger.formats.assembly import checked
from tagger.formats.labelling import settle
from tagger.formats.limits import MAX_HELD_BYTES, check_unpacked
from tagger.formats.options import WriteOptions
from tagger.formats.records import json_text, parse_json
from tagger.formats.source import Source
from tagger.formats.writing import Entry, entries, tokens_for
from tagger.text.documents import Document, Sentence
from tagger.text.passages import split_passage
from tagger.text.spans import Span, trim

_META = "spanloop_meta"
_PIECE_BYTES = 2**14  # zlib unpacks to at most a thousand times as much


def read(source: Source) -> Iterator[Document]:
    """A Doc's number stands in for a line's."""
    return source.each(enumerate(_docs(source), 1), partial(_document, source))


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[bytes]:
    return _written(_spacy(), documents, options)  # so that a missing spaCy is told at once


@cache
def _spacy() -> Any:
    # spaCy loads torch if it can, which costs seconds and memory, and no Doc needs it.
    is_hidden = sys.modules.setdefault("torch", None) is None  # type: ignore[arg-type]
    try:
        return import_module("spacy")
    except ImportError:
        raise TaggerError(
            "A DocBin needs spaCy. Install it: pip install 'spanloop[spacy]'."
        ) from None
    finally:
        if is_hidden:
            del sys.modules["torch"]


def _docs(source: Source) -> Iterator[Any]:
    spacy = _spacy()
    check_unpacked(source.file.size, MAX_HELD_BYTES)
    with source.file.open() as file:
        content = file.read()
    try:
        unpacker, size = zlib.decompressobj(), 0
        for start in range(0, len(content), _PIECE_BYTES):
            size += len(unpacker.decompress(content[start : start + _PIECE_BYTES]))
            check_unpacked(size, MAX_HELD_BYTES)
        yield from spacy.tokens.DocBin().from_bytes(content).get_docs(spacy.vocab.Vocab())
    except TaggerError:
        raise
    except Exception as error:  # spaCy raises whatever its parser meets
        raise TaggerError(
            "The file is damaged ({reason}). Save it again in {program}.",
            reason=type(error).__name__,
            program="spaCy",
        ) from error


def _document(source: Source, doc: Any) -> Document:
    tokens = [(token.idx, token.idx + len(token)) for token in doc if token.text.strip()]
    passage = Sentence(doc.text, None, tokens)
    if "\0" in passage.text:
        raise TaggerError("Found a NUL character. Remove it.")
    if source.options.task == "tags":
        tagged = (t for t in doc if t.text.strip() and (t.tag_ or t.pos_))
        own = [Span(t.idx, t.idx + len(t), t.tag_ or t.pos_) for t in tagged]
        passage.spans = settle(source, own, passage.text) if own else None
    else:
        _read_entities(source, doc, passage)
    sentences = [passage]
    if doc.has_annotation("SENT_START") and len(parts := list(doc.sents)) > 1:
        ranges = (trim(passage.text, part.start_char, part.end_char) for part in parts)
        sentences = split_passage(passage, ranges) or sentences
    meta = parse_json(str(doc.user_data.get(_META, "{}")))
    return Document(
        passage.text, list(map(checked, sentences)), meta if isinstance(meta, dict) else {}
    )


def _read_entities(source: Source, doc: Any, passage: Sentence) -> None:
    grouped = [span for group in doc.spans.values() for span in group]
    # A span categoriser's data has its spans in groups, and no entities.
    given = doc.ents or grouped
    source.note("other", len(grouped) if doc.ents else 0)
    spans = settle(source, (Span(s.start_char, s.end_char, s.label_) for s in given), passage.text)
    if doc.has_annotation("ENT_IOB", require_complete=True) or (grouped and not doc.ents):
        passage.spans = spans
    elif spans:
        passage.suggestions = spans
        source.note("predictions")


def _written(spacy: Any, documents: Iterable[Document], options: WriteOptions) -> Iterator[bytes]:
    vocabulary = spacy.vocab.Vocab()
    docs = spacy.tokens.DocBin(["ENT_IOB", "ENT_TYPE", "TAG", "SENT_START"], store_user_data=True)
    for entry in entries(documents, options.per_document):
        docs.add(_doc(spacy, vocabulary, entry, options))
    yield docs.to_bytes()


def _doc(spacy: Any, vocabulary: Any, entry: Entry, options: WriteOptions) -> Any:
    sentence, text = entry.sentence, entry.sentence.text
    given = [text[start:end] for start, end in tokens_for(sentence, options)]
    words, spaces = spacy.util.get_words_and_spaces(given, text)
    doc = spacy.tokens.Doc(vocabulary, words, spaces)
    starts = {part.start - sentence.start for part in entry.parts[1:]}
    for token in doc if starts else ():
        token.is_sent_start = token.idx in starts or token.i == 0
    spans = [
        doc.char_span(s.start, s.end, s.label, alignment_mode="expand")
        for s in sentence.spans or ()
    ]
    if sentence.task == "tags":
        for token, label in ((token, span.label_) for span in spans for token in span):
            token.tag_ = label
    elif sentence.spans is not None:
        doc.set_ents(spans)
    if entry.meta:
        doc.user_data[_META] = json_text(entry.meta)
    return doc
