import sqlite3
import zipfile

import pytest

from tests.deployment.load import Load
from tests.site import Site


def restored(folder, archive, **environment):
    folder.mkdir()
    site = Site(folder, **environment)
    done = site.run("restore", archive)
    assert done.returncode == 0, done.stderr
    return site


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    """A site that is no longer running, with a backup that was made under load."""
    with Site(tmp_path_factory.mktemp("laptop")) as site:
        with Load(site) as site.load:
            site.before = [set(kind) for kind in (site.load.answers, site.load.edits, site.load.uploads)]
            site.archive = site.folder / "backup.zip"
            assert site.run("backup", site.archive).returncode == 0
        site.load.wait_for_jobs()
        assert "already running" in site.run("restore", site.archive, "--replace").stderr
    return site


def test_a_backup_moves_from_a_laptop_to_a_server_and_back(laptop, servers, bucket, tmp_path):
    load, contents = laptop.load, []
    archive = laptop.archive
    for name, environment in [("server", servers.environment | bucket), ("laptop", {})]:
        site = restored(tmp_path / name, archive, **environment).start()
        try:
            load.owner = site.sign_in(laptop.owner)
            load.wait_for_jobs()  # those that were under way go on
            contents.append((load.stored(load.owner), load.owner.get(f"/api/projects/{load.project}/")))
            assert load.owner.post("/api/projects/", name=name)["id"] > load.project
            archive = tmp_path / f"{name}.zip"
            assert site.run("backup", archive).returncode == 0
        finally:
            site.stop()
    assert contents[0] == contents[1]
    assert all(before <= set(found) for before, found in zip(laptop.before, contents[0][0], strict=True))


def test_nothing_is_overwritten_by_accident_or_by_a_damaged_backup(laptop, tmp_path):
    assert "exists already" in laptop.run("backup", laptop.archive).stderr
    assert "--replace" in laptop.run("restore", laptop.archive).stderr
    content = bytearray(laptop.archive.read_bytes())
    content[zipfile.ZipFile(laptop.archive).infolist()[1].header_offset + 500] ^= 1
    (tmp_path / "damaged.zip").write_bytes(content)
    refused = laptop.run("restore", tmp_path / "damaged.zip", "--replace")
    assert (refused.returncode, "is damaged" in refused.stderr) == (1, True)
    with sqlite3.connect(laptop.home / "kinesics.sqlite3") as database:
        assert database.execute("SELECT count(*) FROM studies_proposal").fetchone() == (len(laptop.load.answers),)
