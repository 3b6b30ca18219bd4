import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kinesics_ml.errors import InputError


@pytest.fixture
def timed(read):
    """The channel holds each row's place in the file."""

    def read_times(times, name="time", **corrections):
        return read(f"{name};row\n" + "".join(f"{time};{row}\n" for row, time in enumerate(times)), **corrections)

    return read_times


@pytest.mark.parametrize(
    ("origin", "step", "unit"),
    [
        (0, 0.02, "s"),
        (980441, 20, "ms"),
        (18023769780, 20_000, "us"),
        (1576079627.004, 0.02, "s"),
        (1568115619267, 20, "ms"),
        (1568115619267 * 10**6, 2 * 10**7, "ns"),
        (1_500_000_000, 20_000, "us"),
        (45726.5, 0.02 / 86400, "days"),
    ],
)
def test_the_unit_follows_from_the_size_of_the_times(timed, origin, step, unit):
    found = timed([origin + step * row for row in range(50)]).settled()
    assert (found.reading.time_unit, found.recording.rate) == (unit, 50)
    assert found.recording.duration == pytest.approx(1, abs=1e-5)


def test_slow_serial_dates_are_not_read_as_seconds_since_midnight(timed):
    assert timed([45726.5 + row * 5 / 86400 for row in range(50)]).settled().recording.rate == 0.2
    minutes = [45726.5 + row / 1440 for row in range(50)]
    assert "s (1440 Hz) or days (0.01667 Hz)" in timed(minutes).question.text
    assert timed(minutes, time_unit="days").settled().recording.duration == pytest.approx(3000, abs=0.1)
    assert timed([45726.5 + row / 100 for row in range(50)]).settled().recording.rate == 100


@pytest.mark.parametrize(
    "times",
    [
        ["2025-03-30T01:59:59.750+01:00", "2025-03-30T03:00:00.000+02:00", "2025-03-30T01:00:00.25Z"],
        ["2025-03-10 17:21:13,000 -0500", "2025-03-10 17:21:13,250 -0500", "2025-03-10 17:21:13,500 -0500"],
        ["01/02/2025 23:59:59.75", "02/02/2025 00:00:00.00", "02/02/2025 00:00:00.25"],
        ["1/2/25 11:59:59.75 PM", "1/3/25 12:00:00.00 AM", "1/3/25 12:00:00.25 AM"],
        ["10 Mar 2025 17:21:13.5", "10 Mar 2025 17:21:13.75", "10 Mar 2025 17:21:14"],
        ["23:59:59.750", "00:00:00.000", "00:00:00.250"],
        ["20:59.75", "21:00.0", "21:00.25"],
    ],
)
def test_dates_keep_their_fractions_across_offsets_and_midnight(timed, times):
    found = timed(times).settled()
    assert (found.recording.times.tolist(), found.notes) == ([0, 0.25, 0.5], ())


@pytest.mark.parametrize("rate", [30, 55, 240, 256])
def test_times_rounded_to_milliseconds_still_give_the_rate(timed, rate):
    assert timed([round(1000 * row / rate) for row in range(2000)]).recording.rate == pytest.approx(rate, rel=1e-3)


def test_a_dropout_is_kept_and_does_not_lower_the_rate(timed):
    found = timed([20 * row for row in range(100) if not 40 <= row < 70])
    assert (found.recording.rate, found.recording.duration, found.recording.frames) == (50, 2, 70)
    assert found.notes == ("Dropouts: 1. The longest lasts 0.62 s, from 0.78 s.",)


def test_bursts_give_their_mean_rate_and_are_no_dropouts(timed):
    found = timed([100 * (row // 10) + row % 10 for row in range(1000)], "time_ms")
    assert found.recording.rate == pytest.approx(100, rel=0.01)
    assert [note.partition(":")[0] for note in found.notes] == ["Uneven times"]


def test_repeated_times_are_kept_and_reported(timed):
    found = timed([0, 20, 40, 40, 60, 80])
    assert found.recording.times.tolist() == [0, 0.02, 0.04, 0.04, 0.06, 0.08]
    assert "Repeated times: 1, first at 0.04 s" in found.notes[0]


def test_descending_times_are_read_from_the_end(timed):
    found = timed([60, 40, 20, 0])
    assert found.recording.values[:, 0].tolist() == [3, 2, 1, 0]
    assert "backwards" in found.notes[0]


def test_after_a_reset_time_carries_on_and_the_rows_keep_their_order(timed):
    found = timed([*range(5000, 5200, 20), *range(0, 200, 20)])
    assert found.recording.times.tolist() == [row / 50 for row in range(20)]
    assert found.recording.values[:, 0].tolist() == list(range(20))
    assert "reset 1 time, first on line 12" in found.notes[0]


def test_a_late_row_is_put_in_its_place(timed):
    assert timed([0, 20, 60, 40, 80, 100]).recording.values[:, 0].tolist() == [0, 1, 3, 2, 4, 5]


def test_one_garbled_time_does_not_stretch_the_recording(timed):
    assert timed([0, 20, 40, 999999, 80, 100, 120]).recording.duration == pytest.approx(0.14)


def test_rows_that_share_a_whole_second_are_spread_over_it(timed):
    found = timed([f"2015-04-30 12:08:{40 + row // 20}" for row in range(15, 100)]).settled().recording
    assert found.rate == 20
    assert np.allclose(np.diff(found.times), 0.05)


@pytest.mark.parametrize(
    "times",
    [
        ["1.57675E+12"] * 40,
        ["1.57675E+12"] * 20 + ["1.57676E+12"] * 20,
        [f"1/2/2025 12:0{row // 8}" for row in range(40)],
        [row * 17 % 40 for row in range(40)],
    ],
    ids=["one value", "two values", "whole minutes", "no order"],
)
def test_ruined_times_ask_for_the_rate(timed, times):
    with pytest.raises(InputError, match="What is its rate in Hz"):
        timed(times).settled()
    found = timed(times, rate=55).settled().recording
    assert (found.channels, found.duration) == (("row",), pytest.approx(40 / 55))


def test_steps_of_one_could_be_seconds_milliseconds_or_frames(timed):
    assert timed(range(20)).question.field == "time_unit"
    assert timed(range(20), time_unit="ms").settled().recording.rate == 1000
    assert timed(range(20), rate=30).settled().recording.duration == pytest.approx(20 / 30)


def test_good_times_come_before_a_rate_that_was_given_for_other_files(timed):
    assert timed(range(0, 400, 20), rate=55).recording.rate == 50
    assert timed(range(0, 400, 20), rate=55, time_column="").recording.rate == 55


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.integers(-50, 400), min_size=2, max_size=30).map(np.cumsum))
def test_whatever_the_times_they_start_at_zero_never_decrease_and_lose_no_row(timed, times):
    found = timed(times.tolist(), "time_ms", rate=50).recording
    assert found.times[0] == 0
    assert np.all(np.diff(found.times) >= 0)
    assert sorted(found.values[:, 0].tolist()) == list(range(len(times)))


def test_times_in_words_are_named_as_the_cause(read):
    assert "“time” are neither plain numbers nor dates" in read("time,a\n0 ms,1\n20 ms,2\n40 ms,3\n").question.text
