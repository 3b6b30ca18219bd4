"""The site's settings on a throwaway home folder, for tests and type checks."""

import atexit
import os
import shutil
import tempfile

os.environ["KINESICS_HOME"] = tempfile.mkdtemp(prefix="kinesics-")
atexit.register(shutil.rmtree, os.environ["KINESICS_HOME"], ignore_errors=True)

from kinesics_web.settings import *  # noqa: F403
from kinesics_web.settings import DATABASES, HOME

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}  # a file, so that threads lock it as in real use
