import shutil

import pytest

from tests.cluster import HOW_TO_GET_THEM, Servers, has_servers
from tests.needs import lack


@pytest.fixture(scope="package")
def servers():
    if not has_servers():
        lack(HOW_TO_GET_THEM)
    with Servers() as running:
        yield running


@pytest.fixture(scope="package")
def bucket(tmp_path_factory):
    from tests.deployment.spread import s3_server

    if not shutil.which("weed"):
        lack("put SeaweedFS's `weed` on the PATH (micromamba install -c conda-forge seaweedfs)")
    with s3_server(tmp_path_factory.mktemp("s3")) as environment:
        yield environment
