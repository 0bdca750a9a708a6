"""From paths, folders and zips to the files in them. Nothing is ever unpacked under its name."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from io import BufferedReader
from pathlib import Path, PurePath
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import chardet

from tagger.errors import TaggerError, printable
from tagger.formats.limits import (
    MAX_FILES,
    MAX_UNPACKED_BYTES,
    MAX_ZIP_DEPTH,
    check_size,
    check_unpacked,
)
from tagger.formats.report import Refusal, Rejection
from tagger.formats.source import File

DAMAGED_ZIP = (BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
OFFICE_PARTS = {"xl/workbook.xml": "excel", "word/document.xml": "word"}

_CLUTTER = re.compile(r"(?i)(^|/)(\.(?!\.?/)|__MACOSX/|~\$|thumbs\.db$|desktop\.ini$)")
_MOST_DIRECTORY_BYTES = 300 * MAX_FILES
_UTF8_FLAG = 0x800


@contextmanager
def opened_files(
    inputs: Iterable[tuple[str, Path | IO[bytes]]], in_folders: bool = False
) -> Iterator[list[File]]:
    """Each input has a name to show, and is a file, a folder, a zip or a pipe.

    `in_folders` says that a name such as a/b.txt is of a file that came in the folder a.
    """
    with ExitStack() as stack:
        unpacker, files = _Unpacker(stack), list[File]()
        for name, place in inputs:
            folder = name[: name.find("/") + 1] if in_folders else ""
            for file in () if folder and _CLUTTER.search(name) else unpacker.files_at(name, place):
                file.folder = file.folder or folder
                files.append(file)
                if len(files) > MAX_FILES:
                    raise _too_many()
        yield _with_brat_pairs(files)


def is_zip(file: File) -> bool:
    with file.open() as content:
        return content.read(4) in (b"PK\3\4", b"PK\5\6")


class _Guarded(BufferedReader):
    """zipfile reads a zip's whole directory in one call, however many files that lists."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MOST_DIRECTORY_BYTES:
            raise _too_many()
        return super().read(size)


@contextmanager
def open_zip(file: File) -> Iterator[ZipFile]:
    with _Guarded(cast(Any, file.open())) as content:
        try:
            archive = ZipFile(content)
        except TaggerError:
            raise
        except (*DAMAGED_ZIP, ValueError, OSError):
            raise damaged_zip() from None
        if not all(0 <= member.header_offset < file.size for member in archive.infolist()):
            raise damaged_zip()
        # Other methods are unpacked with no bound on memory.
        if any(
            m.compress_type not in (ZIP_STORED, ZIP_DEFLATED) or m.flag_bits & 1
            for m in archive.infolist()
        ):
            raise TaggerError("Zip the files again, with no password and the usual compression.")
        yield archive


def _too_many() -> TaggerError:
    return TaggerError(
        "There are over {limit} files. Import them in parts.", limit=f"{MAX_FILES:,}"
    )


