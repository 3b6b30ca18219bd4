import zipfile
from dataclasses import replace

import pytest

from kinesics_ml.labels.formats.choosing import FORMATS
from kinesics_ml.recordings.folders import read_dataset
from kinesics_ml.recordings.simulation import hand_dataset
from kinesics_web.datasets.loading import load_dataset
from kinesics_web.datasets.models import Export
from kinesics_web.datasets.storing import store_dataset


@pytest.fixture
def export(api, hands, run_jobs):
    def make(contents):
        assert api.post(f"/api/datasets/{hands.pk}/exports/", {"contents": contents}).status_code == 202
        (job,) = run_jobs()
        return Export.objects.get(pk=job.details["export"])

    return make


def test_the_exported_folder_is_the_data_set_that_went_in(export, tmp_path):
    (tmp_path / "hands.zip").write_bytes(export("folder").file.read())
    source, copy = hand_dataset(people=4, recordings=2, gestures=3), read_dataset(tmp_path / "hands.zip")
    assert [replace(entry, load=None) for entry in copy.entries] == [
        replace(entry, load=None) for entry in source.entries
    ]
    assert (copy.entries[0].load().values == source.entries[0].load().values).all()


@pytest.mark.parametrize("format", FORMATS)
def test_exported_labels_import_onto_the_same_recordings_unchanged(export, upload, hands, project, format):
    source = load_dataset(hands)
    bare = store_dataset(project, replace(source, entries=[replace(entry, events=()) for entry in source.entries]))
    upload({"labels.zip": export(format).file.read()}, into=bare)
    for entry, copy in zip(source.entries, load_dataset(bare).entries, strict=True):
        assert [(e.label, e.start_us, e.end_us) for e in copy.events] == [
            (e.label, e.start_us, e.end_us) for e in entry.events
        ]
    assert not bare.uploads.filter(files__state__in=["failed", "question"]).exists()


def test_an_export_is_its_maker_s_alone_and_replaces_their_last(export, api, member):
    first, second = export("csv"), export("csv")
    assert [api.get(made.get_absolute_url()).status_code for made in (first, second)] == [404, 200]
    assert member("owner").get(second.get_absolute_url()).status_code == 404


def test_labels_stay_withheld_from_someone_who_is_annotating_blind(export, upload, api, hands, owner):
    recording = hands.recordings.first()
    original = upload({"notes.txt": "0\t1\tnod\n"}, into=hands)["notes.txt"]
    recording.sheets.create(purpose="blind", annotator=owner)
    assert api.get(f"/api/recordings/{recording.pk}/export/?format=elan").status_code == 403
    assert api.get(f"/api/uploaded-files/{original.pk}/original/").status_code == 403
    assert recording.name.encode() not in zipfile.ZipFile(export("folder").file).read("labels.csv")
    for label in hands.labels.all():
        listed = api.get(f"/api/datasets/{hands.pk}/recordings/?label={label.pk}").json()["results"]
        assert recording.pk not in [row["id"] for row in listed]
