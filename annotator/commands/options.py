"""Options that several commands take."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

WRITTEN_FORMATS = click.Choice(["conll", "jsonl"], case_sensitive=False)
INPUT_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


def _set_data_dir(context: click.Context, parameter: click.Parameter, folder: str | None) -> None:
    # The settings read it from there, in this process and in the workers that it starts.
    if folder:
        os.environ["SPANLOOP_DATA_DIR"] = folder


data_dir = click.option(
    "--data-dir",
    type=click.Path(file_okay=False),
    expose_value=False,
    callback=_set_data_dir,
    help="Where the database and models are kept. Also SPANLOOP_DATA_DIR.",
)
output = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write here, and not to standard output.",
)
device = click.option("--device", default="auto", show_default=True, help="cpu, cuda or mps.")


def reading(command: Command) -> Command:
    format = click.option(
        "--format",
        type=click.Choice(["conll", "jsonl", "text"], case_sensitive=False),
        help="The input's format, if it is not recognised.",
    )
    encoding = click.option("--encoding", help="The input's encoding, if it is not recognised.")
    return format(encoding(command))


def format_of(output: Path | None, default: str) -> str:
    """The format that an output file's name promises."""
    suffix = output.suffix[1:].lower() if output else ""
    return suffix if suffix in WRITTEN_FORMATS.choices else default
