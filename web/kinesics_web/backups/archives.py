"""A backup: one zip of a manifest, the database as a SQLite file, and every file that the database refers to."""

import json
import shutil
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone

from kinesics_ml.errors import InputError
from kinesics_web.accounts.models import User
from kinesics_web.backups import databases
from kinesics_web.backups.databases import SNAPSHOT
from kinesics_web.backups.erasures import apply_erasures, known_erasures

FORMAT = 1
MANIFEST, DATABASE, FILES = "manifest.json", "database.sqlite3", "files/"
TRIES = 5


@dataclass(frozen=True)
class Contents:
    files: int
    missing: list[str]  # files that the database names, but that had been lost from the storage

    def __str__(self) -> str:
        lost = f" These files were missing from the site's storage: {', '.join(self.missing)}" if self.missing else ""
        return f"the database and {self.files:,} files.{lost}"


def write_backup(path: Path) -> Contents:
    if path.exists():
        raise InputError(f"{path} exists already. Choose another name, so that no backup is overwritten.")
    if User._meta.db_table not in connection.introspection.table_names():
        raise InputError(f"There is no site to back up in {settings.HOME}. Name its folder with --home.")
    unfinished = path.with_name(f"{path.name}.partial")
    try:
        for _ in range(TRIES):
            contents = _write(unfinished)
            # A missing file that the live database has also forgotten was deleted after our snapshot.
            if not contents.missing or set(contents.missing) <= databases.stored_files("default"):
                unfinished.rename(path)
                return contents
        raise InputError("Files kept being deleted while the backup was made. Try again in a moment.")
    finally:
        unfinished.unlink(missing_ok=True)


def _write(path: Path) -> Contents:
    with tempfile.TemporaryDirectory(dir=settings.HOME / "scratch") as folder, zipfile.ZipFile(path, "w") as archive:
        snapshot = Path(folder) / DATABASE
        databases.take_snapshot(snapshot)
        with databases.open_snapshot(snapshot):
            names, missing = databases.stored_files(SNAPSHOT), []
        archive.write(snapshot, DATABASE, zipfile.ZIP_DEFLATED, 1)
        for name in sorted(names):
            try:
                with default_storage.open(name) as file, archive.open(FILES + name, "w", force_zip64=True) as copy:
                    shutil.copyfileobj(file, copy, 8 << 20)
            except FileNotFoundError:
                missing.append(name)
        manifest = {
            "format": FORMAT,
            "kinesics": version("kinesics"),
            "made_at": timezone.now().isoformat(),
            "secret_key": settings.SECRET_KEY,  # participants' cookies are signed with it
            "missing": missing,
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
    return Contents(len(names) - len(missing), missing)


def restore_backup(path: Path, *, replace: bool = False) -> Contents:
    """Until the one transaction that swaps the rows commits, the site that was there is untouched."""
    databases.migrate()
    if User.objects.exists() and not replace:
        raise InputError("There is a site here already. Restore into a new --home, or give --replace to overwrite it.")
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory(dir=settings.HOME / "scratch") as folder:
            return _restore(archive, Path(folder))
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is not a whole Kinesics backup: {error}.") from error


def _restore(archive: zipfile.ZipFile, folder: Path) -> Contents:
    if not {MANIFEST, DATABASE} <= set(archive.namelist()):
        raise zipfile.BadZipFile("it has no manifest and database")
    if damaged := archive.testzip():
        raise zipfile.BadZipFile(f"{damaged} is damaged")
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise InputError(f"This backup was made by Kinesics {manifest['kinesics']}. Upgrade to open it.")
    with databases.open_snapshot(Path(archive.extract(DATABASE, folder))):
        names = databases.stored_files(SNAPSHOT) - set(manifest["missing"])
        for name in names:
            member = archive.getinfo(FILES + name)
            # A name is never used for other bytes, so a file of the right size is this one.
            if not (default_storage.exists(name) and default_storage.size(name) == member.file_size):
                default_storage.delete(name)
                with archive.open(member) as file:
                    default_storage.save(name, File(file))
        replaced, erasures = databases.stored_files("default") - names, known_erasures()
        with transaction.atomic():
            databases.copy_rows(SNAPSHOT, "default")
            apply_erasures(erasures)
    (settings.HOME / "secret-key").write_text(manifest["secret_key"])
    for name in replaced:
        default_storage.delete(name)
    return Contents(len(names), manifest["missing"])
