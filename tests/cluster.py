"""Run a command beside throwaway PostgreSQL and Redis servers: `python -m tests.cluster pytest tests/web`."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.site import wait_for


def find_program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))  # which Debian keeps off the PATH
    return str(debian[-1]) if debian else shutil.which(name)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def throwaway_servers():
    """Gives the environment variables that lead to them."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="kinesics-cluster-"))
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if user:
            shutil.chown(folder, user)
        quietly = {"cwd": folder, "user": user, "stdout": subprocess.DEVNULL}
        database, cache = free_port(), free_port()

        initdb = [find_program("initdb"), "-D", "db", "-U", "kinesics", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*initdb, "--no-locale"], check=True, **quietly)
        pg_ctl = [find_program("pg_ctl"), "-D", "db", "-l", "db.log"]
        subprocess.run([*pg_ctl, "-o", f"-h 127.0.0.1 -p {database} -k {folder} -F", "start"], check=True, **quietly)
        stack.callback(subprocess.run, [*pg_ctl, "-m", "immediate", "stop"], **quietly)

        options = ["--bind", "127.0.0.1", "--port", str(cache), "--save", "", "--databases", "256"]
        redis = stack.enter_context(subprocess.Popen([find_program("redis-server"), *options], **quietly))
        stack.callback(redis.terminate)
        wait_for(lambda: answers(cache), what="Redis")
        yield {
            "DATABASE_URL": f"postgres://kinesics@127.0.0.1:{database}/postgres",
            "REDIS_URL": f"redis://127.0.0.1:{cache}/0",
        }


if __name__ == "__main__":
    if not (find_program("initdb") and find_program("redis-server")):
        print("SKIPPED the run on PostgreSQL and Redis: install them (apt-get install postgresql redis-server)")
        sys.exit(1 if os.environ.get("CI") else 0)
    with throwaway_servers() as servers:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | servers))
