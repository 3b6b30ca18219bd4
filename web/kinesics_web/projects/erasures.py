"""The record of who was erased."""

import threading
from collections.abc import Iterable
from uuid import UUID

from django.db import connection, transaction

from kinesics_web.projects.models import Erasure

CHECKPOINT_WAIT_MS = 2000  # answers wait as long as we do, and a backup may be reading for minutes
RETRY_WAIT_MS = 100

_cleaning = threading.Lock()
_log_is_clean = threading.Event()  # unset at a start, since the last process may have stopped before it could clean


def record_erasures(uids: Iterable[UUID]) -> None:
    """Call it in the transaction that deletes the data."""
    rows = Erasure.objects.bulk_create([Erasure(uid=uid) for uid in uids], ignore_conflicts=True)
    if rows and connection.vendor == "sqlite":
        transaction.on_commit(lambda: _empty_log(CHECKPOINT_WAIT_MS), robust=True)


def finish_erasures() -> None:
    """Try again where a reader, such as a backup, kept the erased rows in SQLite's files."""
    if connection.vendor == "sqlite" and not _log_is_clean.is_set():
        _empty_log(RETRY_WAIT_MS)


def _empty_log(wait_ms: int) -> None:
    """SQLite overwrites deleted rows in the database, but its write-ahead log still holds them."""
    if connection.in_atomic_block:
        return
    with _cleaning, connection.cursor() as cursor:
        _log_is_clean.clear()
        usual = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        cursor.execute(f"PRAGMA busy_timeout={wait_ms}")
        try:
            is_blocked, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not is_blocked:
                _log_is_clean.set()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
