import csv
import json
import subprocess
import sys

import pytest

from kinesics_ml.recordings.folders import write_dataset
from kinesics_ml.recordings.simulation import eyewear_dataset
from tests.ml.models.trained import hand_model, live_model


def run(*arguments, succeeds=True):
    done = subprocess.run([sys.executable, "-m", "kinesics_web", *map(str, arguments)], capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stderr
    assert "Traceback" not in done.stderr
    return done


def table(*arguments):
    return list(csv.DictReader(run(*arguments).stdout.splitlines()))


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "eyewear"
    write_dataset(eyewear_dataset(), folder)
    return folder


@pytest.fixture
def model():
    return live_model().folder


def test_train_and_calibrate_write_models_and_keep_standard_output_clean(dataset, tmp_path):
    done = run("train", dataset, "--out", tmp_path / "one", "--live", "--seed", 3, "--effort", 0.005, "--threads", 1)
    assert not done.stdout
    assert "Validation score" in done.stderr
    run("calibrate", tmp_path / "one", dataset, "--participant", "p4", "--out", tmp_path / "two", "--effort", 0.02)
    card = json.loads((tmp_path / "two" / "card.json").read_text())
    assert (card["format"], card["live"], card["seed"], card["calibrated_for"]) == (2, True, 3, "p4")


def test_annotate_gives_the_same_rows_for_a_data_set_and_for_its_files(model, dataset):
    rows = table("annotate", model, dataset, "--split", "test", "--participant", "p4")
    assert list(rows[0]) == ["recording", "label", "start", "end", "nucleus", "confidence", "announced"]
    assert all(float(row["start"]) <= float(row["nucleus"]) < float(row["end"]) for row in rows)
    assert rows == table("annotate", model, *(dataset / "recordings" / f"p4_take{n}.parquet" for n in (2, 3)))


def test_classify_gives_a_row_for_each_recording(model, dataset):
    rows = table("classify", model, dataset, "--split", "test")
    assert list(rows[0]) == ["recording", "label", "confidence"]
    assert [row["recording"] for row in rows] == ["p4_take2", "p4_take3"]


def test_evaluate_scores_the_test_split(model, dataset):
    report = json.loads(run("evaluate", model, dataset, "--json").stdout)
    assert (report["recordings"], report["gestures"]) == (2, 32)
    assert f"{report['sequence_accuracy']:.1%}" in run("evaluate", model, dataset).stdout


def test_bad_input_names_its_cause(model, dataset, tmp_path):
    assert "has no card.json" in run("annotate", tmp_path, dataset, succeeds=False).stderr
    assert "participant “nobody”" in run("classify", model, dataset, "--participant", "nobody", succeeds=False).stderr
    assert "no recipe “magic”" in run("train", dataset, "--out", tmp_path, "--recipe", "magic", succeeds=False).stderr
    done = run("annotate", hand_model().folder, dataset, succeeds=False)
    assert "p1_take1: The model reads the layout" in done.stderr
    assert not done.stdout


def test_a_brief_training_already_annotates_real_hands(data, tmp_path):
    run("train", data / "shrec2021", "--out", tmp_path, "--effort", 0.05, "--threads", 1)
    assert json.loads(run("evaluate", tmp_path, data / "shrec2021", "--json").stdout)["sequence_accuracy"] > 0.7
