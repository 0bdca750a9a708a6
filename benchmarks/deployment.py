"""Either set-up as processes that can be killed, and that restart as under a service manager."""

import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
from redis import Redis

from benchmarks import servers
from benchmarks.installation import Installation, wait_for


class Deployment:
    def __init__(self, site, parts, disk):
        self.site, self.parts, self.disk = site, parts, disk
        self.is_team = "PostgreSQL" in parts

    def rows(self, query, file="spanloop.sqlite3"):
        if self.is_team:
            connection = psycopg.connect(self.parts["PostgreSQL"].url, autocommit=True)
        else:
            connection = sqlite3.connect(self.site.data / file, timeout=30, isolation_level=None)
        with closing(connection):
            return connection.execute(query).fetchall()

    def victims(self):
        return [*self.parts] if self.is_team else ["web", "model worker", "file worker"]

    def kill(self, name):
        if self.is_team:
            self.parts[name].kill()
        elif name == "web":  # its workers are left to notice
            self.parts[name].process.kill()
            self.parts[name].process.wait()
        else:
            os.kill(wait_for(lambda: self._embedded_worker(name)), signal.SIGKILL)

    def _embedded_worker(self, name):
        for pid in servers.family_of(self.parts["web"].process.pid):
            with suppress(OSError):
                words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
                if "worker" in words and ("files" in words) == (name == "file worker"):
                    return pid
        return None

    def restart_stopped(self):
        """True if all are running again."""
        for part in self.parts.values():
            if part.process.poll() is not None:
                with suppress(RuntimeError):  # the next call tries again
                    part.start()
        return all(part.process.poll() is None for part in self.parts.values())

    def empty_broker(self):
        if self.is_team:
            Redis.from_url(self.parts["Redis"].url).flushall()
        else:
            self.rows("DELETE FROM kombu_message", "broker.sqlite3")

    @contextmanager
    def disk_full(self):
        def shrink():
            return _mount("-o", f"remount,size={shutil.disk_usage(self.disk).used}", self.disk)

        wait_for(shrink)
        try:
            yield
        finally:
            _mount("-o", "remount,size=4g", self.disk)


def _mount(*arguments):
    return subprocess.run(["mount", *arguments], capture_output=True).returncode == 0


@contextmanager
def deployment(team):
    """Where it may mount one, which takes root, its data is on a disk that can be made full."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        folder.chmod(0o711)
        (disk := folder / "disk").mkdir()
        if is_mounted := _mount("-t", "tmpfs", "-o", "size=4g", "tmpfs", disk):
            stack.callback(subprocess.run, ["umount", "--lazy", disk])
        parts, settings = {}, {"SPANLOOP_DATABASE_URL": ""}
        if team:
            parts["PostgreSQL"] = stack.enter_context(servers.postgresql(parent=disk))
            parts["Redis"] = stack.enter_context(servers.redis())
            settings["SPANLOOP_DATABASE_URL"] = parts["PostgreSQL"].url
            settings["SPANLOOP_BROKER_URL"] = parts["Redis"].url
        site = Installation(folder, SPANLOOP_DATA_DIR=str(disk / "data"), **settings)
        site.address = f"http://127.0.0.1:{(port := servers.free_port())}"
        commands = {"web": ["serve", "--no-browser", "--port", str(port)]}
        if team:
            commands["web"].append("--no-workers")
            commands["model worker"] = ["worker", "--queues", "loop,tag,long"]
            commands["file worker"] = ["worker", "--queues", "files"]
        for name, command in commands.items():
            log = folder / f"{name}.log"
            server = servers.Server([site.program, *command], "Ctrl-C", log, env=site.environment)
            parts[name] = stack.enter_context(server)
        yield Deployment(site, parts, disk if is_mounted else None)
