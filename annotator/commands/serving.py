"""The commands that keep running: the web server and the worker."""

import os

import click

from annotator.commands import options
from annotator.commands.terminal import say
from annotator.jobs import QUEUES
from annotator.startup import start_django


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--no-browser", is_flag=True, help="Do not open the browser.")
@click.option("--no-workers", is_flag=True, help="Leave jobs to `spanloop worker` processes.")
@click.option(
    "--processes",
    type=click.IntRange(1, 64 if os.name == "posix" else 1),
    default=1,
    show_default=True,
    envvar="SPANLOOP_WEB_PROCESSES",
    help="How many web processes share the port. Each can use one core.",
)
@click.option("--socket", type=int, hidden=True)
@options.data_dir
def serve(
    host: str, port: int, no_browser: bool, no_workers: bool, processes: int, socket: int | None
) -> None:
    """Start the web server and its workers. Ctrl-C stops all of it."""
    start_django()
    from annotator.server import join_server, run_server

    if socket is None:
        run_server(host, port, processes, browser=not no_browser, workers=not no_workers, say=say)
    else:
        join_server(host, socket)


@click.command()
@click.option("--queues", default=",".join(QUEUES), show_default=True)
@click.option("--supervised", is_flag=True, hidden=True)
@options.data_dir
def worker(queues: str, supervised: bool) -> None:
    """Run background jobs until interrupted."""
    chosen = [queue.strip() for queue in queues.split(",")]
    if not set(chosen) <= set(QUEUES):
        raise click.BadParameter(f"choose from {', '.join(QUEUES)}.", param_hint="--queues")
    start_django()
    from annotator.jobs.worker import run_worker

    if not supervised:
        say(f"Working on {', '.join(chosen)}. Ctrl-C stops.")
    run_worker(chosen, supervised=supervised)


COMMANDS = (serve, worker)
