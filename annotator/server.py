"""The web server of `spanloop serve`."""

import ctypes
import os
import platform
import signal
import socket
import webbrowser
from collections.abc import Callable
from contextlib import nullcontext, suppress
from threading import Thread
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import reverse
from waitress.server import create_server

from annotator.accounts.operations import setup_code
from annotator.jobs.embedded_workers import supervised_workers
from annotator.supervisor import supervised, when_released
from tagger.errors import TaggerError
from tagger.formats.limits import MAX_FILE_BYTES

_THREADS = 8
_M_ARENA_MAX = -8
_CONNECTIONS = 900  # each browser keeps a few open, and a process may have 1,024 files
_BEHIND_A_PROXY: dict[str, Any] = {
    "trusted_proxy": "*",
    "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
}
_EVERY_ADDRESS = ("0.0.0.0", "::")


def run_server(
    host: str,
    port: int,
    processes: int,
    *,
    browser: bool,
    workers: bool,
    say: Callable[[str], None],
) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise TaggerError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from error
    run = _server_on(listener, host)
    address = f"http://{_name_of(host)}:{listener.getsockname()[1]}"
    code = setup_code()
    link = address + (reverse("setup", args=[code]) if code else reverse("projects"))
    others = [["serve", "--host", host, "--socket", str(listener.fileno())]] * (processes - 1)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        supervised_workers() if workers else nullcontext(),
        supervised(others, pass_fds=[listener.fileno()]),
    ):
        say(f"Spanloop is at {address}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        if code:
            say(f"Create the first admin with this one-time link:\n\n    {link}\n")
        if browser:
            Thread(target=webbrowser.open, args=[link], daemon=True).start()
        run()


def join_server(host: str, descriptor: int) -> None:
    """As a further process on the first one's socket."""
    when_released(lambda: os._exit(0))
    _server_on(socket.socket(fileno=descriptor), host)()


def _name_of(host: str) -> str:
    return "localhost" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host


def _server_on(listener: socket.socket, host: str) -> Callable[[], None]:
    if platform.libc_ver()[0] == "glibc":
        # A heap for each thread costs tens of megabytes, and only one of them runs at a time.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    if connection.vendor == "sqlite":
        # Each thread's cache of pages is emptied whenever another writes, so it can be small.
        connection.settings_dict["OPTIONS"]["init_command"] += "; PRAGMA cache_size=-400"
    settings.ALLOWED_HOSTS += [socket.gethostname() if host in _EVERY_ADDRESS else _name_of(host)]
    return create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        max_request_body_size=MAX_FILE_BYTES + 2**20,
        asyncore_use_poll=True,
        ident="Spanloop",
        **(_BEHIND_A_PROXY if settings.HTTPS else {}),
    ).run
