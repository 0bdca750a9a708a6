"""The commands that look after an installation."""

from pathlib import Path

import click

from annotator.commands import options
from annotator.commands.terminal import progress_bar, say
from annotator.startup import start_django


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@options.data_dir
def backup(file: Path) -> None:
    """Write the database and the models to FILE. People can go on working."""
    start_django()
    from annotator.site.backups import back_up

    with progress_bar() as progress:
        back_up(file.resolve(), progress)
    say(f"Wrote {file}, of {file.stat().st_size / 1e6:,.1f} MB.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.data_dir
def restore(file: Path) -> None:
    """Fill a new installation, on SQLite or PostgreSQL, from the backup FILE."""
    start_django()
    from annotator.projects.models import Project
    from annotator.site import backups
    from tagger.errors import counted

    with progress_bar() as progress:
        backups.restore(file, progress)
    say(f"Restored {counted(Project.objects.count(), 'project')}.")


@click.command()
@options.data_dir
def doctor() -> None:
    """Say what is misconfigured. It fails if there is a problem, but not for a warning."""
    start_django()
    from annotator.site.doctor import examine

    levels = set()
    for level, text in examine():
        click.echo(f"{level:8}{text}")
        levels.add(level)
    if "problem" in levels:
        raise click.ClickException("There is a problem; see above.")


COMMANDS = (backup, restore, doctor)
