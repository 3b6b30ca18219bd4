"""A job as its worker holds it."""

import logging
import os
import shutil
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from kinesics_ml.errors import InputError
from kinesics_web.jobs.models import Job, JobState
from kinesics_web.jobs.queue import logged, scratch_folder
from kinesics_web.shell.disk import is_disk_full

HEARTBEAT_SECONDS = 0.5

logger = logging.getLogger(__name__)
_held: set["Run"] = set()


class Stopped(BaseException):
    """The job was cancelled or given to another worker. No `except Exception` in a task may swallow this."""


class Run:
    """One attempt at a job. A task may be run again after a crash, so it writes inside `saving` or `finishing`."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.details: dict[str, Any] = dict(job.details)
        self._shown: dict[str, Any] = {}
        self._first_report: tuple[float, float] | None = None
        self._must_stop = False

    @property
    def folder(self) -> Path:
        """For checkpoints and temporary files: it outlives a killed worker, and is deleted when the job ends."""
        folder = scratch_folder(self.job.pk)
        folder.mkdir(exist_ok=True)
        return folder

    def report(self, progress: float, message: str = "", **details: Any) -> None:
        """Say how far the job is, from 0 to 1. Cheap enough for an inner loop, and where a cancelled job stops."""
        if self._must_stop:
            raise Stopped
        now = time.monotonic()
        if self._first_report is None and progress > 0:  # a resumed job starts midway
            self._first_report = now, progress
        since, start = self._first_report or (now, progress)
        left = (now - since) * (1 - progress) / (progress - start) if progress > start and now - since > 1 else None
        self.details = self.details | details
        self._shown = {"progress": progress, "message": message, "seconds_left": left, "details": self.details}

    def log(self, line: str) -> None:
        self._row.update(log=logged(line))

    @contextmanager
    def saving(self) -> Iterator[None]:
        """A transaction that only the job's present worker can commit."""
        with transaction.atomic():
            if not self._row.filter(cancel_requested=False).update(heard_at=timezone.now()):
                raise Stopped
            yield
            self._row.update(heard_at=timezone.now(), details=self.details)

    @contextmanager
    def finishing(self) -> Iterator[Job]:
        """Store the result and end the job in one transaction, so that it happens once.

        Set `message` and `result_url` on the job that this gives.
        """
        with self.saving():
            yield self.job
            result = {"message": self.job.message, "result_url": self.job.result_url, "details": self.details}
            self._end(JobState.DONE, progress=1, **result)

    @property
    def _row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=JobState.RUNNING)

    def _end(self, state: JobState, **fields: Any) -> None:
        line = fields.get("error") or f"{state.label}."
        if self._row.update(state=state, ended_at=timezone.now(), seconds_left=None, log=logged(line), **fields):
            transaction.on_commit(lambda: shutil.rmtree(scratch_folder(self.job.pk), ignore_errors=True))

    def _beat(self, ended: threading.Event) -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            try:
                self._row.update(heard_at=timezone.now(), **self._shown)
                self._must_stop = not self._row.filter(cancel_requested=False).exists()
            except DatabaseError:
                connection.close()  # the next beat connects anew
        connection.close()


def run_job(job_id: int, work: Callable[..., None], *, heartbeat: bool = True) -> None:
    """Claim the job and call `work(run, **arguments)`. A second notice of the same job finds nothing to claim."""
    now = timezone.now()
    with transaction.atomic():
        claimed = Job.objects.filter(pk=job_id, state=JobState.QUEUED).update(
            state=JobState.RUNNING,
            attempt=F("attempt") + 1,
            started_at=now,
            heard_at=now,
            log=logged(f"Started by worker {os.getpid()} on {socket.gethostname()}."),
        )
        if not claimed:
            return
        run = Run(Job.objects.select_related("project", "started_by").get(pk=job_id))
    run.job.message = ""
    _held.add(run)
    ended = threading.Event()
    if heartbeat:
        threading.Thread(target=run._beat, args=[ended], daemon=True).start()
    try:
        work(run, **run.job.arguments)
        with suppress(Stopped), run.finishing():  # stops if the task has already finished the job itself
            pass
        run._end(JobState.CANCELLED)  # the cancel came after the last report
    except Stopped:
        run._end(JobState.CANCELLED)
    except Exception as error:
        if isinstance(error, DatabaseError) and connection.connection and not connection.is_usable():
            raise  # the database went away, which is no fault of the job: the sweep will requeue it
        run._end(JobState.FAILED, error=_explain(error, job_id))
    finally:
        ended.set()
        _held.remove(run)


def hand_back_jobs() -> None:
    """Queue this process's jobs again, because it is about to exit."""
    long_ago = timezone.now() - timedelta(days=1)  # so that the next sweep sends a notice
    for run in list(_held):
        run._row.filter(cancel_requested=False).update(
            state=JobState.QUEUED, heard_at=long_ago, seconds_left=None, log=logged("The worker was stopped.")
        )
        run._end(JobState.CANCELLED)


def _explain(error: Exception, job_id: int) -> str:
    if isinstance(error, InputError):
        return str(error)
    if is_disk_full(error):
        return "The server's disk is full. Free some space, then run the job again."
    if isinstance(error, MemoryError):
        return "The worker ran out of memory."
    logger.error("Job %s failed", job_id, exc_info=error)
    return f"A fault in Kinesics stopped this job ({type(error).__name__}). The server's log has the details."
