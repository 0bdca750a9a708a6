"""Options that several commands take."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from tagger.formats.catalogue import READ, WRITTEN
from tagger.formats.options import ReadOptions, read_label_map, read_tag_names
from tagger.text.tasks import TASKS

Command = Callable[..., Any]

WRITTEN_FORMATS = click.Choice(WRITTEN, case_sensitive=False)
INPUT_FILE = click.Path(exists=True, allow_dash=True, path_type=Path)
MODEL = click.Path(exists=True, file_okay=False, path_type=Path)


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
    type=click.Path(path_type=Path),
    help="Write here, and not to standard output. Several files go to a .zip or a new folder.",
)
device = click.option("--device", default="auto", show_default=True, help="cpu, cuda or mps.")
beam = click.option(
    "--beam", type=click.IntRange(1), help="For memm: a beam this wide, and not Viterbi."
)

_TRAINING = (
    click.option(
        "--lexicon",
        multiple=True,
        metavar="[LABEL=]FILE",
        help="Dictionaries and rules, to match or as features. It can be repeated.",
    ),
    click.option(
        "--vectors",
        metavar="FILE",
        help="Word vectors as text (word2vec, GloVe, fastText), or `encoder` to derive them.",
    ),
    click.option(
        "--columns/--no-columns", default=True, help="Read CoNLL's columns of word classes."
    ),
    click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True),
    device,
    click.option("--language", help="Such as en or zh. By default it is detected."),
    click.option("--encoder", envvar="SPANLOOP_ENCODER", help="A Hugging Face name, or a folder."),
)
_READING = (
    click.option(
        "--task",
        type=click.Choice(TASKS, case_sensitive=False),
        help="What the labels are; tags is one on every token. By default, entities.",
    ),
    click.option(
        "--format",
        type=click.Choice(READ, case_sensitive=False),
        metavar="NAME",
        help=f"The input's format, if it is not recognised: {', '.join(READ)}.",
    ),
    click.option("--encoding", help="The input's encoding, if it is not recognised."),
    click.option("--text-column", help="The column or field of the texts or tokens."),
    click.option("--tag-column", help="The column, field or layer of the tags."),
    click.option("--tag-names", default="", metavar="O,B-X,…", help="Names for integer tags."),
    click.option(
        "--map",
        "label_map",
        multiple=True,
        metavar="OLD=NEW",
        help="Rename a label; OLD= drops it.",
    ),
    click.option(
        "--offsets",
        type=click.Choice(["code-points", "utf-16"]),
        help="What doccano's or Label Studio's offsets count.",
    ),
    click.option(
        "--empty",
        type=click.Choice(["gold", "unlabelled"]),
        help="What a doccano or brat record without spans is.",
    ),
)
_WRITING = (
    click.option(
        "--scheme",
        type=click.Choice(["BIO", "IOB1", "BIOES", "BILOU", "BMES"], case_sensitive=False),
        default="BIO",
        help="For formats with a tag a token. BIO by default.",
    ),
    click.option("--per-document", is_flag=True, help="A record a document, with its offsets."),
    click.option("--characters", is_flag=True, help="A token a character."),
    click.option(
        "--separator", type=click.Choice(["tab", "space"]), default="tab", help="In CoNLL."
    ),
    click.option("--two-columns", is_flag=True, help="Leave out the columns that CoNLL came with."),
)


def reading(command: Command) -> Command:
    """Gives the command one argument, `reading`."""

    @wraps(command)
    def gathered(tag_names: str, label_map: tuple[str, ...], **arguments: Any) -> Any:
        names = ("task", "format", "encoding", "text_column", "tag_column", "offsets", "empty")
        given = {name: arguments.pop(name) for name in names}
        options = ReadOptions(
            tag_names=read_tag_names(tag_names), label_map=read_label_map(label_map), **given
        )
        return command(reading=options, **arguments)

    return _with_options(gathered, _READING)


def training(command: Command) -> Command:
    """Gives the command arguments of `tagger.train`."""
    return _with_options(command, _TRAINING)


def writing(command: Command) -> Command:
    """Gives the command the fields of `WriteOptions`."""
    return _with_options(command, _WRITING)


def _with_options(command: Command, options: tuple[Command, ...]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def format_of(output: Path | None, default: str) -> str:
    """The format that an output file's name promises."""
    suffix = output.suffix[1:].lower() if output else ""
    if suffix in ("json", "xlsx", "xls", "docx"):
        raise click.UsageError(f"Name the format to write: .{suffix} does not tell it.")
    return suffix if suffix in WRITTEN else "uner" if suffix == "iob2" else default
