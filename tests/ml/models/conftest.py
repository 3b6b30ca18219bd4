import pytest

from tests.ml.models.trained import hand_model, live_model


@pytest.fixture(scope="session")
def hand():
    return hand_model()


@pytest.fixture(scope="session")
def live():
    return live_model()
