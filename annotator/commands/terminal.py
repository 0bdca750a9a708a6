"""Results go to standard output or a file; progress and messages go to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import click

from tagger.progress import Progress


def say(message: str) -> None:
    click.echo(message, err=True)


def write_result(pieces: Iterable[str], path: Path | None) -> None:
    """Write UTF-8. A file is replaced only once all of it has been written."""
    encoded = (piece.encode() for piece in pieces)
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
