"""A real Spanloop in a folder of its own, driven by its commands. Tests use it too."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

SPANLOOP = Path(sys.executable).with_name("spanloop")


def wait_for(condition, seconds=120, every=None):
    """By default it asks ever less often, since asking takes a core from what is waited for."""
    began = time.monotonic()
    while not (result := condition()):
        if (waited := time.monotonic() - began) > seconds:
            raise TimeoutError(f"Still false after {seconds} s: {condition}")
        time.sleep(every or min(0.25, 0.02 + waited / 25))
    return result


def megabytes(pid, field="VmHWM"):
    """A process's peak memory or, with VmRSS, its present. It reads Linux's /proc."""
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) >> 10


class Installation:
    usual_settings = dict  # the tests on PostgreSQL put in what makes a new database

    def __init__(self, folder, program=SPANLOOP, **environment):
        self.folder, self.program = Path(folder), program
        self.data = Path(environment.get("SPANLOOP_DATA_DIR", self.folder / "data"))
        self.log = self.folder / "log.txt"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("SPANLOOP_")}
        own = {"SPANLOOP_DATA_DIR": str(self.data)} | Installation.usual_settings()
        self.environment = inherited | own | environment
        self.address = self.setup_link = None

    def run(self, *arguments, input="", check=True):
        result = subprocess.run(
            [self.program, *map(str, arguments)],
            input=input,
            capture_output=True,
            text=True,
            cwd=self.folder,
            env=self.environment,
        )
        if check and result.returncode:
            raise RuntimeError(result.stderr)
        return result

    @contextmanager
    def running(self, *arguments):
        """Start a command that keeps running, and end it as Ctrl-C would."""
        with self.log.open("a") as log:
            process = subprocess.Popen(
                [self.program, *map(str, arguments)],
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=self.environment,
            )
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(30)

    @contextmanager
    def serving(self, *arguments, port=0, browser=False):
        earlier = len(self.log.read_text()) if self.log.exists() else 0
        options = arguments if browser else (*arguments, "--no-browser")
        with self.running("serve", "--port", port, *options) as process:

            def links():
                printed = self.log.read_text()[earlier:]
                if process.poll() is not None:
                    raise RuntimeError(printed)
                return re.findall(r"http://127\S+", printed)

            self.address = wait_for(links)[0].rstrip("/")
            httpx.get(self.address, timeout=30)
            self.setup_link = links()[-1]
            yield process

    def client(self, user):
        token = self.run("token", user).stdout.strip()
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=f"{self.address}/api", headers=headers, timeout=130)


def settled(client, slug, seconds=300):
    """The project, once none of its jobs is queued or running."""

    def idle():
        project = client.get(f"/projects/{slug}").raise_for_status().json()
        return not project["busy"] and project

    return wait_for(idle, seconds)
