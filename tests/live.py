"""Devices and viewers for a running site, for tests and benchmarks."""

import io
import json
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect


def zip_folder(folder):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path in sorted(folder.rglob("*.*")):
            archive.write(path, path.relative_to(folder))
    return content.getvalue()


def upload_model(site, project, model):
    files = {"file": ("Simulated eyewear.zip", zip_folder(model.folder))}
    return site.owner.call("POST", f"/api/projects/{project}/models/upload/", files=files)["id"]


def add_device(site, project, name="Glasses", **settings):
    """Its id and its token."""
    device = site.owner.post(f"/api/projects/{project}/devices/", name=name, **settings)["id"]
    return device, site.owner.post(f"/api/devices/{device}/token/")["token"]


def stream_command(site, token, *arguments):
    return [sys.executable, "-m", "kinesics_web", "stream", "--url", site.url, "--token", token, *map(str, arguments)]


@contextmanager
def streaming(site, token, *arguments, **options):
    """`kinesics stream`, running."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(stream_command(site, token, *arguments), **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


class Peer:
    """One end of a JSON WebSocket."""

    def __init__(self, site, path, account=None, **options):
        headers = {"Authorization": f"Bearer {account.token}"} if account else None
        self.socket = connect(site.socket_url + path, additional_headers=headers, **{"max_queue": None} | options)
        self.socket.__enter__()
        self.heard = []

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def expect(self, kind, **fields):
        """The next message of this type with these fields. Those on the way there are kept in `heard`."""
        while True:
            self.heard.append(message := json.loads(self.socket.recv(30)))
            if message["type"] == kind and fields.items() <= message.items():
                return message
            assert message["type"] != "refused", message

    def until_closed(self):
        """The close code."""
        try:
            while True:
                self.heard.append(json.loads(self.socket.recv(30)))
        except ConnectionClosed:
            return self.socket.close_code

    def all(self, kind):
        return [message for message in self.heard if message["type"] == kind]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.socket.close()


class Sensor(Peer):
    """A device that plays parts of a recording."""

    def __init__(self, site, token, recording, **hello):
        super().__init__(site, "/ws/stream/")
        self.recording = recording
        self.send("hello", **{"token": token, "channels": recording.channels, "rate": recording.rate} | hello)

    def play(self, start=0, end=None, size=200, clock=0.0):
        end = self.recording.frames if end is None else end
        for at in range(start, end, size):
            rows = slice(at, min(at + size, end))
            times, values = self.recording.times[rows] + clock, self.recording.values[rows]
            self.send("samples", seq=at, times=times.tolist(), values=values.tolist())

    def finish(self):
        """The events that it was told of."""
        self.send("bye")
        assert self.until_closed() == 1000, self.heard[-1]
        return self.all("event")


def read_samples(site, recording):
    """The times and values of a stored recording."""
    duration = site.owner.get(f"/api/recordings/{recording}/")["duration"]
    response = site.owner.http.get(f"/api/recordings/{recording}/frames/", params={"start": 0, "end": duration})
    content = response.raise_for_status().content
    frames, channels = np.frombuffer(content, "<u4", 2).tolist()
    values = np.frombuffer(content, "<f4", offset=16 + 8 * frames).reshape(channels, frames).T
    return np.frombuffer(content, "<f8", frames, 16), values


def read_labels(site, recording):
    """Its events, as (label, start, end), and its reviewed stretches."""
    sheet = site.owner.get(f"/api/recordings/{recording}/sheet/")
    names = {label["id"]: label["name"] for label in sheet["labels"]}

    def spans(kind):
        values = sorted((item["value"] for item in sheet["items"] if item["kind"] == kind), key=lambda v: v["start"])
        return [(value, round(value["start"], 3), round(value["end"], 3)) for value in values]

    events = [(names[value["label"]], start, end) for value, start, end in spans("event")]
    return events, [(start, end) for _, start, end in spans("stretch")]
