"""What any release has stored opens whole in this one."""

import gzip
import json
import os
import sqlite3
import subprocess
import time
import zipfile
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.site import Account, Site, wait_for

RELEASED = Path(__file__).with_name("released")


def assert_holds(found, expected, place):
    """A later release may say more, but not less and nothing else."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            if name not in ("next", "link"):  # which name the server
                assert_holds(found[name], value, f"{place}.{name}")
    elif isinstance(expected, list):
        if place.endswith(".items"):  # a sheet's items come in no order
            found, expected = (sorted(items, key=lambda item: item["id"]) for items in (found, expected))
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert found == (pytest.approx(expected) if isinstance(expected, float) else expected), place


def unpack_as_home(archive, home):
    zipfile.ZipFile(archive).extractall(home)
    (home / "database.sqlite3").rename(home / "kinesics.sqlite3")


@pytest.mark.parametrize("way", ["as a home folder", "restored on PostgreSQL"])
@pytest.mark.parametrize("archive", sorted(RELEASED.glob("*.zip")), ids=lambda path: path.stem)
def test_a_released_site_opens_and_its_model_still_runs(archive, way, tmp_path, request):
    expected = json.loads(gzip.decompress(archive.with_suffix(".json.gz").read_bytes()))
    if way == "as a home folder":
        site = Site(tmp_path)
        unpack_as_home(archive, site.home)
    else:
        site = Site(tmp_path, **request.getfixturevalue("servers").environment)
        assert site.run("restore", archive).returncode == 0
    site.start()
    try:
        http = httpx.Client(base_url=site.url, headers={"Authorization": f"Bearer {expected['token']}"}, timeout=120)
        owner, ids = Account("owner", expected["token"], {}, http), expected["ids"]
        for path, reading in expected["readings"].items():
            assert_holds(owner.get(f"/api/{path}"), reading, path)
        for path, content in expected["files"].items():
            assert http.get(f"/api/{path}").content.hex() == content, path
        owner.wait_for_job(owner.post(f"/api/models/{ids['model']}/suggest/", dataset=ids["dataset"])["id"])
    finally:
        site.stop()


def test_a_start_that_migrates_copies_the_database_first_and_old_copies_expire(tmp_path):
    site = Site(tmp_path)
    unpack_as_home(RELEASED / "1.zip", site.home)
    back = [site.command[0], "-m", "django", "migrate", "live", "zero", "--settings", "kinesics_web.settings"]
    subprocess.run(back, env=site.environment | {"KINESICS_HOME": str(site.home)}, check=True)
    old = site.home / "before-migration-old.sqlite3"
    old.touch()
    os.utime(old, (0, time.time() - 8 * 24 * 3600))
    site.start()
    try:
        wait_for(lambda: not old.exists())
    finally:
        site.stop()
    [copy] = site.home.glob("before-migration-*")
    with closing(sqlite3.connect(copy)) as database:
        apps = {app for (app,) in database.execute("SELECT app FROM django_migrations")}
    assert ("studies" in apps, "live" in apps) == (True, False)
