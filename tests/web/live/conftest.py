import re
import subprocess
from types import SimpleNamespace

import pytest

from kinesics_ml.recordings.simulation import simulate_eyewear
from tests.live import upload_model
from tests.ml.models import trained
from tests.site import wait_for


@pytest.fixture(scope="session")
def lab(site):
    """A project on the running site with a live model, and a recording in which that model finds every gesture."""
    project, gestures = site.new_project(), ["smile", "right wink", "frown", "open mouth"]
    model = upload_model(site, project, trained.live_model())
    return SimpleNamespace(
        project=project, model=model, gestures=gestures, recording=simulate_eyewear(gestures, seed=78)[0]
    )


@pytest.fixture(scope="session")
def elsewhere(site, tmp_path_factory):
    """On Redis, a second web process with a disk of its own. The embedded mode has only the one."""
    if not site.environment.get("REDIS_URL"):
        yield site
        return
    folder = tmp_path_factory.mktemp("elsewhere")
    command, log = [*site.command, "web", "--port", "0", "--home", folder / "home"], folder / "web.log"
    with log.open("w") as file, subprocess.Popen(command, env=site.environment, stderr=file) as process:
        try:
            url = wait_for(lambda: re.search(r"running at (http\S+)/ ", log.read_text()))[1]
            yield SimpleNamespace(url=url, socket_url=url.replace("http", "ws"))
        finally:
            process.terminate()
    assert "Traceback" not in log.read_text(), log.read_text()
