"""The record of who was erased."""

from collections.abc import Iterable
from uuid import UUID

from django.db import connection, transaction

from kinesics_web.projects.models import Erasure


def record_erasures(uids: Iterable[UUID]) -> None:
    """Call it in the transaction that deletes the data."""
    rows = Erasure.objects.bulk_create([Erasure(uid=uid) for uid in uids], ignore_conflicts=True)
    if rows and connection.vendor == "sqlite":
        transaction.on_commit(_empty_log, robust=True)


def _empty_log() -> None:
    """SQLite overwrites deleted rows in the database, but its write-ahead log still holds them."""
    if not connection.in_atomic_block:
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
