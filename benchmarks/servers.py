"""Real PostgreSQL and Redis servers, which can be killed and started again. Tests use them too."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3

from benchmarks.installation import wait_for


def find_program(*names):
    folders = [os.environ["PATH"], f"{sys.prefix}/servers/bin"]
    folders += map(str, Path("/usr/lib/postgresql").glob("*/bin"))
    return next(filter(None, (shutil.which(n, path=os.pathsep.join(folders)) for n in names)), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def family_of(pid):
    """A process and all that descend from it. It reads Linux's /proc."""
    children = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += path.read_text().split()
    return [pid, *(member for child in children for member in family_of(int(child)))]


class Server:
    def __init__(self, command, ready, log, url="", **options):
        self.command, self.ready, self.log, self.url = command, ready, Path(log), url
        self._options = options

    def start(self):
        with self.log.open("ab") as log:
            earlier = log.tell()
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self._options)

        def is_ready():
            printed = self.log.read_bytes()[earlier:].decode()
            if self.process.poll() is not None:
                raise RuntimeError(printed)
            return self.ready in printed

        wait_for(is_ready)

    def kill(self):
        """With its children, as a loss of power would."""
        self.process.send_signal(signal.SIGSTOP)
        family = family_of(self.process.pid)
        for pid in family:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.wait()
        wait_for(lambda: not any(map(is_running, family)))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@contextmanager
def postgresql(*settings, parent=None):
    initdb, port = Path(find_program("initdb")).resolve(), free_port()
    with tempfile.TemporaryDirectory(dir=parent) as folder, tempfile.NamedTemporaryFile() as log:
        options = {"cwd": folder, "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        create = [initdb, "-D", folder, "-U", "spanloop", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*create, "--locale=C.UTF-8"], check=True, capture_output=True, **options)
        start = [initdb.with_name("postgres"), "-D", folder, "-k", folder, "-p", str(port)]
        start += ["-h", "127.0.0.1", *(f"--{setting}" for setting in settings)]
        url = f"postgres://spanloop@127.0.0.1:{port}/postgres"
        with Server(start, "ready to accept", log.name, url, **options) as server:
            yield server


@contextmanager
def redis():
    port = free_port()
    start = [find_program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with tempfile.TemporaryDirectory() as folder:
        url = f"redis://127.0.0.1:{port}/0"
        with Server(start, "Ready to accept", Path(folder, "log"), url, cwd=folder) as server:
            yield server


@contextmanager
def s3(bucket):
    """SeaweedFS. It yields the settings that reach it."""
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    keys = {"AWS_ACCESS_KEY_ID": "spanloop", "AWS_SECRET_ACCESS_KEY": "a throwaway key"}
    url = f"http://127.0.0.1:{ports['s3.port']}"
    with tempfile.TemporaryDirectory() as folder:
        start = [find_program("weed"), "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1"]
        start += ["-s3.port.iceberg=0", "-master.telemetry=false", "-volume.preStopSeconds=0"]
        start += [f"-{name}={port}" for name, port in ports.items()]
        server = Server(start, "Start Seaweed S3 API", Path(folder, "log"), cwd=folder, env=keys)
        server.start()
        try:
            access = {name.lower(): key for name, key in keys.items()}
            boto3.client("s3", endpoint_url=url, **access).create_bucket(Bucket=bucket)
            yield keys | {"AWS_ENDPOINT_URL": url}
        finally:
            server.kill()
