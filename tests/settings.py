"""The product's settings, on a data folder that is thrown away.

With DATABASE=postgresql in the environment, the database is on a server of its own.
"""

import atexit
import os
import shutil
import tempfile

from benchmarks.servers import postgresql

for name in [name for name in os.environ if name.startswith("SPANLOOP_")]:
    if name != "SPANLOOP_CORPORA":
        del os.environ[name]
os.environ["SPANLOOP_DATA_DIR"] = tempfile.mkdtemp(prefix="spanloop-tests-")
atexit.register(shutil.rmtree, os.environ["SPANLOOP_DATA_DIR"], ignore_errors=True)
if os.environ.get("DATABASE") == "postgresql":
    _server = postgresql("fsync=off")
    os.environ["SPANLOOP_DATABASE_URL"] = _server.__enter__().url
    os.environ["SPANLOOP_URL"] = "http://localhost"
    atexit.register(_server.__exit__, None, None, None)

from annotator.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "SPANLOOP_DATABASE_URL" not in os.environ:
    # pytest-django knows only Django's own SQLite backend by name.
    DATABASES["default"]["TEST"] = {"NAME": f"{DATA_DIR}/test.sqlite3"}  # noqa: F405
