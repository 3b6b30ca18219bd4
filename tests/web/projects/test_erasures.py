import pytest
from django.core.files.storage import default_storage

from kinesics_web.annotation.models import CrowdAnnotator
from kinesics_web.backups.archives import restore_backup, write_backup
from kinesics_web.backups.databases import stored_files
from kinesics_web.datasets.models import Recording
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
