import zipfile
from dataclasses import replace

import numpy as np
import pytest

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event
from kinesics_ml.recordings import archives
from kinesics_ml.recordings.dataset import Dataset
from kinesics_ml.recordings.folders import read_dataset, write_dataset
from kinesics_ml.recordings.simulation import hand_dataset
from tests.recording_files import logger_csv, zipped, zipped_folder


@pytest.fixture
def folder(tmp_path):
    """folder(labels="...") is a data set of the recordings a and b, two seconds each, with these tables."""

    def make(**tables):
        (tmp_path / "recordings").mkdir()
        for name in "ab":
            (tmp_path / f"recordings/{name}.csv").write_text(logger_csv())
        for name, text in ({"recordings": "recording,participant,split\na,p1,train\nb,p2,test\n"} | tables).items():
            (tmp_path / f"{name}.csv").write_text(text)
        return tmp_path

    return make


def test_a_round_trip_keeps_everything_also_through_a_zip(tmp_path):
    first = hand_dataset(people=1, recordings=1, gestures=2).entries[0]
    accepted = Event("=1+1", 1, 2_000_001, 500_000, 0.75, "accepted", "日本語")
    entries = (
        first,
        replace(first, name="../CON: a/b", events=(accepted,), coverage=((0, 1_500_000),)),
        replace(first, name="Order", events=(), order=("grab", "wave", "grab"), split="test"),
        replace(first, name="order", events=(), coverage=()),
        replace(first, name="007", events=(), coverage=(), split="unlabelled"),
    )
    write_dataset(Dataset("hands", entries), tmp_path / "hands")
    (tmp_path / "hands.zip").write_bytes(zipped_folder(tmp_path / "hands"))
    for copy in (read_dataset(tmp_path / "hands"), read_dataset(tmp_path / "hands.zip")):
        assert (copy.name, copy.problems) == ("hands", ())
        assert tuple(replace(entry, load=first.load) for entry in copy.entries) == entries
        assert np.array_equal(copy.entries[1].load().values, first.load().values)


def test_writing_never_overwrites(folder):
    path = folder()
    with pytest.raises(InputError, match="not empty"):
        write_dataset(read_dataset(path), path)


def test_faulty_labels_are_listed_with_their_lines_and_the_rest_are_read(folder):
    rows = ["a,nod,0.5,1", "a,nod,1,0.5", "a,nod,1,2.5", "a,nod,one,2", "c,nod,0,1.5", "b,nod,1,2.009"]
    dataset = read_dataset(folder(labels="\n".join(["recording,label,start,end", *rows])))
    lines = [f"labels.csv, line {line}" for line in (3, 4, 5, 6)]
    assert sorted(problem[:18] for problem in dataset.problems) == [*lines, "“a” may lack a lab"]
    assert [entry.events for entry in dataset.entries] == [
        (Event("nod", 500_000, 10**6),),
        (Event("nod", 10**6, 2 * 10**6),),
    ]


@pytest.mark.parametrize(
    "row", ["a,nod,1,0.5", "a,nod,1,9", "a,nod,one,2", "a,nod,1,", "a,nod,,", "a,,1,2", "a,nod,1,5,1,7"]
)
def test_a_recording_that_lost_a_label_is_not_complete(folder, row):
    lossy, whole = read_dataset(
        folder(labels=f"recording,label,start,end\na,nod,0,1\n{row}\nb,nod,0,1\nb,,,\n")
    ).entries
    assert (len(lossy.events), lossy.order, lossy.coverage, whole.coverage) == (1, (), (), None)


@pytest.mark.parametrize(
    ("names", "complete"),
    [("a,,b", ""), ("a,bb", "a"), ("a,aa,a,b", "b"), ("a,removed,b", "ab")],
)
def test_a_label_of_an_unknown_recording_leaves_those_incomplete_that_it_may_be_of(folder, names, complete):
    rows = "".join(f"{name},nod,0,1\n" for name in names.split(","))
    dataset = read_dataset(folder(labels=f"recording,label,start,end\n{rows}"))
    assert "".join(entry.name for entry in dataset.entries if entry.coverage is None) == complete


