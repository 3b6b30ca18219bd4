import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kinesics_ml.recordings.simulation import hand_dataset
from kinesics_web.datasets.models import Upload
from kinesics_web.datasets.storing import store_dataset


@pytest.fixture
def dataset(project):
    return project.datasets.create(name="Gestures")


@pytest.fixture
def upload(api, dataset, run_jobs):
    """upload({path: text or bytes}) hands the files in through the API, runs the job, and gives its files by path."""

    def send(files, into=dataset, **options):
        sent = [SimpleUploadedFile("f", text.encode() if isinstance(text, str) else text) for text in files.values()]
        body = {"files": sent, "paths": list(files), **options}
        response = api.post(f"/api/datasets/{into.pk}/uploads/", body, format="multipart")
        assert response.status_code == 201, response.content
        assert [(job.state, job.error) for job in run_jobs()] == [("done", "")]
        return {file.path: file for file in Upload.objects.get(pk=response.json()["id"]).files.all()}

    return send


@pytest.fixture
def hands(project, owner):
    """Four people with two streams each, of three gestures: 3 train, 3 unlabelled and 2 test."""
    return store_dataset(project, hand_dataset(people=4, recordings=2, gestures=3), owner)
