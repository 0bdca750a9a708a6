"""Records of `tokens` and `ner_tags`, as Hugging Face's datasets have them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from tagger.errors import TaggerError, quoted
from tagger.formats.assembly import checked
from tagger.formats.labelling import name_tags, settle, settle_answers, spans_of_tags
from tagger.formats.options import WriteOptions
from tagger.formats.records import (
    Record,
    as_list,
    json_lines,
    meta_of,
    numbered_records,
)
from tagger.formats.source import Source
from tagger.formats.writing import entries, tags_for, tokens_for
from tagger.text.documents import Document, Sentence
from tagger.text.schemes import parse_tag
from tagger.text.spans import Range, Span
from tagger.text.tokens import is_mostly_unspaced, join_words, locate_words

_SAMPLE = 200
_WORD_KEYS = ("tokens", "words", "text", "sentence")
_TAG_KEYS = ("ner_tags", "labels", "tags", "ner", "label", "gold")
_KEYS_BY_TASK = {
    "entities": ("ner_tags",),
    "chunks": ("chunk_tags", "chunks"),
    "tags": ("pos_tags", "upos", "pos"),
}


def claims(record: Record) -> bool:
    if (key := _word_key(record)) is None:
        return False
    has_token_tags = any(_is_flat_list(record.get(name)) for name in _KEYS_BY_TASK["tags"])
    return has_token_tags or not isinstance(record.get("text"), str) or bool(_tag_key(record, key))


def read(source: Source) -> Iterator[Document]:
    return read_numbered(source, numbered_records(source))


def read_numbered(source: Source, records: Iterator[tuple[int, Record]]) -> Iterator[Document]:
    sample = list(islice(records, _SAMPLE))
    words = [str(word) for _, one in sample if (key := _word_key(one)) for word in one[key]]
    return source.each(
        chain(sample, records), partial(_document, source, is_mostly_unspaced(words))
    )


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    for entry in entries(documents):
        sentence, tokens = entry.sentence, tokens_for(entry.sentence, options)
        record: Record = {"tokens": [sentence.text[start:end] for start, end in tokens]}
        if sentence.spans is not None:
            record[_KEYS_BY_TASK[sentence.task][0]] = tags_for(sentence, tokens, options)
        yield from json_lines([record | {"text": sentence.text}])


def _word_key(record: Record) -> str | None:
    return next((key for key in _WORD_KEYS if _is_flat_list(record.get(key))), None)


def _is_flat_list(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], str | int)


def _tag_key(record: Record, word_key: str) -> str | None:
    """One of the usual names, or else any list of tags. Integers could be parts of speech."""
    lists = {
        key: value for key, value in record.items() if key != word_key and _is_flat_list(value)
    }
    usual = (key for key in _TAG_KEYS if key in lists)
    named = (key for key in lists if "ner" in key.lower())
    tagged = (key for key, value in lists.items() if all(parse_tag(str(cell)) for cell in value))
    return next(usual, None) or next(named, None) or next(tagged, None)


def _document(source: Source, unspaced: bool, record: Record) -> Document:
    word_key = source.options.text_column or _word_key(record) or "tokens"
    named = (
        key
        for key in _KEYS_BY_TASK[source.options.task or "entities"]
        if _is_flat_list(record.get(key))
    )
    tag_key = source.options.tag_column or next(named, None) or _tag_key(record, word_key)
    tag_key = None if tag_key == "annotators" else tag_key
    if not source.facts.columns:
        lists = {key: value for key, value in record.items() if _is_flat_list(value)}
        source.facts.columns = {key: " ".join(map(str, cells)) for key, cells in lists.items()}
        source.facts.columns |= {"annotators": "…"} if "annotators" in record else {}
        source.facts.text_column, source.facts.tag_column = word_key, tag_key or ""
    words = as_list(record.pop(word_key, None), word_key)
    if strays := [word for word in words if not isinstance(word, str)]:
        raise TaggerError("A token must be a string, not {token}.", token=quoted(strays[0]))
    filled = [word for word in words if word]
    text, tokens = join_words(filled, unspaced_file=unspaced)
    if isinstance(record.get("text"), str):
        with suppress(TaggerError):  # then it is kept as metadata
            tokens = locate_words(filled, record["text"])
            text = record.pop("text")
    sentence, spans = checked(Sentence(text, None, tokens)), partial(_spans, source, words, tokens)
    match record.get("annotators"):
        case dict(answers) if answers and all(map(_is_flat_list, answers.values())):
            given = {name: spans(tags) for name, tags in record.pop("annotators").items()}
            if tag_key is None:
                settle_answers(source, sentence, given, keep_single=True)
            elif not source.options.ignore_labels:
                sentence.answers = {n: settle(source, own, text) or [] for n, own in given.items()}
    if tag_key is not None:
        sentence.spans = settle(source, spans(as_list(record.pop(tag_key, None), tag_key)), text)
    return Document(text, [sentence], meta_of(record))


def _spans(
    source: Source, words: Sequence[str], tokens: Sequence[Range], tags: Sequence[object]
) -> Iterator[Span]:
    if len(tags) != len(words):
        raise TaggerError(
            "The record has {tokens} tokens but {tags} tags.", tokens=len(words), tags=len(tags)
        )
    named = name_tags(source, tags)
    yield from spans_of_tags(
        source, (tag for word, tag in zip(words, named, strict=True) if word), tokens
    )
