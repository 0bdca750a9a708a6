"""Starting, watching and stopping the other processes of `spanloop serve`."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Event, Thread

_RESTART_AFTER_SECONDS = 1
_STOP_WITHIN_SECONDS = 5

logger = logging.getLogger(__name__)


@contextmanager
def supervised(
    commands: Sequence[Sequence[str]],
    after_stop: Callable[[int], None] = lambda pid: None,
    pass_fds: Sequence[int] = (),
) -> Iterator[None]:
    """Keep a `spanloop` command running for each list of arguments."""
    stopping = Event()

    def keep_running(arguments: Sequence[str]) -> None:
        # -P keeps the working directory off the import path.
        command = [sys.executable, "-P", "-m", "annotator", *arguments]
        while not stopping.is_set():
            # Its own session keeps Ctrl-C away. It stops when the pipe closes, even if we die.
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, start_new_session=True, pass_fds=pass_fds
            )
            while process.poll() is None and not stopping.wait(0.2):
                pass
            try:
                process.communicate(timeout=_STOP_WITHIN_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
            after_stop(process.pid)
            if not stopping.wait(_RESTART_AFTER_SECONDS):
                logger.warning(
                    "`%s` stopped (%s). Restarting.", " ".join(arguments), process.returncode
                )

    threads = [Thread(target=keep_running, args=[command]) for command in commands]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def when_released(stop: Callable[[], object]) -> None:
    """In a supervised process: call this once the supervisor has closed the pipe, or has died."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop()

    Thread(target=watch, daemon=True).start()
