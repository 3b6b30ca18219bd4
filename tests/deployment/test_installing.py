"""The ways to get Kinesics other than a checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.needs import lack
from tests.site import Site

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_built_from_a_git_url_runs_outside_the_checkout_with_its_front_end(tmp_path):
    if not (ROOT / ".git").exists():
        lack("run the tests in a git clone")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, f"git+{ROOT.as_uri()}")
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"))
    # The dependencies are borrowed. Python does not follow .pth files there, so the checkout is out of reach.
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in run(python, "-c", "import kinesics_web; print(kinesics_web.__file__)", cwd=tmp_path)

    with Site(tmp_path, [tmp_path / "env/bin/kinesics"], KINESICS_RELOAD_STATIC="0") as site:
        for path in ["/", "/static/shell.css", "/static/workspace.js", "/static/shell/icons.svg", "/api/docs/"]:
            assert site.owner.http.get(path).status_code == 200, path
        dataset = site.owner.post(f"/api/projects/{site.new_project()}/datasets/", name="One")["id"]
        files = {"files": ("take.csv", "time,x\n0,1\n0.1,2\n0.2,3\n")}
        site.owner.wait_for_job(site.owner.call("POST", f"/api/datasets/{dataset}/uploads/", files=files)["job"])


def test_the_compose_file_is_valid_has_no_default_secret_and_opens_only_caddy():
    if not shutil.which("docker-compose"):
        lack("put docker-compose on the PATH (micromamba install -c conda-forge docker-compose)")
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    domain = {"PATH": os.environ["PATH"], "KINESICS_DOMAIN": "lab.example"}
    assert subprocess.run(command, cwd=ROOT, env=domain, capture_output=True, check=False).returncode
    services = json.loads(run(*command, cwd=ROOT, env=domain | {"POSTGRES_PASSWORD": "secret"}))["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]
    assert all("healthcheck" in service for service in services.values())


@pytest.fixture
def manage(tmp_path):
    environment = os.environ | {"KINESICS_HOME": str(tmp_path), "DJANGO_SETTINGS_MODULE": "kinesics_web.settings"}
    return lambda *arguments, **more: run(sys.executable, *arguments, env=environment | more)


def test_djangos_deployment_checks_and_the_api_schema_are_clean(manage):
    https = {"KINESICS_PUBLIC_URL": "https://lab.example"}
    assert "no issues" in manage("-m", "django", "check", "--deploy", "--fail-level", "WARNING", **https)


def test_the_web_process_loads_every_page_and_a_models_runtime_without_torch(manage):
    script = "import sys, kinesics_web.asgi, kinesics_web.urls, kinesics_ml.models.model; print('torch' in sys.modules)"
    assert manage("-c", script) == "False\n"
