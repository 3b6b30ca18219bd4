"""The web process: migrate, say where the site is, keep house and serve."""

import gc
import logging
import os
import socket
import sys
import threading
import time

import uvicorn
from django.conf import settings
from django.db import connection

MAX_MESSAGE_BYTES = 4 << 20

logger = logging.getLogger(__name__)


def run_web(listener: socket.socket, host: str) -> None:
    everywhere = host in ("0.0.0.0", "::")
    name = "localhost" if everywhere else f"[{host}]" if ":" in host else host
    os.environ.setdefault("KINESICS_ALLOWED_HOSTS", "*" if everywhere else name)

    from kinesics_web.asgi import application
    from kinesics_web.backups.upgrades import upgrade_database
    from kinesics_web.projects.members import invite_site_owner

    upgrade_database()
    gc.set_threshold(10_000)  # at Python's 700, a page that reads a large study spends a third of its time collecting
    address = settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}"
    lines = [f"Kinesics is running at {address}/ with its data in {settings.HOME}. Ctrl-C stops it."]
    if path := invite_site_owner():
        lines.append(f"Create the first account with this link, which works once: {address}{path}")
    print("\n".join(lines), file=sys.stderr, flush=True)

    # This thread's connection stays open: whenever the last one closes, SQLite folds its log into the database.
    threading.Thread(target=_keep_house, daemon=True).start()
    config = uvicorn.Config(
        application,
        lifespan="off",
        log_config=None,
        access_log=False,  # it would hold participants' addresses and ids
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])


def _keep_house() -> None:
    from kinesics_web.analysis.imports import forget_tables
    from kinesics_web.analysis.warming import warm_up
    from kinesics_web.backups.upgrades import delete_old_copies
    from kinesics_web.jobs.queue import sweep
    from kinesics_web.live.ledger import forget_old_detections
    from kinesics_web.projects.erasures import finish_erasures
    from kinesics_web.projects.trash import empty_old_trash

    chores = {sweep: settings.JOB_SILENCE_SECONDS / 6, empty_old_trash: 3600, delete_old_copies: 3600}
    chores |= {forget_old_detections: 3600, finish_erasures: 10, forget_tables: 10, warm_up: 10}
    due = dict.fromkeys(chores, 0.0)
    while True:
        time.sleep(1)
        for chore, every in chores.items():
            if time.monotonic() >= due[chore]:
                due[chore] = time.monotonic() + every
                try:
                    chore()
                except Exception:
                    logger.exception("%s failed, and will be tried again", chore.__name__)
                finally:
                    connection.close()
