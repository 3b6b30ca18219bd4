import pytest

from kinesics_web.annotation.labels import ensure_labels
from kinesics_web.datasets.models import Dataset, Recording


@pytest.fixture
def dataset(project):
    return Dataset.objects.create(project=project, name="Hands")


@pytest.fixture
def labels(dataset):
    return ensure_labels(dataset, ["pinch", "wave"])


@pytest.fixture
def add_recording(dataset):
    """A minute at 100 Hz, without samples."""

    def add(name=None):
        return Recording.objects.create(
            dataset=dataset,
            name=name or f"take-{dataset.recordings.count()}",
            channels=["x"],
            layout={"name": "signals", "bodies": []},
            rate=100,
            frames=6000,
            duration_us=60_000_000,
        )

    return add


@pytest.fixture
def recording(add_recording):
    return add_recording()
