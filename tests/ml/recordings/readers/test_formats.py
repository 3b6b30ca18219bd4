import io
import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.layouts import HANDS
from kinesics_ml.recordings.readers import read_recording
from kinesics_ml.recordings.readers.arrays import write_parquet
from kinesics_ml.recordings.readers.understand import understand
from kinesics_ml.tables import write_xlsx
from tests.recording_files import damaged, logger_csv, saved, xdf

ARM = """HIERARCHY
ROOT hip
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT elbow
  {
    OFFSET 2 0 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 1 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.025
0 0 0 0 0 0 0 0 0
10 0 0 90 0 0 90 0 90
"""
POINTS = [{"x": at, "y": 0.5, "z": 0} for at in range(21)]
XR_NAMES = [joint.replace("_", "-" if "thumb" in joint else "-finger-") for joint in HANDS["webxr25"].joints]
JSON_FRAMES = {
    "mediapipe tasks": ({"landmarks": [POINTS], "handedness": [[{"categoryName": "Left"}]]}, "mediapipe21", "left"),
    "mediapipe solutions": (
        {"multiHandLandmarks": [POINTS], "multiHandedness": [{"label": "Right"}]},
        "mediapipe21",
        "right",
    ),
    "mediapipe arrays": (
        {"hands": [{"handedness": "Right", "landmarks": [[at, 0.5, 0] for at in range(21)]}]},
        "mediapipe21",
        "right",
    ),
    "webxr by name": (
        {
            "hands": {
                "left": {
                    "joints": {name: {"position": [at, 0.5, 0], "radius": 0.01} for at, name in enumerate(XR_NAMES)}
                }
            }
        },
        "webxr25",
        "left",
    ),
    "webxr listed": (
        {
            "handedness": "right",
            "joints": [
                {"jointName": name, "position": {"x": at, "y": 0.5, "z": 0, "w": 1}} for at, name in enumerate(XR_NAMES)
            ],
        },
        "webxr25",
        "right",
    ),
}


@pytest.mark.parametrize("shape", JSON_FRAMES)
def test_hands_in_json_are_found_and_a_frame_without_one_is_missing(read, shape):
    hand, layout, side = JSON_FRAMES[shape]
    frames = [{"timestamp": 0, **hand}, {"timestamp": 20}, {"timestamp": 40, **hand}]
    for text in (json.dumps({"frames": frames}), "\n".join(map(json.dumps, frames))):
        found = read(text, "hand.json").settled().recording
        body = found.layout.bodies[0]
        assert (found.layout.name, body.side, found.rate) == (layout, side, 50)
        assert found.values[2, body.columns[8]].tolist() == [8, 0.5, 0]
        assert np.isnan(found.values[1]).all()


def test_json_may_hold_columns_and_state_its_rate(read):
    found = (
        read(json.dumps({"sample_rate": 25, "acc": [[1, 2, 3], [4, 5, 6]], "light": [7, 8]}), "a.json")
        .settled()
        .recording
    )
    assert (found.channels, found.rate, found.values[1].tolist()) == (
        ("acc_x", "acc_y", "acc_z", "light"),
        25,
        [4, 5, 6, 8],
    )


def test_json_nested_without_end_is_refused(read):
    with pytest.raises(InputError, match="nested"):
        read("[" * 100_000, "a.json")


def test_a_bvh_file_that_ends_too_soon_says_so(read):
    with pytest.raises(InputError, match="it ends too soon"):
        read(ARM.partition("MOTION")[0], "arm.bvh")


def test_bvh_joints_turn_with_their_parents_in_the_stated_order(read):
    found = read(ARM, "arm.bvh").settled().recording
    assert (found.rate, found.layout.bodies[0].bones) == (40, ((0, 1), (1, 2)))
    assert np.allclose(found.values, [[0, 0, 0, 2, 0, 0, 3, 0, 0], [10, 0, 0, 10, 2, 0, 10, 2, -1]], atol=1e-6)


