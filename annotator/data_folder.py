"""The folder that holds an installation's database, models, uploads and secret key."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def open_data_folder() -> Path:
    folder = Path(os.environ.get("SPANLOOP_DATA_DIR") or user_data_path("spanloop", False))
    folder = folder.expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def setup_lock(folder: Path) -> FileLock:
    """Held while creating what is missing, since several processes may start at once."""
    return FileLock(folder / "setup.lock")


def secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    with setup_lock(folder):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
