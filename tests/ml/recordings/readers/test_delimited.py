import numpy as np
import pytest

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.layouts import HANDS
from kinesics_ml.recordings.readers import columns, delimited
from kinesics_ml.recordings.readers.reading import Reading
from kinesics_ml.tables import write_xlsx
from tests.recording_files import logger_csv

CLEAN = logger_csv(20)
HEADER, BODY = CLEAN.split("\n", 1)
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and old Mac line ends": CLEAN.replace(",", "\t").replace("\n", "\r"),
    "aligned with spaces": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "a mark and Windows line ends": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "every cell quoted": "".join(f'"{line}"\n'.replace(",", '", "') for line in CLEAN.splitlines()),
    "titles": f"Logger 2.1, unit 7\nSubject,3\n,,\n\n{CLEAN}",
    "a commented header": f"% made today\n#{CLEAN}",
    "a row of units": f"time,ax,ay\nms,m/s2,m/s2\n{BODY}",
    "dashes for no unit": f"time_ms,ax,ay\nms,-,-\n{BODY}",
    "empty trailing fields": CLEAN.replace("\n", ",,\n"),
    "trailing fields in the data only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "empty rows and comments": CLEAN.replace("\n100,", "\n\n,,\n# paused\n100,") + ",,\n\n",
    "the header again, and a footer": CLEAN.replace("\n100,", f"\n{HEADER}\n100,") + "Total,1,2\nEnd of file\n",
    "a counter": "\n".join(f"{number or 'Sample Index'},{line}" for number, line in enumerate(CLEAN.splitlines())),
    "a workbook": write_xlsx({"s": (HEADER.split(","), [list(map(float, line.split(","))) for line in BODY.split()])}),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, how):
    found = read(SAVED[how]).settled().recording
    assert (found.channels, found.rate) == (("ax", "ay"), 50)
    assert found.times.tolist() == [row / 50 for row in range(20)]
    assert found.values.tolist() == [[row * 7 % 13 + 0.5, -row] for row in range(20)]


LOGGERS = {
    "Arduino's serial monitor": ("", "12:00:00.{ms:03} -> {value},1"),
    "Unity": ("time;head\n", "{s};({value}, 1.0)"),
    "pandas": (",t,a,b\n", "{row},{s},{value},1"),
    "Xsens": ("// Update Rate: 50.0Hz\nPacketCounter\tSampleTimeFine\ta\tb\n", "{row}\t{ms}0\t{value}\t1"),
    "a name before an epoch time": ("", "p1,1700000000{ms:03},{value},1;"),
    "separate date and time": ("Date;Time;a;b\n", "02.01.2025;10:00:00,{ms:03};{value};1"),
    "spaces and decimal commas": ("time a b\n", "0,{ms:03} {row},5 1,0"),
}


@pytest.mark.parametrize("logger", LOGGERS)
def test_other_loggers_habits(read, logger):
    header, line = LOGGERS[logger]
    lines = (line.format(row=row, s=row / 50, ms=20 * row, value=row + 0.5) + "\n" for row in range(40))
    found = read(header + "".join(lines)).settled().recording
    assert (found.rate, found.values.tolist()) == (50, [[row + 0.5, 1] for row in range(40)])


def test_batches_of_any_size_give_the_same_rows_and_lines(read, monkeypatch):
    text = logger_csv(60).replace("\n400,", "\n\n\n400,").replace(",-40", ",oops")
    whole = read(text)
    monkeypatch.setattr(delimited, "BATCH_CHARACTERS", 50)
    pieces = read(text)
    assert np.array_equal(pieces.recording.values, whole.recording.values, equal_nan=True)
    assert pieces.notes[0] == whole.notes[0] == "Took 1 cell without a number as missing, first on line 44."


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "inf", "#DIV/0!", '"', "1e99"])
def test_a_missing_value_is_not_zero_and_does_not_hide_the_rest_of_its_channel(read, cell):
    values = read(CLEAN.replace(",-5\n", f",{cell}\n")).recording.values[:, 1]
    assert np.flatnonzero(np.isnan(values)).tolist() == [5]
    assert values[6:].tolist() == [-row for row in range(6, 20)]


def test_two_rows_run_together_count_as_missing_not_as_shifted_values(read):
    found = read(CLEAN.replace(",-5\n", ",-5"))
    assert np.isnan(found.recording.values[5]).all()
    assert "too many cells" in found.notes[0]


def test_a_channel_that_starts_late_is_still_a_channel(read):
    text = "time,a,b\n" + "".join(f"{row / 100},1,{row if row > 400 else ''}\n" for row in range(500))
    assert read(text).recording.values[-1].tolist() == [1, 499]


def test_numbers_that_could_be_thousands_or_decimals_are_asked_about(read):
    text = "time,a\n" + "".join(f'{20 * row},"1,{row:03}"\n' for row in range(20))
    assert read(text).question.field == "decimal_mark"
    assert read(text, decimal_mark=".").settled().recording.values[1, 0] == 1001


