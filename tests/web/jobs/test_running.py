import errno
import os
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from kinesics_ml.errors import InputError
from kinesics_web.jobs.models import Job
from kinesics_web.jobs.queue import cancel_job, retry_job, start_job, sweep
from kinesics_web.jobs.running import hand_back_jobs, run_job
from kinesics_web.projects.models import Project
from tests.site import wait_for


@pytest.fixture
def job(project, owner):
    return start_job(project, owner, "Count", "count", step=1)


def run(job, work, heartbeat=False):
    run_job(job.pk, work, heartbeat=heartbeat)
    job.refresh_from_db()
    return job


def store_a_result(run, step):
    with run.finishing() as job:
        Project.objects.create(name="result")
        job.message = f"Counted {step}"


def results():
    return Project.objects.filter(name="result").count()


def fall_silent():
    Job.objects.update(heard_at=timezone.now() - timedelta(seconds=31))
    sweep()


def test_a_job_delivered_twice_runs_once(job):
    run(job, store_a_result)
    run(job, store_a_result)
    assert (job.state, job.message, job.progress, results()) == ("done", "Counted 1", 1, 1)


def test_a_worker_that_was_given_up_for_dead_cannot_store_its_result(job):
    def stall(stalled, step):
        fall_silent()
        run(job, store_a_result)
        store_a_result(stalled, step)

    assert (run(job, stall).state, job.attempt, results()) == ("done", 2, 1)


def test_a_job_that_keeps_killing_its_worker_fails_with_a_reason(job):
    states = [run(job, lambda run, step: fall_silent()).state for _ in range(3)]
    assert states == ["queued", "queued", "failed"]
    assert "stopped 3 times" in job.error


def test_a_stopped_worker_hands_its_job_back_with_its_checkpoint(job):
    def stop(run, step):
        (run.folder / "checkpoint").write_text("step 7")
        hand_back_jobs()

    assert (run(job, stop).state, job.losses) == ("queued", 0)
    assert "step 7" in run(job, lambda run, step: run.log((run.folder / "checkpoint").read_text())).log


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (InputError("Add a second label."), "Add a second label."),
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), "disk is full"),
        (KeyError("private"), "A fault in Kinesics stopped this job (KeyError)"),
    ],
)
def test_a_failure_is_readable_stores_nothing_and_can_be_tried_again(job, error, shown):
    def fail(run, step):
        with run.finishing():
            Project.objects.create(name="result")
            raise error

    assert (run(job, fail).state, results()) == ("failed", 0)
    assert shown in job.error
    retry_job(job)
    assert (run(job, store_a_result).state, job.error) == ("done", "")


def test_a_job_cancelled_in_the_queue_never_runs(api, job):
    assert api.post(f"/api/jobs/{job.pk}/cancel/").json()["state"] == "cancelled"
    assert (run(job, store_a_result).state, results()) == ("cancelled", 0)


def test_a_job_cancelled_just_before_its_end_stores_nothing(job):
    def nearly(run, step):
        cancel_job(job)
        store_a_result(run, step)

    assert (run(job, nearly).state, results()) == ("cancelled", 0)


@pytest.mark.django_db(transaction=True)
def test_progress_and_time_left_reach_the_row_and_a_cancel_reaches_the_task(job):
    def count(run, step):
        run.report(0.25, "Counting")
        time.sleep(1.1)
        run.report(0.5, "Counting", seen=3)
        wait_for(Job.objects.filter(progress=0.5, seconds_left__gt=2, details__seen=3).exists)
        cancel_job(job)
        wait_for(lambda: run.report(0.5))

    assert run(job, count, heartbeat=True).state == "cancelled"
