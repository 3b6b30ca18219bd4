"""Run a command beside throwaway PostgreSQL and Redis servers: `python -m tests.cluster pytest tests/web`."""

import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.site import wait_for

# Below the ports of outgoing connections, one of which could take ours before its server has started.
PORTS = iter(random.SystemRandom().sample(range(12_000, 32_000), 1000))
HOW_TO_GET_THEM = "install PostgreSQL and Redis (apt-get install postgresql redis-server)"


def find_program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))  # which Debian keeps off the PATH
    return str(debian[-1]) if debian else shutil.which(name)


def has_servers():
    return find_program("initdb") and find_program("redis-server")


def free_port():
    for port in PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Servers:
    """`environment` holds the variables that lead to them."""

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="kinesics-cluster-")
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if user:
            shutil.chown(self.folder, user)
        self.quietly = {"cwd": self.folder, "user": user, "stdout": subprocess.DEVNULL}
        self.postgres_port, self.redis_port = free_port(), free_port()
        self.environment = {
            "DATABASE_URL": f"postgres://kinesics@127.0.0.1:{self.postgres_port}/postgres",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/0",
        }
        options = ["-D", "db", "-U", "kinesics", "-A", "trust", "-E", "UTF8", "--no-sync", "--no-locale"]
        subprocess.run([find_program("initdb"), *options], check=True, **self.quietly)
        self.start_postgres()
        self.start_redis()
        return self

    def __exit__(self, *error):
        self.kill_redis()
        self.kill_postgres()
        shutil.rmtree(self.folder)

    def start_postgres(self):
        self._pg_ctl("-o", f"-h 127.0.0.1 -p {self.postgres_port} -k {self.folder} -F", "start")

    def kill_postgres(self):
        self._pg_ctl("-m", "immediate", "stop")

    def start_redis(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.redis_port), "--save", "", "--databases", "256"]
        self.redis = subprocess.Popen([find_program("redis-server"), *options], **self.quietly)
        wait_for(lambda: answers(self.redis_port), what="Redis")

    def kill_redis(self):
        self.redis.kill()
        self.redis.wait()

    def _pg_ctl(self, *arguments):
        subprocess.run([find_program("pg_ctl"), "-D", "db", "-l", "db.log", *arguments], check=True, **self.quietly)


if __name__ == "__main__":
    if not has_servers():
        print(f"SKIPPED the run on a cluster: {HOW_TO_GET_THEM}")
        sys.exit(1 if os.environ.get("CI") else 0)
    with Servers() as servers:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | servers.environment))
