"""A real `kinesics serve` on a throwaway home folder, for tests and benchmarks."""

import os
import re
import secrets
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil

PASSWORD = "a password for tests"


def wait_for(condition, seconds=60, what="a condition"):
    """Ask until the answer is truthy, and return it."""
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return answer


@dataclass
class Account:
    username: str
    token: str
    cookies: dict[str, str]
    http: httpx.Client  # sends the token to the API, and the session to pages

    def call(self, method, path, **options):
        """An API call that must succeed."""
        response = self.http.request(method, path, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text[:2000]}"
        return response.json() if response.content else None

    def get(self, path, **params):
        return self.call("GET", path, params=params or None)

    def post(self, path, **body):
        return self.call("POST", path, json=body)

    def wait_for_job(self, job_id, seconds=240, state="done"):
        job = wait_for(lambda: (job := self.get(f"/api/jobs/{job_id}/"))["ended"] and job, seconds, f"job {job_id}")
        assert job["state"] == state, job
        return job


class Site:
    """With DATABASE_URL and REDIS_URL set, it runs on those servers, in a database of its own."""

    def __init__(self, folder, command=(sys.executable, "-m", "kinesics_web"), **environment):
        self.folder, self.command, self.port = Path(folder), command, 0
        self.home, self.log = self.folder / "home", self.folder / "serve.log"
        self.environment = os.environ | {"KINESICS_RELOAD_STATIC": "1"} | environment
        self.environment |= _own_databases(self.environment)

    def start(self):
        """A second start takes the same port and home."""
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, "serve", "--home", self.home, "--port", str(self.port)],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )

        def announced():
            assert self.process.poll() is None, self.log.read_text()
            assert "Traceback" not in self.log.read_text(), self.log.read_text()
            return re.search(r"running at (http\S+)/ ", self.log.read_text())

        try:
            self.url = wait_for(announced, what="the site to start")[1]
        except AssertionError:
            self.stop()
            raise
        self.port = urlsplit(self.url).port
        self.socket_url = self.url.replace("http", "ws")
        httpx.get(f"{self.url}/healthz", timeout=60).raise_for_status()
        return self

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(30)

    def __enter__(self):
        self.start()
        self.owner = self.sign_up(self.setup_link, "owner")
        return self

    def __exit__(self, *error):
        self.stop()

    @property
    def setup_link(self):
        return re.search(r"http\S+/join/\S+", self.log.read_text())[0]

    def run(self, *arguments):
        """Another `kinesics` command on this site's home folder and servers."""
        command = [*self.command, *map(str, arguments), "--home", self.home]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=180, check=False)

    def sign_in(self, account):
        """An account of the site that this one was restored from."""
        return replace(account, http=httpx.Client(base_url=self.url, headers=account.http.headers, timeout=120))

    def child(self, word):
        """The web process ("web") or a worker ("short", "training"), or None while it is down."""
        children = psutil.Process(self.process.pid).children()
        return next((child for child in children if child.status() != "zombie" and word in child.cmdline()), None)

    def sign_up(self, link, username):
        http = httpx.Client(base_url=self.url, timeout=120)
        assert _submit(http, link, username=username, password=PASSWORD).status_code == 302
        return _with_token(username, http)

    def adopt(self, username, cookies):
        """The account that a browser with these cookies is signed in to."""
        http = httpx.Client(base_url=self.url, timeout=120)
        for cookie in cookies:
            http.cookies.set(cookie["name"], cookie["value"], cookie["domain"])
        return _with_token(username, http)

    def new_project(self, name="Test project"):
        return self.owner.post("/api/projects/", name=name)["id"]

    def new_member(self, project, role, username=None):
        link = self.owner.post(f"/api/projects/{project}/invitations/", role=role)["link"]
        return self.sign_up(link, username or f"{role}-{secrets.token_hex(2)}")


def _submit(http, path, **fields):
    http.get(path).raise_for_status()
    return http.post(path, data={"csrfmiddlewaretoken": http.cookies["kinesics_csrf"], **fields})


def _with_token(username, http):
    token = re.search(r"kin_[\w-]+", _submit(http, "/account/", name="tests").text)[0]
    http.headers["Authorization"] = f"Bearer {token}"
    return Account(username, token, dict(http.cookies), http)


def _own_databases(environment):
    if not environment.get("DATABASE_URL"):
        return {}
    import psycopg2
    import redis

    name = f"site_{secrets.token_hex(6)}"
    connection = psycopg2.connect(environment["DATABASE_URL"])
    connection.autocommit = True
    connection.cursor().execute(f"CREATE DATABASE {name}")
    connection.close()
    number = redis.from_url(environment["REDIS_URL"]).incr("sites")
    return {
        "DATABASE_URL": urlsplit(environment["DATABASE_URL"])._replace(path=f"/{name}").geturl(),
        "REDIS_URL": urlsplit(environment["REDIS_URL"])._replace(path=f"/{number}").geturl(),
    }
