import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.needs import lack
from tests.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    folder = os.environ.get("KINESICS_DATA")
    if not folder or not Path(folder).is_dir():
        lack("set KINESICS_DATA to a folder with the public data sets (see docs/development.md)")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One running site with its workers, shared by the tests: make a project of your own in it."""
    with Site(tmp_path_factory.mktemp("site")) as running:
        yield running
    assert "Traceback" not in running.log.read_text(), running.log.read_text()
