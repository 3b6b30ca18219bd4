import signal
import stat
import subprocess

import httpx
import psutil
import pytest

from tests.site import Site, wait_for


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("serve")) as site:
        yield site


def serve_again(site, *options, **settings):
    command = [*site.command, "serve", *options]
    environment = site.environment | settings
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=False)


def test_a_new_site_is_private(own_site):
    listening = [c.laddr.ip for c in psutil.Process(own_site.process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == ["127.0.0.1"]
    assert stat.S_IMODE(own_site.home.stat().st_mode) == 0o700
    assert len((own_site.home / "secret-key").read_text()) >= 50
    assert httpx.get(own_site.setup_link).status_code == 404
    assert httpx.get(own_site.url).headers["location"] == "/sign-in/?next=/"
    assert "Nothing here" in httpx.get(f"{own_site.url}/no/such/page").text  # not Django's debug page
    assert httpx.get(f"{own_site.url}/sign-in/", headers={"Host": "elsewhere.test"}).status_code == 400


def test_assets_come_compressed_and_are_not_sent_twice(own_site):
    script = httpx.get(f"{own_site.url}/static/survey.js")
    assert (script.headers["content-encoding"], script.headers["x-content-type-options"]) == ("gzip", "nosniff")
    assert "javascript" in script.headers["content-type"]
    assert httpx.get(script.url, headers={"If-None-Match": script.headers["etag"]}).status_code == 304
    assert httpx.get(f"{own_site.url}/static/missing.js").status_code == 404


def test_a_second_serve_on_the_same_home_or_port_says_why_it_stops(own_site, tmp_path):
    same_home = serve_again(own_site, "--home", own_site.home, "--port", "0")
    same_port = serve_again(own_site, "--home", tmp_path, "--port", str(own_site.port))
    assert (same_home.returncode, same_port.returncode) == (1, 1)
    assert same_home.stderr.startswith("kinesics: Kinesics is already running")
    assert same_port.stderr.startswith("kinesics: Cannot listen")


def test_a_public_address_without_its_scheme_is_refused(own_site, tmp_path):
    refused = serve_again(own_site, "--home", tmp_path, "--port", "0", KINESICS_PUBLIC_URL="gestures.example.org")
    assert (refused.returncode, "Traceback" in refused.stderr) == (1, False)
    assert "Write it like https://gestures.example.org" in refused.stderr


def test_dead_processes_are_restarted(own_site):
    killed = {name: own_site.child(name) for name in ("web", "short", "training")}
    for process in killed.values():
        process.kill()
    wait_for(lambda: all(own_site.child(name) not in (None, process) for name, process in killed.items()))
    assert own_site.owner.get("/api/projects/")["count"] == 0


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_no_process_outlives_serve(own_site, how, code):
    children = psutil.Process(own_site.process.pid).children(recursive=True)
    assert len(children) == 3
    assert own_site.stop(how) == code
    wait_for(lambda: not any(child.is_running() and child.status() != "zombie" for child in children), 20)
    assert "/join/" not in own_site.start().log.read_text()
    assert own_site.owner.get("/api/projects/")["count"] == 0
