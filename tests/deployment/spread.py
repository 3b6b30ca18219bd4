"""Two web processes and two workers that share no disk: only PostgreSQL, Redis and an S3 server."""

import json
import re
import secrets
import subprocess
from contextlib import contextmanager, suppress

import boto3
import httpx
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.cluster import free_port
from tests.site import Site, wait_for


@contextmanager
def s3_server(folder):
    """SeaweedFS, on loopback. Gives the environment variables that lead to it."""
    key, secret = secrets.token_hex(8), secrets.token_hex(16)
    identity = {"name": "tests", "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    command = ["weed", "server", "-ip=127.0.0.1", "-dir=.", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
    command += ["-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=50"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    address = f"http://127.0.0.1:{ports['s3.port']}"
    once = Config(retries={"max_attempts": 0}, read_timeout=5)
    client = boto3.client(
        "s3", "us-east-1", endpoint_url=address, aws_access_key_id=key, aws_secret_access_key=secret, config=once
    )

    def takes_a_file():
        with suppress(BotoCoreError, ClientError):
            client.create_bucket(Bucket="kinesics")
        with suppress(BotoCoreError, ClientError):
            return client.put_object(Bucket="kinesics", Key="probe", Body=b"x")

    with (folder / "weed.log").open("w") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as weed:
        try:
            wait_for(takes_a_file, 90, "the S3 server")
            yield {
                "KINESICS_S3_BUCKET": "kinesics",
                "AWS_ENDPOINT_URL": address,
                "AWS_ACCESS_KEY_ID": key,
                "AWS_SECRET_ACCESS_KEY": secret,
                "AWS_DEFAULT_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
            }
        finally:
            weed.kill()


class Spread(Site):
    """`url` is the first web process, and `other` the second."""

    def start(self):
        self.environment.setdefault("KINESICS_SECRET_KEY", secrets.token_hex(32))
        self.port, other_port = free_port(), free_port()
        self.url, self.other = (f"http://127.0.0.1:{port}" for port in (self.port, other_port))
        self.socket_url = self.url.replace("http", "ws")
        self.commands = {
            "web": ["web", "--port", str(self.port)],
            "other web": ["web", "--port", str(other_port)],
            "worker": ["worker"],
            "other worker": ["worker"],
        }
        self.processes = {name: self._launch(name) for name in self.commands}
        wait_for(lambda: self.log.read_text().count("running at") == 2, 90, "the web processes")
        return self

    def stop(self):
        for process in self.processes.values():
            process.kill()
            process.wait()

    def kill(self, *names):
        """Kill these, and start them again on empty disks, as an orchestrator would."""
        for name in names:
            self.processes[name].kill()
            self.processes[name].wait()
        self.processes |= {name: self._launch(name) for name in names}

    @property
    def setup_link(self):
        links = re.findall(r"http\S+(/join/\S+)", self.log.read_text())
        return next(path for path in links if httpx.get(self.url + path, timeout=60).is_success)

    def _launch(self, name):
        command = [*self.command, *self.commands[name], "--home", self.folder / secrets.token_hex(4)]
        with self.log.open("a") as log:
            return subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
