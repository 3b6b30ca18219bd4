"""Files in the home folder."""

import errno
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage

SYNCS_AT_ONCE = 8  # a disk commits those that wait together in one go


def _sync(path: Path) -> None:
    for written in (path, path.parent):
        descriptor = os.open(written, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


_syncer: ContextVar[Callable[[Path], None]] = ContextVar("syncer", default=_sync)


class Disk(FileSystemStorage):
    def _save(self, name: str, content: File) -> str:
        """A file is on the disk before the row that names it is committed, and a failed write leaves nothing."""
        try:
            name = super()._save(name, content)  # type: ignore[misc]
        except OSError:
            with suppress(OSError):
                self.delete(name)
            raise
        _syncer.get()(Path(self.path(name)))
        return name


@contextmanager
def syncing_meanwhile() -> Iterator[None]:
    """For storing many files: none waits for the disk, and all are on it when the block ends. Commit rows after it."""
    pending: list[Future[None]] = []
    with ThreadPoolExecutor(SYNCS_AT_ONCE, "sync") as threads:
        token = _syncer.set(lambda path: pending.append(threads.submit(_sync, path)))
        try:
            yield
        finally:
            _syncer.reset(token)
    for sync in pending:
        sync.result()


def is_disk_full(error: Exception) -> bool:
    """Files, SQLite and PostgreSQL each say it their own way."""
    wordings = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "database or disk is full")
    return any(wording in str(error) for wording in wordings)
