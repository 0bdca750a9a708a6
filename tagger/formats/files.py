"""From a file's bytes to documents: decoding, recognising the format, naming the file in errors."""

import re
from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path, PurePath

import chardet

from tagger.errors import LineError, TaggerError
from tagger.formats import conll, jsonl, plain
from tagger.formats.reading import ReadOptions, line_at, numbered_lines
from tagger.text.documents import Document, Sentence

READERS = {"conll": conll.read, "jsonl": jsonl.read, "text": plain.read}
WRITERS = {"conll": conll.write, "jsonl": jsonl.write}

MAX_FILE_BYTES = 500 * 2**20

_SAMPLE_LINES = 200
_FORMAT_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl"} | dict.fromkeys(
    (".conll", ".conllu", ".bio", ".bmes", ".iob", ".iob2"), "conll"
)
_JSON_DOCUMENT = re.compile(r'\s*(\[\s*[{"]|\{\s*\n)')
_FORMATS_READ = "Spanloop reads plain text, JSONL and CoNLL."


def read(
    path: str | PathLike[str], *, format: str | None = None, encoding: str | None = None
) -> list[Sentence]:
    """The sentences of a plain text, JSONL or CoNLL file."""
    documents = read_documents(read_bytes(Path(path)), str(path), ReadOptions(format, encoding))
    return [sentence for document in documents for sentence in document.sentences]


def read_bytes(path: Path) -> bytes:
    check_size(path.name, path.stat().st_size)
    return path.read_bytes()


def check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TaggerError(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")


def read_documents(content: bytes, name: str, options: ReadOptions) -> Iterator[Document]:
    try:
        text = _decode(content, options.encoding or _detect_encoding(content))
        format = options.format or _recognise(text, PurePath(name).suffix.lower())
        if format not in READERS:
            raise TaggerError(f'There is no format "{format}". Choose from {", ".join(READERS)}.')
        documents = READERS[format](text, options)
        first = next(documents, None)
        if first is None:
            raise TaggerError("The file holds no sentences.")
        yield first
        yield from documents
    except LineError as error:
        raise TaggerError(f"{name}, {error}") from None
    except TaggerError as error:
        raise TaggerError(f"{name}: {error}") from None


def _detect_encoding(content: bytes) -> str:
    encoding = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(content) + 1,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise TaggerError(f"This is a binary file, not text. {_FORMATS_READ}")
    # UTF-8 with a stray byte passes for another encoding, and all of it would be garbled.
    return (
        encoding if encoding.lower().startswith("utf") or not _is_mostly_utf8(content) else "utf-8"
    )


def _is_mostly_utf8(content: bytes) -> bool:
    sound = content.decode(errors="ignore")
    accented = len(sound) - len(sound.encode("ascii", "ignore"))
    return accented > len(content) - len(sound.encode())


def _decode(content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise TaggerError(f'There is no encoding "{encoding}". Try utf-8 or gb18030.') from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise LineError(line, f"This is not {encoding} text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise LineError(line_at(text, text.index("\0")), "Found a NUL character. Remove it.")
    if not text.strip():
        raise TaggerError("The file is empty.")
    return text


def _recognise(text: str, suffix: str) -> str:
    filled = (line for _, line in numbered_lines(text) if line.strip())
    lines = list(islice(filled, _SAMPLE_LINES))
    if _JSON_DOCUMENT.match(text):
        raise TaggerError("This is one JSON document. Save it as JSONL, with a record a line.")
    if jsonl.recognise(lines):
        return "jsonl"
    if conll.recognise(lines):
        return "conll"
    if suffix in (".csv", ".tsv", ".ann"):
        raise TaggerError(f"This looks like a table. {_FORMATS_READ} Save the texts as a .txt.")
    return _FORMAT_BY_SUFFIX.get(suffix, "text")
