"""Results go to standard output or a file; progress and messages go to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from uuid import uuid4

import click

from tagger.errors import TaggerError
from tagger.progress import Progress

if TYPE_CHECKING:
    from tagger.formats.writing import Output


def say(message: str) -> None:
    click.echo(message, err=True)


def write_output(files: Iterator["Output"], is_folder: bool, path: Path | None) -> None:
    """Several files go to a zip, or to a folder that has nothing to overwrite."""
    from tagger.formats.writing import zipped

    if not is_folder:
        _write_file(next(files).content, path)
    elif path is None and sys.stdout.isatty():
        raise TaggerError("That makes several files. Name a .zip or a new folder with -o.")
    elif path is None or path.suffix.lower() == ".zip":
        _write_file(zipped(files), path)
    elif path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise TaggerError(f"{path} is in use. Name a .zip, or a new or empty folder.")
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.resolve().parent) as draft:
            for name, content in files:
                _write_file(content, Path(draft, "files", name))
            Path(draft, "files").replace(path.resolve())


def _write_file(encoded: Iterable[bytes], path: Path | None) -> None:
    """A file is replaced only once all of it has been written."""
    if path is None:
        sys.stdout.buffer.writelines(encoded)
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as stream:
            stream.writelines(encoded)
    else:
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid4().hex}")
        try:
            with draft.open("wb") as stream:
                stream.writelines(encoded)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and nothing elsewhere."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar:30}|"
    with tqdm(total=1.0, bar_format=layout, leave=False, disable=None, miniters=0) as bar:

        def show(stage: str, share: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.n = min(share, 1.0)
            bar.update(0)

        yield show