def test_our_parquet_keeps_a_skeleton_its_rate_and_its_missing_values(read):
    arm = read(ARM, "arm.bvh").recording
    arm.values[1, 4] = np.nan
    copy = read(saved(lambda file: write_parquet(arm, file)), "arm.parquet").settled().recording
    assert (copy.layout, copy.rate, copy.channels) == (arm.layout, 40, arm.channels)
    assert np.array_equal(copy.values, arm.values, equal_nan=True)


def test_parquet_may_have_dates_for_times(read):
    times = [datetime(2025, 1, 1, tzinfo=UTC) + timedelta(milliseconds=20 * row) for row in range(5)]
    found = read(
        saved(pl.DataFrame({"when": times, "a": range(5), "on": [True] * 5}).write_parquet), "a.parquet"
    ).recording
    assert (found.rate, found.channels) == (50, ("a", "on"))


def test_an_array_of_joints_is_a_hand_once_its_rate_is_given(read):
    content = saved(lambda file: np.save(file, np.arange(630.0).reshape(10, 21, 3)))
    assert read(content, "a.npy").question.field == "rate"
    found = read(content, "a.npy", rate=30).settled().recording
    assert (found.layout.name, found.values[1, :3].tolist()) == ("mediapipe21", [63, 64, 65])


def test_an_array_of_objects_is_never_unpickled(read):
    with pytest.raises(InputError, match="not a plain NumPy array"):
        read(saved(lambda file: np.save(file, np.array([{}, {}]))), "a.npy")


def test_an_xdf_file_with_two_streams_asks_which_is_wanted(read):
    content = xdf({"eeg": 100, "imu": 50})
    assert read(content, "a.xdf").question.field == "stream"
    found = read(content, "a.xdf", stream="imu").settled().recording
    assert (found.rate, found.values[:3, 0].tolist()) == (50, [0, 1, 2])


def test_an_xdf_file_that_was_cut_off_says_so(read, data):
    content = (data / "samples/recordings/minimal.xdf").read_bytes()
    whole, cut = (read(part, "a.xdf").notes for part in (content, content[: content.index(b"<first_timestamp>") - 60]))
    assert ("cut off" in str(whole), "cut off" in str(cut)) == (False, True)


def edf(path):
    from pyedflib import highlevel

    headers = [highlevel.make_signal_header(name, sample_frequency=rate) for name, rate in (("eog", 20), ("pulse", 10))]
    highlevel.write_edf(str(path), [np.arange(40.0), np.arange(20.0)], headers, {"annotations": [[0.5, 0.25, "blink"]]})
    return path.read_bytes()


def test_edf_gives_its_slower_channels_and_its_annotations(read, tmp_path):
    found = read(edf(tmp_path / "made.edf"), "a.edf").settled()
    assert found.recording.values[:4].round().tolist() == [[0, 0], [1, 0], [2, 1], [3, 1]]
    assert [(mark.label, mark.start, mark.end) for mark in found.marks] == [("blink", 0.5, 0.75)]


