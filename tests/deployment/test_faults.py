"""Each fault strikes under load. Afterwards, all that was acknowledged is stored exactly once."""

import signal
import socket
import subprocess
import time
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from kinesics_ml.recordings.folders import write_dataset
from kinesics_ml.recordings.simulation import eyewear_dataset, simulate_eyewear
from tests.deployment.load import Load, recording_file
from tests.deployment.spread import Spread
from tests.live import Peer, Sensor, add_device, upload_model, zip_folder
from tests.ml.models.trained import live_model
from tests.needs import lack
from tests.site import Site, wait_for

QUICK_RECOVERY = {"KINESICS_JOB_SILENCE": "5"}
SEND_AGAIN = """
import django; django.setup()
from kinesics_web.jobs.models import Job
from kinesics_web.jobs.queue import celery_app
for job in Job.objects.all():
    celery_app().send_task(job.task, args=[job.pk], queue=job.queue)
"""


class Embedded(Site):
    def kill(self, *names):
        for name in names:
            self.child(name).kill()


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    with Embedded(tmp_path_factory.mktemp("embedded"), **QUICK_RECOVERY) as site:
        yield site


@pytest.fixture(scope="module")
def spread(tmp_path_factory, servers, bucket):
    with Spread(tmp_path_factory.mktemp("spread"), **QUICK_RECOVERY, **servers.environment, **bucket) as site:
        yield site


@pytest.fixture(params=["embedded", "spread"])
def any_site(request):
    return request.getfixturevalue(request.param)


def under_load(site, *faults):
    with Load(site) as load:
        for fault in faults:
            fault()
            load.wait_for_more()
    load.assert_nothing_lost_or_doubled()
    return load


def test_killing_the_web_process_a_worker_or_everything_embedded(embedded):
    def kill_everything():
        for process in [psutil.Process(embedded.process.pid), *psutil.Process(embedded.process.pid).children()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        embedded.stop(signal.SIGKILL)
        embedded.start()

    load = under_load(embedded, lambda: embedded.kill("web"), lambda: embedded.kill("short"), kill_everything)
    assert set(load.refusals) == {"no answer"}


def test_killing_a_web_process_a_worker_or_everything_on_a_cluster(spread):
    faults = [lambda: spread.kill("web"), lambda: spread.kill("worker"), lambda: spread.kill(*spread.commands)]
    assert set(under_load(spread, *faults).refusals) == {"no answer"}


def test_restarting_redis_and_postgresql(spread, servers):
    def outage(kill, start):
        kill()
        time.sleep(2)
        start()

    load = under_load(
        spread,
        lambda: outage(servers.kill_redis, servers.start_redis),
        lambda: outage(servers.kill_postgres, servers.start_postgres),
    )
    assert set(load.refusals) == {503}


def test_tasks_delivered_twice_and_an_upload_cut_off(any_site):
    def deliver_again():
        settings = {"DJANGO_SETTINGS_MODULE": "kinesics_web.settings", "KINESICS_HOME": str(any_site.home)}
        subprocess.run([any_site.command[0], "-c", SEND_AGAIN], env=any_site.environment | settings, check=True)

    with Load(any_site) as load:
        deliver_again()
        files = {"files": recording_file(10**6)}
        request = any_site.owner.http.build_request("POST", f"/api/datasets/{load.dataset}/uploads/", files=files)
        head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        with socket.create_connection(("127.0.0.1", any_site.port)) as connection:
            connection.sendall(f"POST {request.url.path} HTTP/1.1\r\n{head}\r\n".encode() + request.read()[:9000])
        load.wait_for_more()
    load.assert_nothing_lost_or_doubled()
    assert not load.refusals


@pytest.fixture
def small_disk(tmp_path):
    (tmp_path / "home").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path / "home"], check=False).returncode:
        lack("run as root on Linux, so that the test can mount a small disk to fill")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path / "home"], check=True)


