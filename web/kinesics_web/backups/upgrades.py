"""Migrating the database at a start, with a copy to go back to."""

import time

from django.conf import settings
from django.db import connection
from django.utils import timezone

from kinesics_web.backups import databases

COPY_DAYS = 7  # a copy may hold participants who have since been erased, so it must not stay


def upgrade_database() -> None:
    if connection.vendor == "postgresql":  # several web processes may start at once; closing releases the lock
        connection.cursor().execute("SELECT pg_advisory_lock(hashtext('kinesics migrations'))")
        databases.migrate()
        connection.close()
    elif databases.needs_migrating():
        if connection.introspection.table_names():
            databases.take_snapshot(settings.HOME / f"before-migration-{timezone.now():%Y%m%d-%H%M%S}.sqlite3")
        databases.migrate()


def delete_old_copies() -> None:
    for copy in settings.HOME.glob("before-migration-*.sqlite3"):
        if copy.stat().st_mtime < time.time() - COPY_DAYS * 24 * 3600:
            copy.unlink()