@pytest.mark.parametrize(
    ("row", "value"),
    [
        ("{ms};1.{n:03}", None),
        ("{ms}\t{grouped}", None),
        ("{ms}\t1.{n:03}", 1.019),
        ("{ms},1.{n:03}", 1.019),
        ("0.{ms:03};1.{n:03}", 1.019),
        ("0,{ms:03};1.{n:03}", 1019),
    ],
)
def test_a_point_before_three_digits_is_asked_about_unless_the_rest_settles_it(read, row, value):
    rows = [row.format(n=n, ms=20 * n, grouped=f"{990 + n:,}".replace(",", ".")) for n in range(20)]
    found = read("\n".join(rows))
    assert (found.question.field if found.question else found.recording.values[-1, 0]) == (
        pytest.approx(value) if value else "decimal_mark"
    )


def test_decimal_commas_that_come_only_after_a_long_rest_are_read(read):
    text = "time_ms;a\n" + "".join(f"{20 * row};{'0' if row < 400 else '1,5'}\n" for row in range(500))
    assert read(text).settled().recording.values[-1, 0] == 1.5


def test_a_question_names_an_option_only_where_the_command_has_it(read):
    with pytest.raises(InputError, match="Sample rate: 100 Hz"):
        read(logger_csv(times=False)).settled()
    assert read("Sample rate: 100 Hz\n" + logger_csv(times=False)).settled().recording.rate == 100


def test_a_name_used_twice_keeps_both_columns(read):
    assert read(CLEAN.replace("ay", "ax")).recording.channels == ("ax", "ax (2)")


def test_a_rate_in_the_title_serves_where_there_are_no_times(read):
    assert read("// Sampling rate: 128 Hz\n" + logger_csv(times=False)).settled().recording.rate == 128


def test_labels_come_from_a_column_of_names_or_from_columns_of_flags(read):
    names = ["", "nod", "nod", "none", "shake", "nod"]
    rows = [f"{row / 10},{row},{name},{'x' * (row > 3)}\n" for row, name in enumerate(names)]
    found = read("time,a,Gesture,label_blink\n" + "".join(rows))
    assert found.recording.channels == ("a",)
    spans = [(mark.label, mark.start, mark.end) for mark in found.marks]
    assert spans == [("nod", 1, 3), ("shake", 4, 5), ("nod", 5, 6), ("blink", 4, 6)]


def test_one_row_for_each_joint_becomes_one_row_for_each_frame(read):
    joints = HANDS["webxr25"].joints
    present = [(0, "Left"), (0, "Right"), (1, "Right"), (2, "Left"), (2, "Right")]
    rows = [
        f"{frame / 50},{side},{joint},{frame},{at},0\n" for frame, side in present for at, joint in enumerate(joints)
    ]
    found = read("t,hand,joint,x,y,z\n" + "".join(rows)).recording
    left, right = found.layout.bodies
    assert (found.layout.name, found.frames, left.side) == ("webxr25", 3, "left")
    assert np.isnan(found.values[1, left.columns[3]]).all()
    assert found.values[1, right.columns[3]].tolist() == [1, 3, 0]


@pytest.mark.parametrize("title", ["", "sep=;\n", "Session 4\n\n", f"Session 4{';' * 62}\n{';' * 62}\n"])
def test_frames_without_a_hand_still_count_below_a_title(read, title):
    values = read(title + f"{';' * 62}\n" * 3 + f"0.5{';0.25' * 62}\n" * 9).recording.values
    assert np.isnan(values[:, 0]).tolist() == [True] * 3 + [False] * 9


def test_the_dhg_layout_is_known_by_its_file_name(read):
    found = read("".join(" ".join([f"0.{row}"] * 66) + " \n" for row in range(9)), "skeletons_world.txt").settled()
    assert (found.recording.layout.name, found.recording.rate, found.recording.frames) == ("dhg22", 30, 9)


def test_the_user_can_name_the_layout_of_nameless_columns(read):
    text = "".join(",".join(["0.5"] * 126) + "\n" for _ in range(5))
    assert [body.side for body in read(text, layout="mediapipe21").recording.layout.bodies] == ["left", "right"]
    with pytest.raises(InputError, match="needs 60 or 120 channels, and there are 126"):
        read(text, layout="leap20")


def test_any_joints_are_a_skeleton_once_the_bones_are_given(read):
    text = "time,hip_x,hip_y,hip_z,knee_x,knee_y,knee_z\n0,1,2,3,4,5,6\n0.02,1,2,3,4,5,6\n"
    body = read(text, bones=[["knee", "hip"]]).recording.layout.bodies[0]
    assert (body.joints, body.columns, body.bones) == (("knee", "hip"), ((3, 4, 5), (0, 1, 2)), ((0, 1),))


def test_what_was_understood_is_json_that_reads_the_next_file(read):
    saved = read(CLEAN, channels=["AY"]).reading.as_json()
    assert Reading.parse(saved).time_unit == "ms"
    assert read(logger_csv(30, seed=1), **saved).recording.channels == ("ay",)


def test_a_file_past_a_limit_is_refused(read, monkeypatch):
    with pytest.raises(InputError, match="2,001 columns"):
        read(",".join(["1"] * 2001))
    monkeypatch.setattr(columns, "MAX_VALUES", 50)
    with pytest.raises(InputError, match="more than 50 values"):
        read(CLEAN)
