"""The web server of `spanloop serve`."""

import signal
import socket
import webbrowser
from collections.abc import Callable
from contextlib import nullcontext, suppress
from threading import Thread
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress.server import create_server

from annotator.accounts.operations import setup_code
from annotator.jobs.supervisor import supervised_workers
from tagger.errors import TaggerError
from tagger.formats.limits import MAX_FILE_BYTES

_THREADS = 24
_BEHIND_A_PROXY: dict[str, Any] = {
    "trusted_proxy": "*",
    "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
}
_EVERY_ADDRESS = ("0.0.0.0", "::")


def run_server(
    host: str, port: int, *, browser: bool, workers: bool, say: Callable[[str], None]
) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise TaggerError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from error
    name = "localhost" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS += [name, socket.gethostname()] if host in _EVERY_ADDRESS else [name]
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=MAX_FILE_BYTES + 2**20,
        asyncore_use_poll=True,
        ident="Spanloop",
        **(_BEHIND_A_PROXY if settings.HTTPS else {}),
    )

    address = f"http://{name}:{listener.getsockname()[1]}"
    code = setup_code()
    link = address + (reverse("setup", args=[code]) if code else reverse("projects"))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), supervised_workers() if workers else nullcontext():
        say(f"Spanloop is at {address}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        if code:
            say(f"Create the first admin with this one-time link:\n\n    {link}\n")
        if browser:
            Thread(target=webbrowser.open, args=[link], daemon=True).start()
        server.run()