@pytest.mark.parametrize("mode", ["embedded", "files beside PostgreSQL"])
def test_a_full_disk_is_named_and_loses_nothing(small_disk, mode, request):
    servers = {} if mode == "embedded" else request.getfixturevalue("servers").environment
    with Site(small_disk, **QUICK_RECOVERY, **servers) as site:
        with Load(site) as load:
            with suppress(OSError):
                (site.home / "ballast").write_bytes(bytes(64 << 20))
            wait_for(lambda: load.refusals[507] >= 10)
            (site.home / "ballast").unlink()
            load.wait_for_more()
        for job in load.wait_for_jobs():
            if job["state"] != "done":
                assert "disk is full" in job["error"]
                site.owner.post(f"/api/jobs/{job['id']}/retry/")
        load.assert_nothing_lost_or_doubled()
        assert set(load.refusals) == {507}


def add_training_data(site):
    project, folder = site.new_project(), site.folder / f"data-{time.time_ns()}"
    write_dataset(eyewear_dataset(people=3, recordings=2), folder)
    dataset = site.owner.post(f"/api/projects/{project}/datasets/", name="Simulated")["id"]
    files = {"files": ("simulated.zip", zip_folder(folder))}
    site.owner.wait_for_job(site.owner.call("POST", f"/api/datasets/{dataset}/uploads/", files=files)["job"])
    return project, dataset


def test_a_training_whose_worker_is_killed_finishes_and_another_can_be_cancelled(embedded):
    owner, (project, dataset) = embedded.owner, add_training_data(embedded)
    model = owner.post(f"/api/projects/{project}/models/", dataset=dataset, effort=0.15, live=True)
    endless = owner.post(f"/api/projects/{project}/models/", dataset=dataset, effort=50, live=True)
    wait_for(lambda: owner.get(f"/api/jobs/{model['job']}/")["progress"] > 0.3, 120)
    embedded.kill("training")

    wait_for(lambda: owner.get(f"/api/jobs/{endless['job']}/")["progress"] > 0, 120)
    owner.post(f"/api/jobs/{endless['job']}/cancel/")
    owner.wait_for_job(endless["job"], state="cancelled")
    log = owner.wait_for_job(model["job"])["log"]
    assert (log.count("Started"), log.count("queued again"), log.count("Done.")) == (2, 1, 1)
    assert [one["ready"] for one in owner.get(f"/api/projects/{project}/models/")["results"]] == [False, True]


def test_runs_edits_streams_and_progress_cross_the_processes_of_a_cluster(spread):
    owner, (project, dataset) = spread.owner, add_training_data(spread)
    runs = owner.post(f"/api/projects/{project}/models/runs/", dataset=dataset, effort=0.03, live=True, repeat="seeds")
    for run in runs:
        owner.wait_for_job(run["job"])
    jobs = sorted(
        (owner.get(f"{spread.other}/api/jobs/{run['job']}/") for run in runs), key=lambda job: job["started_at"]
    )
    assert jobs[1]["started_at"] < jobs[0]["ended_at"]
    assert len({line.split("Started")[1] for job in jobs for line in job["log"].splitlines() if "Started" in line}) == 2

    other = SimpleNamespace(socket_url=spread.other.replace("http", "ws"))
    recording = owner.get(f"/api/datasets/{dataset}/recordings/")["results"][0]["id"]
    sheet = owner.get(f"/api/recordings/{recording}/sheet/")
    with Peer(other, f"/ws/sheets/{sheet['id']}/", owner) as colleague:
        event = {"label": sheet["labels"][0]["id"], "start": 0, "end": 0.125}
        owner.post(f"/api/sheets/{sheet['id']}/edits/", changes=[{"kind": "event", "value": event}])
        wait_for(lambda: "0.125" in colleague.socket.recv(30))

    device, token = add_device(spread, project, model=upload_model(spread, project, live_model()))
    with Peer(other, f"/ws/devices/{device}/events/", owner) as subscriber:
        with Sensor(spread, token, simulate_eyewear(["smile"], seed=78)[0]) as sensor:
            sensor.play()
            sensor.finish()
        assert subscriber.expect("event")["label"] == "smile"
