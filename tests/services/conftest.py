"""Real PostgreSQL and Redis servers, started for the tests."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.installation import wait_for
from tests.support import free_port, program


@contextmanager
def server(command, ready, **options):
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            wait_for(lambda: ready in Path(log.name).read_text(), 30)
            yield process
        finally:
            process.send_signal(2)
            process.wait(30)


@pytest.fixture
def postgres_url():
    initdb, port = Path(program("initdb")).resolve(), free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        create = [initdb, "-D", folder, "-U", "spanloop", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **options)
        start = [initdb.with_name("postgres"), "-D", folder, "-k", folder, "-p", str(port)]
        with server([*start, "-h", "127.0.0.1"], "ready to accept", **options):
            yield f"postgres://spanloop@127.0.0.1:{port}/postgres"


@pytest.fixture
def redis(tmp_path):
    port = free_port()
    command = [program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with server(command, "Ready to accept", cwd=tmp_path) as process:
        process.url = f"redis://127.0.0.1:{port}/0"
        yield process
