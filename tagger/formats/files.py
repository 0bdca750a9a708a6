"""From a file's bytes to documents: decoding, recognising the format, naming the file in errors."""

import re
import shutil
from collections.abc import Iterator
from functools import partial
from io import TextIOWrapper
from itertools import chain
from os import PathLike
from pathlib import Path, PurePath
from tempfile import TemporaryFile
from typing import BinaryIO

import chardet

from tagger.errors import LineError, TaggerError
from tagger.formats import conll, jsonl, plain
from tagger.formats.reading import Lines, ReadOptions, peek
from tagger.messages import Message
from tagger.text.documents import Document, Sentence, in_context

READERS = {"conll": conll.read, "jsonl": jsonl.read, "text": plain.read}
WRITERS = {"conll": conll.write, "jsonl": jsonl.write}

MAX_FILE_BYTES = 500 * 2**20

_SAMPLE_BYTES = 4 * 2**20
_SAMPLE_LINES = 200
_FORMAT_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl"} | dict.fromkeys(
    (".conll", ".conllu", ".bio", ".bmes", ".iob", ".iob2"), "conll"
)
_JSON_DOCUMENT = re.compile(r'\s*(\[\s*[{"]|\{\s*\n)')
_FORMATS_READ = Message("Spanloop reads plain text, JSONL and CoNLL.")


def read(
    path: str | PathLike[str], *, format: str | None = None, encoding: str | None = None
) -> list[Sentence]:
    """The sentences of a plain text, JSONL or CoNLL file."""
    with open_file(Path(path)) as file:
        documents = read_documents(file, str(path), ReadOptions(format, encoding))
        return [sentence for document in documents for sentence in in_context(document)]


def open_file(path: Path) -> BinaryIO:
    """A file that can be read twice. What comes from a pipe is first copied to disk."""
    if path.is_file():
        check_size(path.name, path.stat().st_size)
        return path.open("rb")
    with path.open("rb") as pipe:
        return spooled(pipe)


def spooled(pipe: BinaryIO) -> BinaryIO:
    copy = TemporaryFile()  # noqa: SIM115 (the caller closes it)
    shutil.copyfileobj(pipe, copy)
    copy.seek(0)
    return copy


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TaggerError(
            "{name} is over the limit of {limit} MB. Split it.",
            name=name,
            limit=MAX_FILE_BYTES >> 20,
        )


def read_documents(file: BinaryIO, name: str, options: ReadOptions) -> Iterator[Document]:
    """Documents as the file is read, so a fault comes only when its line is reached."""
    try:
        sample, lines = peek(
            _decode(file, options.encoding or _detect_encoding(file)), _SAMPLE_LINES
        )
        if not sample:
            raise TaggerError("The file is empty.")
        format = options.format or _recognise(list(sample.values()), PurePath(name).suffix.lower())
        if format not in READERS:
            raise TaggerError(
                'There is no format "{format}". Choose from {choices}.',
                format=format,
                choices=", ".join(READERS),
            )
        documents = READERS[format](lines, options)
        first = next(documents, None)
        if first is None:
            raise TaggerError("The file holds no sentences.")
        yield first
        yield from documents
    except LineError as error:
        raise TaggerError("{name}, {error}", name=name, error=error) from None
    except TaggerError as error:
        raise TaggerError("{name}: {error}", name=name, error=error) from None


def _detect_encoding(file: BinaryIO) -> str:
    """Judge by the first stretch that is not plain ASCII."""
    head = file.read(_SAMPLE_BYTES)
    stretches = chain([head], iter(partial(file.read, _SAMPLE_BYTES), b""))
    content = next((stretch for stretch in stretches if not stretch.isascii()), head)
    file.seek(0)
    encoding = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(content) + 1,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise TaggerError("This is a binary file, not text. {formats}", formats=_FORMATS_READ)
    # UTF-8 with a stray byte passes for another encoding, and all of it would be garbled.
    return (
        encoding if encoding.lower().startswith("utf") or not _is_mostly_utf8(content) else "utf-8"
    )


def _is_mostly_utf8(content: bytes) -> bool:
    sound = content.decode(errors="ignore")
    accented = len(sound) - len(sound.encode("ascii", "ignore"))
    return accented > len(content) - len(sound.encode())


def _decode(file: BinaryIO, encoding: str) -> Lines:
    number = 0
    try:
        for number, line in enumerate(TextIOWrapper(file, encoding, newline=""), 1):
            if "\0" in line:
                raise LineError(number, Message("Found a NUL character. Remove it."))
            yield line.removeprefix("\ufeff") if number == 1 else line
    except LookupError:
        raise TaggerError(
            'There is no encoding "{encoding}". Try utf-8 or gb18030.', encoding=encoding
        ) from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object.count(b"\n", 0, error.start)
        raise LineError(
            number + 1,
            Message("This is not {encoding} text. Save the file as UTF-8.", encoding=encoding),
        ) from None


def _recognise(lines: list[str], suffix: str) -> str:
    if _JSON_DOCUMENT.match("\n".join(lines[:2])):
        raise TaggerError("This is one JSON document. Save it as JSONL, with a record a line.")
    if jsonl.recognise(lines):
        return "jsonl"
    if conll.recognise(lines):
        return "conll"
    if suffix in (".csv", ".tsv", ".ann"):
        raise TaggerError(
            "This looks like a table. {formats} Save the texts as a .txt.", formats=_FORMATS_READ
        )
    return _FORMAT_BY_SUFFIX.get(suffix, "text")