@pytest.fixture(scope="module")
def sound_files(tmp_path_factory):
    leap = {"timestamp": 1, "hands": [{"id": 1, "palmPosition": [1, 2, 3]}], "pointables": []}
    return {
        "a.csv": logger_csv(8).encode(),
        "b.csv": b"Time;Hand;Joint;x;label\n"
        + b"".join(b"12:00:0%d,5;L;%c;1,5;a\n" % (n // 2, 97 + n % 2) for n in range(8)),
        "a.bvh": ARM.encode(),
        "a.json": json.dumps([{"t": 20 * n, **JSON_FRAMES["mediapipe arrays"][0]} for n in range(2)]).encode(),
        "b.json": json.dumps([leap, leap | {"timestamp": 9000}]).encode(),
        "a.npy": saved(lambda file: np.save(file, np.ones((4, 2)))),
        "a.parquet": saved(pl.read_csv(io.StringIO(logger_csv(8))).write_parquet),
        "a.xlsx": write_xlsx({"s": (["time", "a"], [[0, 1], [0.1, 2]])}),
        "a.xdf": xdf({"eeg": 10}),
        "a.edf": edf(tmp_path_factory.mktemp("edf") / "a.edf"),
    }


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(draw=st.data())
def test_a_damaged_file_gives_a_sound_recording_or_a_message(read, sound_files, draw):
    name = draw.draw(st.sampled_from(sorted(sound_files)))
    with suppress(InputError):
        found = read(draw.draw(damaged(sound_files[name])), name)
        recording = found.recording
        assert recording.values.shape == (recording.frames, len(recording.channels))
        assert recording.times[0] == 0
        assert np.all(np.diff(recording.times) >= 0)
        assert 0 < recording.duration < 2e9
        json.dumps(found.as_json(), allow_nan=False)


@pytest.mark.parametrize(
    ("file", "frames", "channels", "rate", "layout", "hands"),
    [
        ("shrec2021/sequences/8.txt", 780, 60, 50, "leap20", 1),
        ("shrec2021/sequences/64.txt", 2233, 60, 50, "leap20", 1),
        ("ipn/1CM1_4_R_#229.txt", 3751, 63, 30, "mediapipe21", 1),
        ("mediapipe_two_hands.csv", 518, 126, 30, "mediapipe21", 2),
        ("openxr_long_form.csv", 5, 156, None, "openxr26", 2),
        ("leap_frames.json", 87, 120, 114, "leap20", 2),
        ("two_hands.bvh", 188, 129, 53.3, "skeleton", 1),
        ("jins_meme.csv", 1470, 9, 100, "signals", 0),
        ("jins_meme_no_header.csv", 4048, 15, 11, "signals", 0),
        ("openbci.txt", 22490, 22, 250, "signals", 0),
        ("emotiv_eyebrows.csv", 9210, 33, 256, "signals", 0),
        ("edge_ml_labelled.csv", 2024, 9, 50, "signals", 0),
        ("minimal.xdf", 9, 3, 10, "signals", 0),
        ("subsecond.edf", 89344, 1, 128, "signals", 0),
    ],
)
def test_files_of_real_devices_are_read(data, file, frames, channels, rate, layout, hands):
    found = read_recording(data / "samples/recordings" / file)
    assert (found.values.shape, found.layout.name, len(found.layout.bodies)) == ((frames, channels), layout, hands)
    assert rate is None or found.rate == pytest.approx(rate, rel=0.02)


@pytest.mark.parametrize(
    ("raw", "published"),
    [
        ("shrec2021/sequences/8.txt", "shrec2021/recordings/8"),
        ("ipn/1CM1_4_R_#229.txt", "ipn-hand/recordings/1CM1_4_R_229"),
    ],
)
def test_a_corpus_file_gives_the_joints_of_its_data_set(data, raw, published):
    ours, theirs = read_recording(data / "samples/recordings" / raw), pl.read_parquet(data / f"{published}.parquet")
    assert ours.channels == tuple(theirs.columns[1:])
    assert np.allclose(ours.values, theirs.drop("time").to_numpy(), atol=1e-3, equal_nan=True)


def test_real_times_that_a_spreadsheet_rounded_need_the_rate(data):
    file = data / "samples/recordings/glasses_imu_rounded_times.csv"
    assert understand(file).question.field == "rate"
    assert read_recording(file, rate=55).duration == pytest.approx(1537 / 55)


def test_the_zeros_that_brekel_pads_with_do_not_shift_the_hand_that_it_saw(data):
    found = read_recording(data / "samples/recordings/two_hands.bvh")
    frame = dict(zip(found.channels, found.values[116].tolist(), strict=True))
    assert [frame[f"RightHand_{axis}"] for axis in "xyz"] == pytest.approx([3.90172, 9.60375, 31.61609])
    assert np.isnan(frame["LeftHand_x"])
