"""The home folder: the database, files and secret key of one installation."""

import os
import secrets
from pathlib import Path

from filelock import FileLock


def prepare_home() -> Path:
    """Create the folder that KINESICS_HOME names, closed to the machine's other users."""
    home = Path(os.environ.get("KINESICS_HOME") or "~/.kinesics").expanduser().resolve()
    home.mkdir(parents=True, exist_ok=True)
    home.chmod(0o700)
    for name in ("files", "broker", "scratch"):
        (home / name).mkdir(exist_ok=True)
    return home


def read_secret_key(home: Path) -> str:
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):  # the site and its workers start at the same moment
        if not path.exists() or not path.stat().st_size:
            path.touch(0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
