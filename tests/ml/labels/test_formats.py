from contextlib import suppress
from dataclasses import replace

import numpy as np
import pympi
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from praatio import textgrid

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event
from kinesics_ml.labels.formats.choosing import FORMATS, read_labels
from kinesics_ml.labels.marks import place_marks
from kinesics_ml.recordings.layouts import Layout
from kinesics_ml.recordings.recording import Recording
from tests.recording_files import damaged, logger_csv

RECORDING = Recording(np.arange(3000) / 30, np.zeros((3000, 1), np.float32), ("a",), Layout("signals"), 30)
EVENTS = [Event('a "nod"', 333_333, 1_000_500), Event("日本語", 900_000, 2_000_000), Event("=1+1", 2_000_000, 10**8)]
LABELS = st.sampled_from(["nod", "=1+1", "日本語", 'say "a, b; c"', "<&>", "7", "'", "-"])
SPANS = st.lists(st.tuples(LABELS, st.integers(0, 90_000_000), st.integers(1000, 9_000_000)), min_size=1, max_size=6)
with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def read(tmp_path):
    def read_file(content, name="labels.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(tmp_path / name)

    return read_file


def spans(labels):
    return [
        (event.label, event.start_us / 1e6, event.end_us / 1e6) for event in place_marks(labels.marks, RECORDING)[0]
    ]


@pytest.mark.parametrize("name", FORMATS)
@with_fixtures
@given(SPANS)
def test_a_round_trip_is_exact_to_the_resolution_of_the_format(read, name, drawn):
    format, step = FORMATS[name], 1000 if name == "elan" else 1
    labels = read(
        format.write("a", 10**8, [Event(label, start, start + length) for label, start, length in drawn]),
        "a" + format.suffix,
    )
    events, problems = place_marks(labels.marks, RECORDING)
    rounded = [
        (label, *((time + step // 2) // step * step for time in (start, start + length)))
        for label, start, length in drawn
    ]
    assert sorted((event.label, event.start_us, event.end_us) for event in events) == sorted(rounded)
    assert (problems, labels.problems, len(labels.tiers)) == ([], [], 1)


@pytest.mark.parametrize("name", ["csv", "json"])
def test_our_own_formats_keep_who_or_what_made_an_event(read, name):
    event = replace(EVENTS[0], nucleus_us=500_001, confidence=0.25, origin="pseudo", author="a model")
    labels = read(FORMATS[name].write("walk", 10**8, [event]))
    assert (place_marks(labels.marks)[0], labels.marks[0].recording) == ((event,), "walk")


def test_other_programs_read_our_elan_and_praat_files(tmp_path):
    for name in ("elan", "praat"):
        (tmp_path / name).write_bytes(FORMATS[name].write("a", 10**8, EVENTS))
    eaf, grid = pympi.Eaf(str(tmp_path / "elan")), textgrid.openTextgrid(str(tmp_path / "praat"), False)
    assert eaf.get_annotation_data_for_tier("gestures") == [(333, 1001, 'a "nod"'), (2000, 100_000, "=1+1")]
    assert [tuple(entry) for entry in grid.getTier("gestures 2").entries] == [(0.9, 2, "日本語")]
    assert grid.getTier("gestures").entries[0].label == 'a "nod"'


def test_an_elan_file_with_fractional_milliseconds_is_read(read):
    content = FORMATS["elan"].write("a", 10**8, EVENTS[:1]).replace(b'"333"', b'"333.25"')
    assert spans(read(content)) == [('a "nod"', 0.33325, 1.001)]


@pytest.mark.parametrize(
    "text",
    [
        "Gesture;Start time (ms);End time (ms)\nnod;1500;2000\n",
        "label,start,end\nnod,1.5,2\nTotal,1.5,2\n",
        "label,start,end\n,ms,ms\nnod,1500,2000\n",
        "label,start,end\nnod,1.5 s,2000ms\n",
        "label,start_ms,duration (s)\nnod,1500,0.5\n",
        "label;start;end\nnod;1,500;2,000\n",
        "Gestures,Times,\nlabel,Start (frames),End (frames)\nnod,45,60\n",
        "onset,duration,event\n1.5,0.5,nod\n",
        "label,begin,stop\nnod,00:01.5,0:00:02\n",
        "label,start_frame,end_frame\nnod,45,60\n",
        "Observation id\tone\n\nTime\tSubject\tBehavior\tStatus\n1.5\t\tnod\tSTART\n2.0\t\tnod\tSTOP\n",
        "1,500000\t2,000000\tnod\n\\\t100\t200\n",
        "head\t\t00:00:01.500\t1500\t00:00:02.000\t2000\tnod\n",
        '{"Events": [{"Label": "nod", "Start": 1.5, "End": 2}]}',
        '[{"label": "nod", "start": 1.5, "end": "2"}]',
    ],
)
def test_labels_as_other_tools_write_them(read, text):
    assert spans(read(text)) == [("nod", 1.5, 2)]


def test_frames_may_have_thousands_separators(read):
    assert spans(read("label;start_frame;end_frame\nnod;900;1.200\n")) == [("nod", 30, 40)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('label,start_ms,end_ms\nnod,"1,500","2,000"\n', "line 2: “1,500” could have a thousands separator"),
        ("label;start;end\nnod;900;1.200\n", "line 2: “1.200” could have a thousands separator"),
        ("start,end,name\n1.5,2,nod\n", "needs a column “label”"),
        ("label,start\nnod,1.5\n", "needs a column “end”"),
        ("label,start_frame,end_ms\nnod,45,2000\n", "need the same unit"),
    ],
)
def test_doubtful_times_are_refused_with_their_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_an_order_may_stand_beside_those_of_its_gestures_that_have_times(read):
    assert read("label,start,end\nnod,1,2\nnod,,\nwink,,\n").orders == {"": ["nod", "wink"]}


def test_frames_counted_from_one_with_inclusive_ends_land_on_their_samples(read):
    for text, name in (("5;nod;1;3;nod;31;60;\n", "a.txt"), ("1 2\n1 1\n1 3 31 60\n", "subject_1_infos_sequences.txt")):
        assert [span[1:] for span in spans(read(text, name))] == [(0, 0.1), (1, 2)]


def test_an_instant_lasts_one_sample(read):
    assert spans(read("1.0\t1.0\tblink\n")) == [("blink", 1, 1.033333)]


def test_a_faulty_praat_interval_is_reported_with_its_line(read):
    content = FORMATS["praat"].write("a", 10**8, EVENTS[:1]).replace(b"xmax = 1.000500", b"xmax = 0.1")
    assert place_marks(read(content).marks, RECORDING)[1][0].startswith("labels.txt, line 20: ")


@pytest.mark.parametrize(
    "text", [logger_csv(), logger_csv(times=False), "time,x,label\n0.1,0.2,nod\n0.2,0.5,nod\n", "0.02,0.5\n0.04,0.7\n"]
)
def test_a_recording_is_not_taken_for_labels(read, text):
    assert read(text) is None


def test_one_labelled_channel_without_a_header_is_not_taken_for_audacity(read):
    assert read("".join(f"{row / 50},9.{row},nod\n" for row in range(50))) is None
    assert len(read("".join(f"{2 * row}.0\t{2 * row + 1}.5\tnod\n" for row in range(50))).marks) == 50


@settings(with_fixtures, max_examples=300)
@given(draw=st.data())
def test_a_damaged_file_gives_sound_events_or_a_message(read, draw):
    format = draw.draw(st.sampled_from(list(FORMATS.values())))
    with suppress(InputError):
        labels = read(draw.draw(damaged(format.write("a", 10**8, EVENTS))), "a" + format.suffix)
        events, _ = place_marks(labels.marks if labels else [], RECORDING)
        assert all(event.label and 0 <= event.start_us < event.end_us <= 10**8 for event in events)


@pytest.mark.parametrize(
    ("file", "count", "first"),
    [
        ("audacity_standard.txt", 61, ("SIL", 0, 0.77)),
        ("boris_aggregated_1.tsv", 18, ("s", 1.8, 8.125)),
        ("elan_speach.eaf", 43, ("How do you read this?", 1.04, 2.33)),
        ("elan_tab_speach.tsv", 43, ("How do you read this?", 1.04, 2.33)),
        ("label_studio_1.23_seconds.json", 3, ("pinch", 2.39, 3.59)),
        ("label_studio_frontend_example.json", 2, ("Voice", 1602708145233, 1602708375312)),
        ("praat_short.TextGrid", 22, ("m", 0.315, 0.385)),
        ("praat_long.TextGrid", 22, ("m", 0.315, 0.385)),
    ],
)
def test_files_of_real_tools_are_read(data, file, count, first):
    labels = read_labels(data / "samples/annotations" / file)
    mark = labels.marks[0]
    assert (len(labels.marks), labels.problems, (mark.label, round(mark.start, 3), round(mark.end, 3))) == (
        count,
        [],
        first,
    )


@pytest.mark.parametrize("mark", ["", ".", ",", " ", "'"])
def test_shrec_frames_may_have_thousands_marks(read, mark):
    labels = read(f"1;ONE;987;1{mark}034;TAP;1{mark}200;1{mark}260;\n2;TWO;1{mark}001;1{mark}100;\n")
    assert [(found.start, found.end) for found in labels.marks] == [(986, 1034), (1199, 1260), (1000, 1100)]


def test_every_annotation_of_a_real_elan_file_gets_a_time(data):
    file = data / "samples/annotations/elan_2.3_gesture_phases.eaf"
    labels = read_labels(file)
    assert (len(labels.marks), labels.problems) == (file.read_text().count("<ANNOTATION>"), [])
