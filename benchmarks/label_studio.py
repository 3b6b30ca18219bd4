"""A throwaway Label Studio on loopback that calls nothing outside, to measure the workspace beside."""

import os
import secrets
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx

from tests.site import PASSWORD, wait_for

USER = "benchmark@example.com"
OFFLINE = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
CALLS_OUT = "*/heidi-tips*"  # the server fetches this page's content from the internet, so no browser may ask for it


class LabelStudio:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url, token
        self.http = self.new_client()

    def new_client(self) -> httpx.Client:
        return httpx.Client(base_url=self.url, headers={"Authorization": f"Token {self.token}"}, timeout=600)

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.http.request(method, path, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text[:1000]}"
        return response.json()

    def sign_in(self) -> dict[str, str]:
        """The cookies of a session."""
        with httpx.Client(base_url=self.url, timeout=60) as http:
            http.get("/user/login/").raise_for_status()
            form = {"email": USER, "password": PASSWORD, "csrfmiddlewaretoken": http.cookies["csrftoken"]}
            assert http.post("/user/login/", data=form).status_code == 302
            return dict(http.cookies)

    def new_project(self, channels: Sequence[str], labels: Sequence[str]) -> int:
        config = f"""<View>
          <TimeSeriesLabels name="label" toName="ts">{"".join(f'<Label value="{name}"/>' for name in labels)}
          </TimeSeriesLabels>
          <TimeSeries name="ts" valueType="url" value="$csv" sep="," timeColumn="time">
            {"".join(f'<Channel column="{name}"/>' for name in channels)}
          </TimeSeries>
        </View>"""
        return self.call("POST", "/api/projects/", json={"title": "Benchmark", "label_config": config})["id"]

    def import_file(self, project: int, path: Path) -> None:
        """The two calls that its import dialog makes for a time series."""
        with path.open("rb") as file:
            sent = self.call("POST", f"/api/projects/{project}/import?commit_to_project=false", files={"file": file})
        choice = {"file_upload_ids": sent["file_upload_ids"], "files_as_tasks_list": False}
        self.call("POST", f"/api/projects/{project}/reimport", json=choice)

    def only_task(self, project: int) -> int:
        (task,) = self.call("GET", "/api/tasks/", params={"project": project})["tasks"]
        return task["id"]


def as_result(events: Sequence[tuple[str, float, float]]) -> list[dict[str, Any]]:
    tags = {"from_name": "label", "to_name": "ts", "type": "timeserieslabels"}
    return [
        {"id": f"e{at}", **tags, "value": {"start": start, "end": end, "instant": False, "timeserieslabels": [label]}}
        for at, (label, start, end) in enumerate(events)
    ]


@contextmanager
def run_label_studio(command: Path, folder: Path) -> Iterator[LabelStudio]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    studio = LabelStudio(f"http://127.0.0.1:{port}", secrets.token_hex(20))
    options = ["--no-browser", "--internal-host", "127.0.0.1", "--port", str(port), "--data-dir", str(folder)]
    options += ["--username", USER, "--password", PASSWORD, "--user-token", studio.token, "--enable-legacy-api-token"]
    folder.mkdir()
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **OFFLINE}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen([command, "start", *options], env=environment, stdout=log, stderr=log, cwd=folder)

    def is_up() -> bool:
        assert process.poll() is None, (folder / "log").read_text()
        with suppress(httpx.TransportError):
            return studio.http.get("/health").is_success
        return False

    try:
        wait_for(is_up, 900, "Label Studio to start")
        yield studio
    finally:
        process.terminate()
        process.wait()
