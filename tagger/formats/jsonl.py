"""Spanloop's JSONL: a record a line, with `text` and optional `spans`, `tokens` and `meta`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import orjson

from tagger.errors import LineError, TaggerError, quoted
from tagger.formats.reading import (
    Lines,
    ReadOptions,
    check_sentence,
    numbered,
    peek,
    splitting_language,
)
from tagger.text.documents import Document, Sentence
from tagger.text.sentences import split_sentences
from tagger.text.spans import Range, Span, clean_label, clean_spans
from tagger.text.tokens import locate_words

MAX_META_DEPTH = 50

# Other tools keep their labels here. Reading such a record as unlabelled would lose them.
_FOREIGN_LABEL_KEYS = ("label", "labels", "entities", "annotations", "ner_tags", "tags")
_ESCAPED_BREAKS = {0x85: r"\u0085", 0x2028: r"\u2028", 0x2029: r"\u2029"}


def recognise(lines: Sequence[str]) -> bool:
    records = sum(line.lstrip().startswith(('{"', "{'", '{ "')) for line in lines)
    return 2 * records >= len(lines)


def read(lines: Lines, options: ReadOptions) -> Iterator[Document]:
    sample, lines = peek(lines, 100)
    # Detection is slow to start, and labelled records never need it.
    language = cache(lambda: splitting_language(options, _texts_of(sample.values())))
    for number, line in numbered(lines):
        if line.strip():
            try:
                document = _read_record(_parse(line), options, language)
            except TaggerError as error:
                raise LineError(number, error.message) from None
            if document.sentences:
                yield document


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        for sentence in document.sentences:
            record: dict[str, Any] = {"text": sentence.text}
            if sentence.spans is not None:
                record["spans"] = [span.as_dict() for span in sentence.spans]
            if sentence.known_labels is not None:
                record["known_labels"] = sorted(sentence.known_labels)
            if sentence.tokens:
                record["tokens"] = [sentence.text[start:end] for start, end in sentence.tokens]
            if document.meta:
                record["meta"] = document.meta
            # Some consumers split lines at these, though JSON lets them stand unescaped.
            yield orjson.dumps(record).decode().translate(_ESCAPED_BREAKS) + "\n"


def _texts_of(lines: Iterable[str]) -> list[str]:
    texts = []
    for line in lines:
        with suppress(TaggerError):  # reported when its turn comes
            texts.append(str(_take(_parse(line), "text")))
    return texts


def _parse(line: str) -> dict[str, Any]:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise TaggerError(
            "This is not valid JSON ({reason}, at column {column}). "
            "Each line must hold one whole record.",
            reason=error.msg,
            column=error.colno,
        ) from None
    if not isinstance(record, dict):
        raise TaggerError('Expected a record such as {"text": "…"}, one to a line.')
    _check_storable(record)
    return record


def _check_storable(value: object, depth: int = 0) -> None:
    if isinstance(value, str):
        if "\0" in value:
            raise TaggerError("The record holds a NUL character (\\u0000). Remove it.")
    elif isinstance(value, dict | list):
        if depth > MAX_META_DEPTH:
            raise TaggerError(
                "The record is nested more than {limit} deep. Flatten it.", limit=MAX_META_DEPTH
            )
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            if not isinstance(inner, int):
                _check_storable(inner, depth + 1)


def _take(record: dict[str, Any], name: str) -> Any:
    """Remove a field, in whatever letter case it was written."""
    if name not in record:
        name = next((key for key in record if key.strip().lower() == name), name)
    return record.pop(name, None)


def _read_record(
    record: dict[str, Any], options: ReadOptions, language: Callable[[], str]
) -> Document:
    text, spans, tokens = _take(record, "text"), _take(record, "spans"), _take(record, "tokens")
    known, meta = _take(record, "known_labels"), _take(record, "meta")
    if not isinstance(text, str):
        raise TaggerError('The record needs a "text" that is a string.')
    if not options.ignore_labels:
        _refuse_foreign_labels(record, has_spans=spans is not None)
    if meta is not None:
        record |= meta if isinstance(meta, dict) else {"meta": meta}

    if spans is None and tokens is None:
        sentences = split_sentences(text, language())
    else:
        sentence = Sentence(text, tokens=_read_tokens(tokens, text))
        if spans is not None and not options.ignore_labels:
            sentence.spans = clean_spans(map(_read_span, _as_list(spans, "spans")), text)
            if known is not None:
                sentence.known_labels = frozenset(
                    clean_label(str(name)) for name in _as_list(known, "known_labels")
                )
        sentences = [sentence] if text.strip() else []
    return Document(text, [check_sentence(sentence, options) for sentence in sentences], record)


def _refuse_foreign_labels(record: dict[str, Any], *, has_spans: bool) -> None:
    if record.get("answer") in ("reject", "ignore"):
        raise TaggerError(
            'The record\'s "answer" is "{answer}", so its spans are not gold. '
            "Remove the record, or import the file as text.",
            answer=record["answer"],
        )
    for key in () if has_spans else _FOREIGN_LABEL_KEYS:
        values = record.get(key)
        if isinstance(values, list | dict) and values:
            raise TaggerError(
                'The record has "{key}" but no "spans". Give labels as "spans": {example}, '
                "or import the file as text.",
                key=key,
                example='[{"start": 0, "end": 5, "label": "LOC"}]',
            )


def _as_list(value: object, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise TaggerError('"{name}" must be a list, not {value}.', name=name, value=quoted(value))
    return value


def _read_span(item: Any) -> Span:
    if isinstance(item, dict):
        fields = dict(item)
        item = [_take(fields, name) for name in ("start", "end", "label")]
    match item:
        case [start, end, str(label)] if _is_whole(start) and _is_whole(end):
            return Span(int(start), int(end), label)
    raise TaggerError(
        'A span needs whole numbers "start" and "end" and a "label", not {item}.',
        item=quoted(item, 60),
    )


def _is_whole(value: object) -> bool:
    """Data frames and spreadsheets write 5 as 5.0 or "5"."""
    if isinstance(value, str):
        return value.isdecimal() and len(value) < 10
    return type(value) is int or (isinstance(value, float) and value.is_integer())


def _read_tokens(tokens: object, text: str) -> list[Range] | None:
    if tokens is None or tokens == []:
        return None
    words = []
    for token in _as_list(tokens, "tokens"):
        match token:
            case str(word) | {"text": str(word)}:
                words.append(word)
            case [int(start), int(end)] | {"start": int(start), "end": int(end)}:
                words.append(text[start:end])
            case _:
                raise TaggerError("A token must be a string, not {token}.", token=quoted(token))
    return locate_words(words, text)
