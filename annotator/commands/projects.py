"""The commands about people. They work whether or not a server runs."""

import sys
from typing import TYPE_CHECKING

import click

from annotator.commands import options
from annotator.commands.terminal import say
from annotator.startup import start_django
from tagger.errors import TaggerError, counted

if TYPE_CHECKING:
    from annotator.projects.models import Project


@click.group()
def user() -> None:
    """Manage the people who can sign in."""


@user.command("add")
@click.argument("name")
@click.option("--admin", is_flag=True, help="May do everything in every project.")
@click.option("--project", "slugs", multiple=True, metavar="SLUG", help="Member of this project.")
@click.option(
    "--role", type=click.Choice(["annotator", "reviewer", "manager"]), default="annotator"
)
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@options.data_dir
def add_user(
    name: str, admin: bool, slugs: tuple[str, ...], role: str, password_stdin: bool
) -> None:
    """Add a person. Without a terminal or --password-stdin, they can use only API tokens."""
    start_django()
    from django.db import transaction

    from annotator.accounts import operations
    from annotator.projects.members import add_member
    from annotator.projects.models import Role

    password = None
    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    elif sys.stdin.isatty():
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    with transaction.atomic():
        person = operations.add_user(None, name, password, admin=admin)
        for slug in slugs:
            project = find_project(slug)
            if project is None:
                project = new_project(slug)
                say(f"Created the project {slug}, which has no sentences yet.")
            add_member(None, project, person, Role[role.upper()])
    say(f"Added {name}{'' if password else ', with no password: they can use only API tokens'}.")


@click.command()
@click.argument("name")
@click.option("--revoke", is_flag=True, help="Revoke all of their tokens, and print none.")
@options.data_dir
def token(name: str, revoke: bool) -> None:
    """Print a new API token for the user NAME."""
    start_django()
    from annotator.accounts.operations import issue_token, revoke_tokens, user_named

    if revoke:
        say(f"Revoked {counted(revoke_tokens(user_named(name)), 'token')}.")
    else:
        click.echo(issue_token(user_named(name), "spanloop token"))


def find_project(slug: str) -> "Project | None":
    from annotator.projects.models import Project

    project = Project.objects.filter(slug=slug).first()
    if project and project.deleted_at:
        raise TaggerError(f"{slug} has been deleted. An admin can bring it back, under Projects.")
    return project


def new_project(slug: str, task: str = "entities") -> "Project":
    from annotator.projects.operations import create_project

    return create_project(None, slug, slug=slug, task=task)


COMMANDS = (user, token)
