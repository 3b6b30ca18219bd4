"""The record of who was erased."""

from collections.abc import Iterable
from uuid import UUID

from django.db import connection, transaction

from kinesics_web.projects.models import Erasure

CHECKPOINT_WAIT_MS = 2000  # answers wait as long as we do, and a backup may be reading for minutes


def record_erasures(uids: Iterable[UUID]) -> None:
    """Call it in the transaction that deletes the data."""
    rows = Erasure.objects.bulk_create([Erasure(uid=uid) for uid in uids], ignore_conflicts=True)
    if rows and connection.vendor == "sqlite":
        transaction.on_commit(_empty_log, robust=True)


def _empty_log() -> None:
    """SQLite overwrites deleted rows in the database, but its write-ahead log still holds them."""
    if connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        usual = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        cursor.execute(f"PRAGMA busy_timeout={CHECKPOINT_WAIT_MS}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
