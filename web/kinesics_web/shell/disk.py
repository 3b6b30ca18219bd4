"""Files in the home folder."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class Disk(FileSystemStorage):
    def _save(self, name: str, content: File) -> str:
        """A file is on the disk before the row that names it is committed, and a failed write leaves nothing."""
        try:
            name = super()._save(name, content)  # type: ignore[misc]
        except OSError:
            with suppress(OSError):
                self.delete(name)
            raise
        path = Path(self.path(name))
        for written in (path, path.parent):
            descriptor = os.open(written, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name


def is_disk_full(error: Exception) -> bool:
    """Files, SQLite and PostgreSQL each say it their own way."""
    wordings = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "database or disk is full")
    return any(wording in str(error) for wording in wordings)
