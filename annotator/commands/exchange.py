"""The commands that take files into and out of a project, whether or not a server runs."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator.commands import options
from annotator.commands.projects import find_project, new_project
from annotator.commands.terminal import progress_bar, say, write_output
from annotator.startup import start_django
from tagger.errors import TaggerError, printable, quoted
from tagger.formats.options import ReadOptions, split_names
from tagger.messages import Message

if TYPE_CHECKING:
    from annotator.projects.models import Project

_PERCENT = click.IntRange(0, 50)


@click.command("import")
@click.argument("slug")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--labels", metavar="A,B", help="Add these, and stop at a label the project lacks.")
@click.option(
    "--as",
    "mode",
    type=click.Choice(["gold", "suggestions", "text"]),
    default="gold",
    show_default=True,
    help="What the files' labels are; text ignores them.",
)
@click.option(
    "--split",
    type=click.Choice(["train", "dev", "test", "none"]),
    help="dev and test are never trained on. By default, names such as train and test decide.",
)
@click.option("--strict", is_flag=True, help="Import nothing if a record has a fault.")
@options.reading
@options.data_dir
def import_files(
    slug: str,
    files: tuple[Path, ...],
    labels: str | None,
    mode: str,
    split: str | None,
    strict: bool,
    reading: ReadOptions,
) -> None:
    """Import FILES, folders or zips into the project SLUG, which is created if need be."""
    start_django()
    from annotator.exchange.models import Import
    from annotator.exchange.operations import ImportFile, ImportRequest, request_import
    from annotator.jobs.foreground import run_here
    from tagger.formats.report import Rejection

    paths = [file.absolute() for file in files]
    # From the folder that they share, since train/a.txt and test/a.txt are two files.
    shared = os.path.commonpath([path.parent for path in paths])
    wanted = ImportRequest(
        files=[
            ImportFile(name=printable(path.relative_to(shared).as_posix()), path=path)
            for path in paths
        ],
        mode=Import.Mode(mode),
        split=split or "",
        labels=split_names(labels or ""),
        accept_new_labels=labels is None,
        strict=strict,
        reading=reading,
    )
    existing = find_project(slug)
    project = existing or new_project(slug, task=reading.task or "entities")
    try:
        job = request_import(None, project, wanted, wake=False)
        with progress_bar() as progress:
            summary = run_here(job, progress)
    except BaseException:
        if not existing and not project.imports.exists():
            project.delete()
        raise
    for one in job.report.rejections.all():
        say(str(Rejection(one.file, one.line, Message(one.reason)).message))
    say(summary)


@click.command()
@click.argument("slug")
@click.option("--undo", type=int, metavar="ID", help="Remove this import's sentences.")
@options.data_dir
def imports(slug: str, undo: int | None) -> None:
    """List the imports of the project SLUG, or undo one. People's work is kept."""
    project = _existing_project(slug)
    from annotator.exchange.reports import reports_of
    from annotator.exchange.undoing import undo_import
    from annotator.jobs.foreground import run_here

    if undo is None:
        for report in reports_of(project):
            click.echo(f"{report.pk}\t{'(undone) ' * report.undone}{report.job.message}")
    elif reports_of(project).filter(pk=undo).exists():
        with progress_bar() as progress:
            say(run_here(undo_import(None, project, undo), progress))
    else:
        raise TaggerError(f"There is no import {undo}. List them with `spanloop imports {slug}`.")


@click.command()
@click.argument("slug")
@click.option(
    "--format", type=options.WRITTEN_FORMATS, help="By default, that of -o's name, or conll."
)
@options.output
@click.option(
    "--state",
    type=click.Choice(
        ["gold", "complete", "open", "skipped", "shared", "disputed", "flagged", "all"]
    ),
    help="gold by default; complete is gold that knew all of today's labels.",
)
@click.option("--label", help="Only sentences with this label.")
@click.option("--annotator", help="Only sentences that this person has answered.")
@click.option(
    "--import", "import_id", type=click.IntRange(0, 2**62), metavar="ID", help="Only this import's."
)
@click.option("--splits", is_flag=True, help="Train, dev and test files, with a dataset card.")
@click.option("--split", type=click.Choice(["train", "dev", "test"]), help="That split alone.")
@click.option("--dev", type=_PERCENT, metavar="PERCENT", help="10 by default.")
@click.option("--test", type=_PERCENT, metavar="PERCENT", help="10 by default.")
@click.option("--split-documents", is_flag=True, help="Let a document be parted between splits.")
@click.option("--card", is_flag=True, help="Add a dataset card.")
@click.option("--answers", is_flag=True, help="Add every annotator's answer, in jsonl.")
@options.writing
@options.data_dir
def export(slug: str, format: str | None, output: Path | None, **choices: Any) -> None:
    """Export the project SLUG: by default, its gold sentences."""
    project = _existing_project(slug)
    from annotator.exchange.exporting import Export, ExportRequest

    given = {name: value for name, value in choices.items() if value is not None}
    wanted = ExportRequest(format=format or options.format_of(output, "conll"), **given)
    made = Export(None, project, wanted)
    write_output(made.files(), made.is_folder, output)
    say(made.describe())


def _existing_project(slug: str) -> "Project":
    start_django()
    if project := find_project(slug):
        return project
    raise TaggerError(f"There is no project {quoted(slug)}. Check the slug and --data-dir.")


COMMANDS = (import_files, imports, export)
