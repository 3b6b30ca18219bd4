"""How a function becomes a Celery task."""

from collections.abc import Callable

from django.db import connection

from kinesics_web.jobs.queue import celery_app
from kinesics_web.jobs.running import run_job

Work = Callable[..., None]
WORK: dict[str, Work] = {}


def job_task(name: str) -> Callable[[Work], Work]:
    """Register `work(run, **arguments)` under the name that `start_job` is given."""

    def register(work: Work) -> Work:
        def task(job_id: int) -> None:
            try:
                run_job(job_id, work)
            finally:
                connection.close()

        celery_app().task(task, name=name)
        WORK[name] = work
        return work

    return register
