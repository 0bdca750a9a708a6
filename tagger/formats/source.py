"""A file as its reader sees it: decoded lines, the user's options, and somewhere to report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from io import StringIO, TextIOWrapper
from itertools import chain, groupby, islice
from pathlib import PurePath
from typing import IO, TypeVar, cast

import chardet

from tagger.errors import LineError, TaggerError
from tagger.formats.limits import MAX_RECORD_LENGTH, too_long
from tagger.formats.options import ReadOptions
from tagger.formats.report import Facts, Refusal, Rejection, Report
from tagger.messages import Message
from tagger.text.documents import MAX_SENTENCE_LENGTH
from tagger.text.language import detect_language

Item = TypeVar("Item")
Result = TypeVar("Result")

_SAMPLE_BYTES = 2**20
_HEAD_LENGTH = 200_000
_SAMPLE_LINES = 2000


@dataclass
class File:
    name: str
    """A name to show. It is never used as a path."""
    size: int
    open: Callable[[], IO[bytes]]
    folder: str = ""
    """What the name begins with, if the file came in a folder or a zip."""
    partners: Sequence["File"] = ()
    """Those that are read with it: a brat annotation's text, or colleagues' doccano files."""

    @property
    def title(self) -> str:
        """Its name within its folder or zip."""
        return self.name[len(self.folder) :] if self.folder else PurePath(self.name).name

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()


class Source:
    def __init__(self, file: File, options: ReadOptions, report: Report) -> None:
        self.file, self.options, self.report = file, options, report
        self.facts = Facts(file.name)
        self._line: int | None = None
        self._language = options.language
        self._read_before = report.bytes_read

    @cached_property
    def encoding(self) -> str:
        self.facts.encoding = self.options.encoding or _detect_encoding(self.file)
        return self.facts.encoding

    @cached_property
    def head(self) -> str:
        """The beginning, to recognise the file by. A fault in it is reported in its turn."""
        with self._text("replace") as text:
            return text.read(_HEAD_LENGTH).removeprefix("\ufeff")

    @cached_property
    def sample(self) -> dict[int, str]:
        """The first lines that are not blank, by number."""
        lines = list(StringIO(self.head, newline=""))
        if len(self.head) >= _HEAD_LENGTH - 1 and len(lines) > 1:
            lines.pop()  # cut short
        filled = ((n, line.rstrip("\r\n")) for n, line in enumerate(lines, 1) if line.strip())
        return dict(islice(filled, _SAMPLE_LINES))

    def chunks(self) -> Iterator[str]:
        """The text, in pieces that end where a line does unless the line is very long."""
        line = 1
        with self._text("strict") as text:
            try:
                while chunk := text.read(_HEAD_LENGTH):
                    chunk += text.readline(MAX_RECORD_LENGTH)
                    if "\0" in chunk:
                        line += chunk.count("\n", 0, chunk.index("\0"))
                        raise LineError(line, Message("Found a NUL character. Remove it."))
                    chunk.encode()  # some codecs let half of a surrogate pair through
                    self.report.bytes_read = self._read_before + cast(IO[bytes], text.buffer).tell()
                    yield chunk.removeprefix("\ufeff") if line == 1 else chunk
                    line += chunk.count("\n")
            except UnicodeError:
                problem = Message(
                    "This is not {encoding} text. Save the file as UTF-8.", encoding=self.encoding
                )
                raise LineError(self._undecodable_line(), problem) from None

    def raw_lines(self) -> Iterator[str]:
        """With their endings."""
        number = 0
        for chunk in self.chunks():
            lines = StringIO(chunk, newline="").readlines()
            number += len(lines)
            if lines and len(lines[-1]) > MAX_RECORD_LENGTH:
                raise LineError(number, too_long().message)
            yield from lines

    def blocks(self, blank: str = "") -> Iterator[tuple[int, list[str]]]:
        """Runs of lines between those that hold only white space or `blank`, by first line."""
        number, padding = 1, " \t\xa0\u3000" + blank
        lines = (line.rstrip("\r\n") for line in self.raw_lines())
        for is_blank, run in groupby(lines, lambda line: not line.strip(padding)):
            if is_blank:
                number += sum(1 for _ in run)
                continue
            block = list(islice(run, MAX_SENTENCE_LENGTH + 1))
            if len(block) > MAX_SENTENCE_LENGTH:
                raise LineError(number, Message("Put a blank line after each sentence."))
            yield number, block
            number += len(block)

    def each(
        self, items: Iterable[tuple[int, Item]], read: Callable[[Item], Result]
    ) -> Iterator[Result]:
        """Read numbered records one by one, and reject those with a fault."""
        for line, item in items:
            try:
                self._line = line
                result = read(item)
            except Refusal:
                raise
            except Fatal as error:
                raise self.refusal(error, line) from None
            except PassedOver as reason:
                self.report.pass_over(Rejection(self.file.name, line, reason.message))
            except TaggerError as error:
                self.reject(error, line)
            else:
                yield result

    def reject(self, error: TaggerError, line: int | None = None) -> None:
        self.report.reject(self._rejection(error, line))

    def refusal(self, error: TaggerError, line: int | None = None) -> Refusal:
        return Refusal(self._rejection(error, line).message)

    def _rejection(self, error: TaggerError, line: int | None = None) -> Rejection:
        if isinstance(error, LineError):
            return Rejection(self.file.name, error.line, error.problem)
        return Rejection(self.file.name, line, error.message)

    def note(self, kind: str, count: int = 1, about_labels: bool = True) -> None:
        if count and not (about_labels and self.options.ignore_labels):
            self.report.notes[kind] += count
            self.report.first_places.setdefault(kind, (self.file.name, self._line))

    def language_of(self, text: str) -> str:
        """The first text that is long enough tells the file's. Shorter ones split as English."""
        if self._language is None and len(text) >= 200:
            self._language = detect_language(text[:50_000].splitlines())
        return self._language or "en"

    @contextmanager
    def _text(self, errors: str) -> Iterator[TextIOWrapper]:
        with self.file.open() as content:
            try:
                text = TextIOWrapper(content, self.encoding, errors, newline="")
            except TaggerError:
                raise
            except (LookupError, ValueError):
                raise TaggerError(
                    'There is no encoding "{encoding}". Try utf-8 or gb18030.',
                    encoding=self.encoding,
                ) from None
            try:
                yield text
            except UnicodeError:  # such as UTF-16 with no byte order mark
                raise TaggerError(
                    "This is not {encoding} text. Save the file as UTF-8.", encoding=self.encoding
                ) from None

    def _undecodable_line(self) -> int:
        with self._text("replace") as text:
            lines = enumerate(iter(partial(text.readline, MAX_RECORD_LENGTH), ""), 1)
            return next((number for number, line in lines if "\ufffd" in line), 1)


class Fatal(TaggerError):
    """The fault is in the user's options, so rejecting records one by one would not help."""


class PassedOver(TaggerError):
    """The record is left out, though nothing is wrong with it."""


def _detect_encoding(file: File) -> str:
    """Judge by the first stretch that is not plain ASCII."""
    with file.open() as content:
        head = content.read(_SAMPLE_BYTES)
        stretches = chain([head], iter(partial(content.read, _SAMPLE_BYTES), b""))
        sample = next((stretch for stretch in stretches if not stretch.isascii()), head[:4096])
    encoding = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(sample) + 1,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        raise TaggerError("This is a binary file. Save it as text, or as .xlsx or .docx.")
    # UTF-8 with a stray byte passes for another encoding, and all of it would be garbled.
    return encoding if encoding.lower().startswith("utf") or not _is_utf8(sample) else "utf-8"


def _is_utf8(content: bytes) -> bool:
    sound = content.decode(errors="ignore")
    accented = len(sound) - len(sound.encode("ascii", "ignore"))
    return accented > len(content) - len(sound.encode()) or content.isascii()
