"""Moving rows between the site's database and SQLite files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor

from kinesics_ml.errors import InputError
from kinesics_web.shell.batches import in_batches

SNAPSHOT = "snapshot"
VALUES_PER_INSERT = 20_000  # SQLite allows 32,766


def our_models() -> list[type[models.Model]]:
    """Django's own tables hold only sessions, and what `migrate` makes."""
    return [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_config.name.startswith("kinesics_web.")
    ]


def needs_migrating(alias: str = "default") -> bool:
    executor = MigrationExecutor(connections[alias])
    loader = executor.loader
    if any(app in loader.migrated_apps for app, _ in set(loader.applied_migrations) - set(loader.disk_migrations)):
        raise InputError("This data was written by a newer Kinesics. Upgrade to open it.")
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def migrate(alias: str = "default") -> None:
    if needs_migrating(alias):
        call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def open_snapshot(path: Path) -> Iterator[None]:
    """Make a SQLite file the database SNAPSHOT, migrated to today's tables."""
    sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": {}}
    connections.settings[SNAPSHOT] = connections.settings["default"] | sqlite
    try:
        migrate(SNAPSHOT)
        yield
    finally:
        connections[SNAPSHOT].close()
        del connections[SNAPSHOT], connections.settings[SNAPSHOT]


def take_snapshot(path: Path) -> None:
    """Write the site's database, as it is at one moment, to a SQLite file. Writers are not held up."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")
        return
    if needs_migrating():
        raise InputError("This database is from an older Kinesics. Back it up with that version, or with pg_dump.")
    with open_snapshot(path), transaction.atomic():
        connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        copy_rows("default", SNAPSHOT)


def copy_rows(source: str, target: str) -> None:
    """Replace all of the target's rows, in one transaction. The ORM's inserts would reset the creation times."""
    database = connections[target]
    quote = database.ops.quote_name
    with transaction.atomic(target), database.cursor() as cursor:
        cursor.execute("DELETE FROM django_session")
        for model in our_models():
            cursor.execute(f"DELETE FROM {quote(model._meta.db_table)}")
        for model in our_models():
            fields: list[Any] = [field for field in model._meta.concrete_fields if not field.generated]
            insert = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(quote(f.column) for f in fields)}) VALUES "
            rows = model._base_manager.using(source).values_list(*(field.attname for field in fields)).iterator()
            for batch in in_batches(rows, VALUES_PER_INSERT // len(fields)):
                values = [f.get_db_prep_save(v, database) for row in batch for f, v in zip(fields, row, strict=True)]
                cursor.execute(insert + ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(batch)), values)
        for statement in database.ops.sequence_reset_sql(no_style(), our_models()):
            cursor.execute(statement)


def stored_files(alias: str) -> set[str]:
    """The names of all files that a database refers to."""
    return {
        name
        for model in our_models()
        for field in model._meta.concrete_fields
        if isinstance(field, models.FileField)
        for name in model._base_manager.using(alias).values_list(field.attname, flat=True)
        if name
    }
