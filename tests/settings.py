"""The product's settings, on a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("SPANLOOP_")]:
    if name != "SPANLOOP_CORPORA":
        del os.environ[name]
os.environ["SPANLOOP_DATA_DIR"] = tempfile.mkdtemp(prefix="spanloop-tests-")
atexit.register(shutil.rmtree, os.environ["SPANLOOP_DATA_DIR"], ignore_errors=True)

from annotator.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