def test_labels_and_people_match_in_any_case_but_for_lone_letters(folder):
    path = folder(
        recordings="Recording,Subject,Set\na,P1,train\nb,p1,test\n",
        labels="recording,label,start,end\na,nod,0,1\na,Nod,1,2\nb,Nod,0,1\nb,a,1,1.5\nb,A,1.5,2\n",
        coverage="recording,start (ms),end (ms)\na,0,500\n",
    )
    a, b = read_dataset(path).entries
    assert [event.label for event in (*a.events, *b.events)] == ["Nod", "Nod", "Nod", "a", "A"]
    assert (a.participant, b.participant, b.split, a.coverage) == ("P1", "P1", "test", ((0, 500_000),))


def test_tables_may_be_saved_by_a_spreadsheet(folder):
    path = folder(
        recordings="My study;;\nRecording;Participant;Split\nA.csv;p1;Unlabeled\nb;p2; TEST\n",
        labels="Recording;Label;Start;End\nb;nod;0,5;1\n",
    )
    unlabelled, test = read_dataset(path).entries
    assert (unlabelled.split, unlabelled.coverage, test.split, test.events[0].start_us) == (
        "unlabelled",
        (),
        "test",
        500_000,
    )


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ({"recordings": "recording,split\na,train\nb,tset\n"}, "line 3: the split “tset”"),
        ({"recordings": "recording,split\na,train\na,test\n"}, "line 3: “a” is listed twice"),
        ({"recordings": "recording,split\na,test\nb,\n"}, "line 3: the split is empty, below “test”"),
        ({"coverage": "recording,start,end\na,2,1\n"}, "coverage.csv, line 2"),
    ],
)
def test_a_doubt_about_splits_or_coverage_stops_the_reading(folder, tables, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(folder(**tables))


def test_a_damaged_recording_troubles_only_whoever_loads_it(folder):
    path = folder(labels="recording,label,start,end\nb,nod,0,1\n")
    (path / "recordings/b.csv").write_bytes(b"\xff")
    train, test = read_dataset(path).entries
    assert train.load().frames == 100
    with pytest.raises(InputError, match=r"b\.csv"):
        test.load()


def test_a_zip_cannot_write_outside_its_folder(tmp_path):
    (tmp_path / "a.zip").write_bytes(
        zipped({"../../up.csv": "1", "/root.csv": "2", "__MACOSX/._x": "3", "up.csv/x": "4"})
    )
    problems = archives.unpack(tmp_path / "a.zip", tmp_path / "out")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.zip", "out", "root.csv", "up.csv"]
    assert len(problems) == 1


def test_a_zip_that_swells_is_refused_before_anything_is_written(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("zeros.csv", "0")
        archive.infolist()[0].file_size = 3 * 10**9
    with pytest.raises(InputError, match=r"would unpack to 3\.0 GB"):
        archives.unpack(tmp_path / "a.zip", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_shrec_has_its_published_streams_and_gestures(data):
    dataset = read_dataset(data / "shrec2021")
    assert (len(dataset.select("train")), len(dataset.select("test")), dataset.problems) == (108, 72, ())
    assert sum(len(entry.events) for entry in dataset.select("test")) == 270


@pytest.mark.parametrize(
    ("rows", "complete"),
    [
        ("aa,nod,0,0.4|a,nod,0.5,1|b,nod,0,2", "b"),
        ("a,nod,0,1|aa,nod,1,1.5|b,nod,0,2", "b"),
        ("a,nod,0,2|bb,nod,0,0.5|b,nod,1,2", "a"),
        ("a,nod,0,1|b,nod,0,2|aa,nod,1,2", "b"),  # added at the end
        ("a,nod,0,1|other,nod,1,1.5|b,nod,0,2", "b"),
        ("a,nod,,|a,tilt,,|aa,nod,,|b,nod,0,1|b,nod,1,2", "b"),
        ("a,nod,0,1|b,nod,0,1|c,nod,0.2,1", "ab"),  # c is a recording that is not here
        ("a,nod,0,1|b,nod,0,1|c,nod,1,1.5|c,nod,1.5,2", "ab"),
        ("a,nod,,|b,nod,,|c,nod,,", "ab"),
    ],
)
def test_a_recording_whose_name_may_be_misspelt_on_one_row_is_not_complete(folder, rows, complete):
    dataset = read_dataset(folder(labels="recording,label,start,end\n" + rows.replace("|", "\n")))
    assert "there is no recording" in dataset.problems[0]
    assert "".join(entry.name for entry in dataset.entries if entry.coverage is None) == complete
