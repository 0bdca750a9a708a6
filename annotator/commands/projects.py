"""The commands that read or change the database. They work whether or not a server runs."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annotator.commands import options
from annotator.commands.terminal import progress_bar, say, write_result
from annotator.startup import start_django
from tagger.errors import TaggerError, quoted

if TYPE_CHECKING:
    from annotator.projects.models import Project


@click.group()
def user() -> None:
    """Manage the people who can sign in."""


@user.command("add")
@click.argument("name")
@click.option("--admin", is_flag=True, help="May do everything in every project.")
@click.option(
    "--project", "slugs", multiple=True, metavar="SLUG", help="Annotator of this project."
)
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@options.data_dir
def add_user(name: str, admin: bool, slugs: tuple[str, ...], password_stdin: bool) -> None:
    """Add a person. Without a terminal or --password-stdin, they can use only API tokens."""
    start_django()
    from django.db import transaction

    from annotator.accounts import operations
    from annotator.projects.operations import add_member

    password = None
    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    elif sys.stdin.isatty():
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    with transaction.atomic():
        person = operations.add_user(None, name, password, admin=admin)
        for slug in slugs:
            project = _find_project(slug)
            if project is None:
                project = _create_project(slug)
                say(f"Created the project {slug}, which has no sentences yet.")
            add_member(None, project, person)
    say(f"Added {name}{'' if password else ', with no password: they can use only API tokens'}.")


@click.command()
@click.argument("name")
@options.data_dir
def token(name: str) -> None:
    """Print a new API token for the user NAME."""
    start_django()
    from annotator.accounts.operations import issue_token, user_named

    click.echo(issue_token(user_named(name)))


@click.command("import")
@click.argument("slug")
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--labels", metavar="A,B", help="Add these, and refuse labels the project lacks.")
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
    type=click.Choice(["train", "dev", "test"]),
    help="dev is the check set; neither it nor test is trained on.",
)
@options.reading
@options.data_dir
def import_files(
    slug: str,
    files: tuple[Path, ...],
    labels: str | None,
    mode: str,
    split: str | None,
    format: str | None,
    encoding: str | None,
) -> None:
    """Import FILES into the project SLUG, which is created if need be. All arrive, or none."""
    start_django()
    from annotator.exchange.models import Import
    from annotator.exchange.operations import ImportFile, ImportRequest, request_import
    from annotator.jobs.foreground import run_here
    from annotator.projects.label_changes import split_names

    wanted = ImportRequest(
        files=[ImportFile(name=file.name, path=file.absolute()) for file in files],
        mode=Import.Mode(mode),
        split=split or "",
        labels=split_names(labels or ""),
        accept_new_labels=labels is None,
        format=format,
        encoding=encoding,
    )
    existing = _find_project(slug)
    project = existing or _create_project(slug)
    try:
        with progress_bar() as progress:
            report = run_here(request_import(None, project, wanted, wake=False), progress)
    except BaseException:
        if not existing and not project.imports.exists():
            project.delete()
        raise
    say(report)


@click.command()
@click.argument("slug")
@click.option(
    "--format", type=options.WRITTEN_FORMATS, help="By default, that of -o's name, or conll."
)
@options.output
@options.data_dir
def export(slug: str, format: str | None, output: Path | None) -> None:
    """Export the gold sentences of the project SLUG."""
    start_django()
    from annotator.exchange.exporting import describe_export, export_gold

    project = _find_project(slug)
    if project is None:
        raise TaggerError(f"There is no project {quoted(slug)}. Check the slug and --data-dir.")
    write_result(export_gold(None, project, format or options.format_of(output, "conll")), output)
    say(describe_export(project))


def _find_project(slug: str) -> "Project | None":
    from annotator.projects.models import Project

    return Project.objects.filter(slug=slug).first()


def _create_project(slug: str) -> "Project":
    from annotator.projects.operations import create_project

    return create_project(None, slug, slug=slug)


COMMANDS = (user, token, import_files, export)
