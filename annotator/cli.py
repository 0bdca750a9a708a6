"""The `spanloop` command. Each command imports what it needs, so that none pays for another's."""

import os
import sys
from typing import Any

import click

from annotator.commands import exchange, library, models, projects, serving, site
from tagger.errors import TaggerError


class _OneLineFailures(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from error  # less the usage text
        except BrokenPipeError:
            raise  # as from `| head`, which click ends quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error
        except TaggerError as error:
            raise click.ClickException(" ".join(str(error).split())) from error


@click.group(cls=_OneLineFailures, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="spanloop")
def spanloop() -> None:
    """Label named entities while a tagger learns from you. Start with `spanloop serve`."""


for group in (serving, projects, exchange, library, models, site):
    for command in group.COMMANDS:
        spanloop.add_command(command)


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    spanloop(sys.argv[1:], prog_name="spanloop")
