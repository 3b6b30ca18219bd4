import numpy as np
import pytest

from kinesics_ml.recordings.layouts import Layout
from kinesics_ml.recordings.recording import Recording
from kinesics_web.annotation.labels import ensure_labels
from kinesics_web.datasets.models import Dataset
from tests.web.stored import store_recording


@pytest.fixture
def dataset(project):
    return Dataset.objects.create(project=project, name="Hands")


@pytest.fixture
def labels(dataset):
    return ensure_labels(dataset, ["pinch", "wave"])


@pytest.fixture
def add_recording(dataset):
    """A minute at 100 Hz."""

    def add(name=None):
        times = np.arange(6000) / 100
        samples = Recording(times, np.sin(times, dtype=np.float32)[:, None], ("x",), Layout("signals"), 100)
        return store_recording(dataset, name or f"take-{dataset.recordings.count()}", samples)

    return add


@pytest.fixture
def recording(add_recording):
    return add_recording()
