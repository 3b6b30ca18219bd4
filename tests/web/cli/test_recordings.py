import json
import subprocess
import sys

from tests.recording_files import logger_csv


def kinesics(*arguments):
    return subprocess.run([sys.executable, "-m", "kinesics_web", *map(str, arguments)], capture_output=True, text=True)


def test_inspect_asks_for_a_missing_rate_and_then_describes_the_file(tmp_path):
    (tmp_path / "a.csv").write_text(logger_csv(times=False))
    refused = kinesics("inspect", tmp_path / "a.csv", "--json")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr == "kinesics: a.csv: It has no times. What is its rate in Hz? Give it with --rate.\n"
    facts = json.loads(kinesics("inspect", tmp_path / "a.csv", "--rate", 25, "--json").stdout)
    assert (
        facts.items()
        >= {"frames": 100, "channels": ["ax", "ay"], "rate": 25, "duration": 4, "layout": "signals"}.items()
    )


def test_upload_makes_a_data_set_of_a_folder_and_names_the_file_that_failed(site, tmp_path):
    (tmp_path / "walks/p1").mkdir(parents=True)
    for name, text in {"a.csv": logger_csv(times=False), "a.txt": "1\t2\tnod\n", "b.csv": "no numbers"}.items():
        (tmp_path / "walks/p1" / name).write_text(text)
    project = site.new_project()
    arguments = ("upload", tmp_path / "walks", "--to", f"{site.url}/projects/{project}/", "--rate", 25)
    assert "401" in kinesics(*arguments, "--token", "wrong").stderr
    sent = kinesics(*arguments, "--token", site.owner.token)
    assert (sent.returncode, [line.split()[0] for line in sent.stdout.splitlines()]) == (
        1,
        ["imported", "imported", "failed"],
    )
    (dataset,) = site.owner.get(f"/api/projects/{project}/datasets/")["results"]
    (recording,) = site.owner.get(f"/api/datasets/{dataset['id']}/recordings/")["results"]
    assert (dataset["name"], recording["duration"], recording["gestures"]) == ("walks", 4, 1)
