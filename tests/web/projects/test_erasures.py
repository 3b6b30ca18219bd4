import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.db import connection

from kinesics_web.annotation.models import CrowdAnnotator
from kinesics_web.backups.archives import restore_backup, write_backup
from kinesics_web.backups.databases import stored_files
from kinesics_web.datasets.models import Recording
from kinesics_web.projects import erasures
from kinesics_web.studies.erasing import erase
from kinesics_web.studies.models import Participant
from tests.web.furnished import furnish


@pytest.mark.django_db(transaction=True)
def test_whoever_was_erased_stays_erased_when_an_older_backup_is_restored(api, project, run_jobs, tmp_path, snapshots):
    ids = furnish(api, project, run_jobs)
    write_backup(tmp_path / "before.zip")
    files, people = stored_files("default"), Participant.objects.count()
    wearer = Recording.objects.get(pk=ids.recording).participant
    assert api.delete(f"/api/participants/{ids.participant}/").status_code == 204
    assert api.delete(f"/api/campaigns/{ids.campaign}/people/{ids.crowd}/").status_code == 204
    assert api.post(f"/api/datasets/{ids.dataset}/erase/", {"participant": wearer}).status_code == 200
    kept = stored_files("default")
    api.patch(f"/api/projects/{project.pk}/", {"name": "Renamed since"})

    restore_backup(tmp_path / "before.zip", replace=True)
    project.refresh_from_db()
    assert (project.name, Participant.objects.count(), CrowdAnnotator.objects.count()) == (
        "Test project",
        people - 1,
        0,
    )
    assert not Recording.objects.filter(participant=wearer).exists()
    assert {name for name in files if default_storage.exists(name)} == kept < files


@pytest.mark.skipif(connection.vendor != "sqlite", reason="the write-ahead log is SQLite's")
@pytest.mark.django_db(transaction=True)
def test_an_erasure_waits_only_briefly_for_a_backup_and_leaves_no_text_once_that_ends(project, monkeypatch):
    monkeypatch.setattr(erasures, "CHECKPOINT_WAIT_MS", 7)
    project.studies.create(name="Study").participants.create(name="P1", attributes={"remark": "a private remark"})
    database, statements = Path(connection.settings_dict["NAME"]), []

    def is_on_disk():
        # A process of its own reads them, since closing a file would drop this process's locks on it.
        files = database.parent.glob(f"{database.name}*")
        return b"a private remark" in subprocess.run(["cat", *files], capture_output=True, check=True).stdout

    with closing(sqlite3.connect(database)) as backup:
        backup.execute("BEGIN").execute("SELECT * FROM studies_participant").fetchall()
        connection.connection.set_trace_callback(statements.append)
        assert erase(Participant.objects.all()) == 1
        connection.connection.set_trace_callback(None)
        assert statements[-3:] == [
            "PRAGMA busy_timeout=7",
            "PRAGMA wal_checkpoint(TRUNCATE)",
            "PRAGMA busy_timeout=20000",
        ]
        assert is_on_disk()
    erasures.finish_erasures()
    assert not is_on_disk()
