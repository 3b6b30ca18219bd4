"""Starting, cancelling and recovering jobs. The row is the truth, and the broker only gives notice of it."""

import logging
import shutil
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from kinesics_ml.errors import InputError
from kinesics_web.accounts.models import User
from kinesics_web.jobs.models import Job, JobState, Queue
from kinesics_web.projects.models import Project

if TYPE_CHECKING:
    from celery import Celery

MAX_ATTEMPTS = 3  # a job that kills its worker, as by using up the memory, must not do so for ever

logger = logging.getLogger(__name__)


@cache
def celery_app() -> "Celery":
    from celery import Celery

    app = Celery("kinesics")
    app.conf.update(settings.CELERY)
    return app


def start_job(
    project: Project, user: User | None, title: str, task: str, *, queue: Queue = Queue.SHORT, **arguments: Any
) -> Job:
    """Queue the task of this name. `arguments` must be JSON."""
    job = Job.objects.create(
        project=project, started_by=user, title=title[:300], task=task, queue=queue, arguments=arguments
    )
    transaction.on_commit(lambda: _notify(job))
    return job


def cancel_job(job: Job) -> None:
    """A queued job ends now, and a running one when it next reports."""
    rows = Job.objects.filter(pk=job.pk)
    rows.filter(state=JobState.QUEUED).update(state=JobState.CANCELLED, cancel_requested=True, ended_at=timezone.now())
    rows.filter(state=JobState.RUNNING).update(cancel_requested=True)


def retry_job(job: Job) -> None:
    if job.state not in (JobState.FAILED, JobState.CANCELLED):
        raise InputError("Only a job that failed or was cancelled can be run again.")
    ended = Job.objects.filter(pk=job.pk, state=job.state)
    ended.update(state=JobState.QUEUED, cancel_requested=False, error="", ended_at=None, progress=0, losses=0)
    transaction.on_commit(lambda: _notify(job))


def scratch_folder(job_id: int) -> Path:
    return settings.HOME / "scratch" / f"job-{job_id}"


def logged(line: str) -> Concat:
    """An expression for a job's log with one more line."""
    return Concat(F("log"), Value(f"{timezone.now():%H:%M:%S}  {line}\n"), output_field=TextField())


def sweep() -> None:
    """Requeue the jobs whose worker went silent, and repeat the notices that may have been lost."""
    now = timezone.now()
    silent = Job.objects.filter(heard_at__lt=now - timedelta(seconds=settings.JOB_SILENCE_SECONDS))
    for job in silent.filter(state__in=[JobState.QUEUED, JobState.RUNNING]).defer("log", "details").order_by("pk"):
        row = silent.filter(pk=job.pk, state=job.state)
        if job.state == JobState.QUEUED:
            requeued = row.update(heard_at=now)
        elif job.cancel_requested or job.losses + 1 >= MAX_ATTEMPTS:
            error = f"Its worker stopped {MAX_ATTEMPTS} times while running it. The machine may be out of memory."
            ending = (
                {"state": JobState.CANCELLED} if job.cancel_requested else {"state": JobState.FAILED, "error": error}
            )
            if row.update(**ending, ended_at=now, seconds_left=None):
                shutil.rmtree(scratch_folder(job.pk), ignore_errors=True)
            continue
        else:
            note = logged("The worker stopped answering, so the job is queued again.")
            requeued = row.update(
                state=JobState.QUEUED, heard_at=now, losses=job.losses + 1, seconds_left=None, log=note
            )
        if requeued:
            _notify(job)


def _notify(job: Job) -> None:
    try:
        celery_app().send_task(job.task, args=[job.pk], queue=job.queue)
    except Exception as error:  # whatever is wrong with the broker, the job is stored and the sweep will send it
        logger.warning("Could not reach the broker for job %s: %s", job.pk, error)
