"""The records of a JSON file, whether they come a line each or in one array, and their fields."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import orjson

from tagger.errors import LineError, TaggerError, quoted
from tagger.formats.limits import MAX_JSON_DEPTH, MAX_RECORD_LENGTH, too_long
from tagger.formats.source import Result, Source
from tagger.messages import Message
from tagger.text.spans import Span

Record = dict[str, Any]

TEXT_NAMES = ("text", "data", "content", "sentence", "body", "文本", "内容", "正文", "句子")

_ANY_CASE = {
    "spans",
    "tokens",
    "meta",
    "label",
    "labels",
    "entities",
    "ner_tags",
    "start",
    "end",
    "text",
}
_SAMPLE = 200
_OPENING = re.compile(r"""\s*(\[\s*(\{|(\[\s*)?"(?:\\.|[^"\\\n])*+"\s*(,|]\s*$))|\{\s*["'])""")
_STRING_OR_NAN = re.compile(r'("(?:\\.|[^"\\])*+")|NaN')
_BETWEEN = re.compile(r"[\s,]*")


def is_json(source: Source) -> bool:
    return bool(_OPENING.match(source.head)) or _has_a_record_a_line(source)


def read_records(source: Source, read: Callable[[Record], Result]) -> Iterator[Result]:
    return source.each(numbered_records(source), read)


def numbered_records(source: Source) -> Iterator[tuple[int, Record]]:
    for line, value in _values(source):
        try:
            yield line, _record(value)
        except TaggerError as error:
            source.reject(error, line)


def sample_records(source: Source) -> list[Record]:
    records = []
    with suppress(TaggerError):  # each fault is reported when its turn comes
        for _, value in islice(_values(source), _SAMPLE):
            with suppress(TaggerError):
                records.append(_record(value))
    return records


def _has_a_record_a_line(source: Source) -> bool:
    lines = [line.strip() for line in source.sample.values()]
    starts = sum(line.startswith(('{"', "{'", '{ "')) for line in lines)
    return 2 * starts >= len(lines) > 0 and not lines[0].startswith("[")


def _values(source: Source) -> Iterator[tuple[int, str]]:
    if _has_a_record_a_line(source) or not _OPENING.match(source.head):
        return (item for item in enumerate(source.raw_lines(), 1) if not item[1].isspace())
    return _array_items(source)


def _array_items(source: Source) -> Iterator[tuple[int, str]]:
    """The JSON of each item, or of each object in a row, without holding the file whole."""
    decode, line, text, place = json.JSONDecoder().raw_decode, 1, "", 0
    in_array = False
    for chunk in chain(source.chunks(), [""]):
        text, place = text[place:] + chunk, 0
        while between := _BETWEEN.match(text, place):
            line, place = line + between[0].count("\n"), between.end()
            if place == len(text):
                break
            if text[place] == ("]" if in_array else "["):
                in_array, place = not in_array, place + 1
                continue
            try:
                value, end = decode(text, place)
            except json.JSONDecodeError as error:
                if chunk and len(text) - place <= MAX_RECORD_LENGTH:
                    break  # the rest of it may be in the next chunk
                if chunk and (error.pos > len(text) - 20 or "Unterminated" in error.msg):
                    raise LineError(line, too_long().message) from None
                line += text.count("\n", place, error.pos)
                raise LineError(line, _invalid(error)) from None
            except (RecursionError, ValueError):
                raise LineError(line, _too_deep().message) from None
            item = text[place:end]
            yield line, f'{{"text":{item}}}' if isinstance(value, str) else item
            line, place = line + item.count("\n"), end
    if in_array:
        raise LineError(line, Message("The file ends before its array does. It was cut short."))


def _invalid(error: json.JSONDecodeError) -> Message:
    return Message(
        "This is not valid JSON ({reason}, at column {column}).",
        reason=error.msg,
        column=error.colno,
    )


def _too_deep() -> TaggerError:
    return TaggerError(
        "The record is nested more than {limit} deep. Flatten it.", limit=MAX_JSON_DEPTH
    )


def _record(written: str) -> Record:
    record = parse_json(written)
    match record:
        case [str(text), dict(fields)]:  # spaCy's training examples
            record = fields | {"text": text}
    if not isinstance(record, dict):
        raise TaggerError('Expected a record such as {"text": "…"}, one to a line.')
    return folded(record)


def parse_json(written: str) -> object:
    try:
        value = orjson.loads(written)
    except orjson.JSONDecodeError as error:
        if written[error.pos : error.pos + 3] != "NaN":
            raise TaggerError(_invalid(error)) from None
        # Python writes an empty cell so, though JSON has no such word.
        return parse_json(_STRING_OR_NAN.sub(lambda found: found[1] or "null", written))
    if "\\u0000" in written or written.count("[") + written.count("{") > MAX_JSON_DEPTH:
        _check_storable([value], 0)
    return value


def _check_storable(container: Any, depth: int) -> None:
    if depth > MAX_JSON_DEPTH + 1:
        raise _too_deep()
    for inner in [*container, *container.values()] if type(container) is dict else container:
        if type(inner) is str:
            if "\0" in inner:
                raise TaggerError("The record holds a NUL character (\\u0000). Remove it.")
        elif type(inner) in (dict, list):
            _check_storable(inner, depth + 1)


def folded(record: Record) -> Record:
    """With the fields that readers look for in lower case."""
    if not _ANY_CASE.issuperset(record):
        for key in [key for key in record if key not in _ANY_CASE]:
            if (name := key.strip().lower()) in _ANY_CASE and name not in record:
                record[name] = record.pop(key)
    return record


def take_text(source: Source, record: Record) -> str:
    chosen = source.options.text_column
    for name in [chosen] if chosen else TEXT_NAMES:
        if isinstance(record.get(name), str):
            if not source.facts.text_column:
                strings = {key: value for key, value in record.items() if isinstance(value, str)}
                source.facts.columns, source.facts.text_column = strings, name
            return str(record.pop(name))
    if not source.facts.columns:
        source.facts.columns = {key: text for key, text in record.items() if isinstance(text, str)}
    raise TaggerError(
        'The record needs a "{name}" that is a string. '
        "If the text is in another field, choose that (--text-column).",
        name=chosen or "text",
    )


def meta_of(rest: Record) -> Record:
    """What is left of a record once its text and labels have been taken."""
    meta = rest.pop("meta", None)
    return rest if meta is None else rest | (meta if isinstance(meta, dict) else {"meta": meta})


def as_list(value: object, name: str) -> list[Any]:
    if not isinstance(value, list):
        raise TaggerError('"{name}" must be a list, not {value}.', name=name, value=quoted(value))
    return value


def is_span_list(value: object) -> bool:
    match value:
        case [[_, _, _], *_] | [{"start": _} | {"start_offset": _}, *_]:
            return True
    return False


def read_spans(items: object, name: str) -> Iterator[Span]:
    """Triples or objects. A span with several labels gives one of each."""
    for item in as_list(items, name):
        match folded(item) if type(item) is dict else item:
            case (
                [start, end, label]
                | {"start": start, "end": end, "label": label}
                | {"start_offset": start, "end_offset": end, "label": label}
                | {"start": start, "end": end, "labels": [_, *_] as label}
                | {"start": start, "end": end, "type": label}
            ) if _is_whole(start) and _is_whole(end) and isinstance(label, str | int | list):
                for one in label if type(label) is list else [label]:
                    yield Span(int(start), int(end), str(one))
            case _:
                raise TaggerError(
                    'A span needs whole numbers "start" and "end" and a "label", not {item}.',
                    item=quoted(item, 60),
                )


def _is_whole(value: object) -> bool:
    """Data frames and spreadsheets write 5 as 5.0 or "5"."""
    if isinstance(value, str):
        return value.isdecimal() and len(value) < 10
    return type(value) is int or (isinstance(value, float) and value.is_integer())


def json_text(record: Record) -> str:
    text = orjson.dumps(record).decode()
    if text.isascii():
        return text
    # Some consumers split lines at these, though JSON lets them stand unescaped.
    for character in "\x85\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text


def json_lines(records: Iterable[Record]) -> Iterator[str]:
    return (json_text(record) + "\n" for record in records)


def json_array(records: Iterable[Record]) -> Iterator[str]:
    yield "["
    for index, record in enumerate(records):
        yield (",\n" if index else "\n") + json_text(record)
    yield "\n]\n"