class _Unpacker:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._unpacked = stack, 0

    def files_at(self, name: str, place: Path | IO[bytes]) -> Iterator[File]:
        name = printable(name)
        if not isinstance(place, Path):
            yield from self._expanded(self._spooled(name, place), 0)
        elif place.is_dir():
            folder = name.rstrip("/") + "/"
            for path in _paths_under(place):
                inner = printable(path.relative_to(place).as_posix())
                if not _CLUTTER.search(inner):
                    yield from self._expanded(_file(folder + inner, path, folder), 0)
        elif place.is_file():
            yield from self._expanded(_file(name, place), 0)
            # An upload is kept under a name with no suffix, so it finds nothing.
            other = {".ann": ".txt", ".txt": ".ann"}.get(place.suffix.lower())
            if other and (partner := place.with_suffix(other)).is_file():
                yield _file(str(PurePath(name).with_suffix(other)), partner)
        else:
            with place.open("rb") as pipe:
                yield from self.files_at(name, pipe)

    def _spooled(self, name: str, pipe: IO[bytes], folder: str = "") -> File:
        """A copy on disk, which can be read twice."""
        with NamedTemporaryFile(dir=self._scratch, delete=False) as copy:
            while chunk := pipe.read(2**20):
                copy.write(chunk)
                check_size(name, copy.tell())
        return _file(name, Path(copy.name), folder)

    @cached_property
    def _scratch(self) -> str:
        return self._stack.enter_context(TemporaryDirectory())

    def _expanded(self, file: File, depth: int) -> Iterator[File]:
        try:
            if not is_zip(file):
                yield file
                return
            if depth:
                with file.open() as content:  # a member cannot seek quickly
                    file = self._spooled(file.name, content, file.folder)
            with open_zip(file) as archive:
                if OFFICE_PARTS.keys() & archive.namelist():
                    yield file
                    return
            yield from self._members(file, depth + 1)
        except Refusal:
            raise
        except TaggerError as error:
            raise Refusal(Rejection(file.name, None, error.message).message) from None
        except DAMAGED_ZIP:
            raise Refusal("{name}: {error}", name=file.name, error=damaged_zip()) from None

    def _members(self, file: File, depth: int) -> Iterator[File]:
        if depth > MAX_ZIP_DEPTH:
            raise TaggerError(
                "Zips are nested over {limit} deep. Unpack some.", limit=MAX_ZIP_DEPTH
            )
        archive = self._stack.enter_context(open_zip(file))
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        if {"mimetype", "[Content_Types].xml"} & set(archive.namelist()):
            raise TaggerError("This is a binary file. Save it as text, or as .xlsx or .docx.")
        self._unpacked += sum(member.file_size for member in members)
        check_unpacked(self._unpacked, MAX_UNPACKED_BYTES)
        folder = file.name + "/"
        for name, member in sorted(
            zip(_names(members), members, strict=True), key=lambda m: _natural(m[0])
        ):
            if not _CLUTTER.search(name):
                inner = File(folder + name, member.file_size, partial(archive.open, member), folder)
                yield from self._expanded(inner, depth)


def damaged_zip() -> TaggerError:
    return TaggerError("The zip is damaged. Make it again.")


def _file(name: str, path: Path, folder: str = "") -> File:
    size = path.stat().st_size
    check_size(name, size)
    return File(name, size, lambda: path.open("rb"), folder)


def _paths_under(folder: Path) -> list[Path]:
    paths = list[Path]()
    for parent, _, names in os.walk(folder):
        paths += (path for name in names if (path := Path(parent, name)).is_file())
        if len(paths) > 2 * MAX_FILES:
            raise _too_many()
    return sorted(paths, key=lambda path: _natural(path.as_posix()))


def _natural(name: str) -> str:
    """So that 2.txt comes before 10.txt."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _names(members: list[ZipInfo]) -> list[str]:
    """Windows and macOS write names in their own encoding, and do not say so."""
    unmarked = {m: m.filename.encode("cp437") for m in members if not m.flag_bits & _UTF8_FLAG}
    encoding = chardet.detect(b" ".join(unmarked.values()))["encoding"] or "cp437"
    names = (
        unmarked[m].decode(encoding, "replace") if m in unmarked else m.filename for m in members
    )
    return [printable(name.replace("\\", "/")) for name in names]


def _with_brat_pairs(files: list[File]) -> list[File]:
    """Each .ann takes the .txt of its name, once, however often the two were named."""
    texts = {file.name[:-4]: file for file in files if file.suffix == ".txt"}
    pairs = {file.name[:-4]: file for file in files if file.suffix == ".ann"}
    paired = []
    for file in files:
        stem = file.name[:-4]
        if file.suffix not in (".txt", ".ann") or stem not in pairs or stem not in texts:
            paired.append(file)
        elif file is pairs[stem]:
            paired.append(replace(file, partners=[texts[stem]]))
    return paired
