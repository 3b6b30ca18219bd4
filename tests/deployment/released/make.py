"""Adds today's storage format to this folder: scripts/test tests/deployment/released/make.py

It writes a backup of a simulated project, and what the API said about it. Never replace an existing pair.
"""

import gzip
import json
import socket
from pathlib import Path

import pytest

from kinesics_web.accounts.tokens import issue_token
from kinesics_web.backups.archives import write_backup
from tests.web.conftest import *  # noqa: F403
from tests.web.furnished import furnish

HERE = Path(__file__).parent
READINGS = """
projects/{project}/members/ studies/{study}/design/ studies/{study}/proposals/ studies/{study}/codes/
studies/{study}/agreement/ participants/{participant}/ datasets/{dataset}/labels/ recordings/{recording}/
sheets/{sheet}/ sheets/{sheet}/edits/ campaigns/{campaign}/people/ models/{model}/ devices/{device}/shares/
"""
FILES = "clips/{clip}/ recordings/{recording}/frames/?start=0&end=0.2 recordings/{recording}/video/"


@pytest.mark.django_db(transaction=True)
def test_make(api, project, run_jobs, snapshots, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "localhost")
    ids = vars(furnish(api, project, run_jobs))
    expected = {
        "token": issue_token(api.user, "Opens this fixture")[1],
        "ids": ids,
        "readings": {path: api.get(f"/api/{path}").json() for path in READINGS.format(**ids).split()},
        "files": {path: b"".join(api.get(f"/api/{path}")).hex() for path in FILES.format(**ids).split()},
    }
    number = len(list(HERE.glob("*.zip"))) + 1
    write_backup(HERE / f"{number}.zip")
    (HERE / f"{number}.json.gz").write_bytes(gzip.compress(json.dumps(expected).encode()))
