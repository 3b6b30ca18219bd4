"""A worker process."""

import importlib
import os
import pkgutil
import signal
import socket
import threading
import warnings
from pathlib import Path

import django
from celery.exceptions import SecurityWarning
from celery.signals import worker_ready

import kinesics_workers

SHORT_JOBS_AT_ONCE = 3


def load_tasks() -> None:
    for module in pkgutil.iter_modules(kinesics_workers.__path__, "kinesics_workers."):
        importlib.import_module(module.name)


def run_worker(queue: str, alive_file: Path | None) -> None:
    os.nice(5 if queue == "training" else 1)  # pages and live streams come first
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")  # torch's threads must not spin long for one that lost its core
    # Polars keeps what it frees for a second, in which a long recording would be in memory twice.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:0,muzzy_decay_ms:0")
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    warnings.filterwarnings("ignore", category=SecurityWarning)  # about root and pickles; our messages are JSON
    django.setup()
    from kinesics_web.jobs.queue import celery_app

    load_tasks()
    worker_ready.connect(_stop_at_once_on_signals)
    # Threads, not forks: the worker is one process, and whatever kills a job shows as that process ending.
    worker = celery_app().Worker(
        hostname=f"{queue}-{os.getpid()}@{socket.gethostname()}",
        queues=[queue],
        pool="threads",
        concurrency=1 if queue == "training" else SHORT_JOBS_AT_ONCE,  # torch's seed is the whole process's
        loglevel="WARNING",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    if alive_file:
        worker.timer.call_repeatedly(10, alive_file.touch)
    worker.start()


def _stop_at_once_on_signals(**kwargs: object) -> None:
    """Celery would wait for a training to end. We hand our jobs back instead, and they resume on the next start."""
    from kinesics_web.jobs.running import hand_back_jobs

    def leave() -> None:
        try:
            hand_back_jobs()
        finally:
            os._exit(0)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: threading.Thread(target=leave).start())
