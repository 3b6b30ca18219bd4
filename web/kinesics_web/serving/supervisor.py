"""`kinesics serve`: one web process and one worker for each queue, restarted when they die."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress

from filelock import FileLock, Timeout

from kinesics_ml.errors import InputError
from kinesics_web.home import prepare_home

WORKERS = {"short-job worker": ["worker", "--queue", "short"], "training worker": ["worker", "--queue", "training"]}
GRACE_SECONDS = 5
STARTUP_FAILED = 3  # the web process's exit code when starting it again would not help


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port.") from error


def lock_home() -> AbstractContextManager[object]:
    home = prepare_home()
    try:
        return FileLock(home / "serve.lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Kinesics is already running on {home}. Stop it, or choose another --home.") from None


def serve_site(host: str, port: int) -> None:
    # We hold the socket, so that requests wait in its backlog while the web process restarts.
    with lock_home(), listen(host, port) as listener:
        web = ["web", "--host", host, "--fd", str(listener.fileno())]
        supervise({"web process": web, **WORKERS}, [listener.fileno()])


def supervise(commands: dict[str, list[str]], descriptors: Sequence[int] = ()) -> None:
    def start(name: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-m", "kinesics_web", *commands[name], "--supervised"],
            stdin=subprocess.PIPE,
            pass_fds=() if name in WORKERS else descriptors,
            process_group=0,  # Ctrl-C reaches only us, and we stop them
        )

    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    children = {name: start(name) for name in commands}
    try:
        while not stopping.wait(1):
            for name, child in children.items():
                if child.poll() == STARTUP_FAILED:
                    raise SystemExit(1)
                if child.returncode is not None:
                    print(f"The {name} stopped ({child.returncode}), so it is restarted.", file=sys.stderr)
                    children[name] = start(name)
    finally:
        _stop(list(children.values()))


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(0, deadline - time.monotonic()))
        child.kill()
        child.wait()


def exit_with_supervisor() -> None:
    """The supervisor holds our standard input open, so its end of file means that it was killed."""

    def watch() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
