import math
import os

import pytest

from kinesics_ml.errors import InputError
from kinesics_web.streaming.lines import open_standard_input, read_line


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,3",
        "1.5, -2, 3,",
        "1.5 -2  3",
        "1,5;-2;3",
        "1,5 -2 3,0",
        "1,5\t-2\t3",
        "1.5, -2, 3;",
        '"1.5","-2","3"',
        "x:1.5 y: -2 z=3",
    ],
)
def test_lines_as_devices_print_them_give_the_same_sample(text):
    assert read_line(text).values == [1.5, -2, 3]


def test_an_empty_field_is_a_missing_value_and_words_are_no_sample():
    assert [math.isnan(value) for value in read_line("1,,3").values] == [False, True, False]
    assert read_line("BNO055 found at 0x28").values == []


@pytest.fixture
def piped(monkeypatch):
    def read(text, **options):
        reader, writer = os.pipe()
        os.write(writer, text.encode())
        os.close(writer)
        with os.fdopen(reader) as file:
            monkeypatch.setattr("sys.stdin", file)
            source = open_standard_input(**options)
            return source, [batch for batch in source.batches if batch.times]

    return read


def test_a_header_names_the_channels_and_a_column_of_times_gives_the_rate(piped):
    source, (batch,) = piped("Starting\r\nTime,a,b\r\n1000,1,2\r\n1020,3,4\r\n\r\n1040,5,6", time_unit="ms")
    assert (batch.times, batch.values) == (pytest.approx([1, 1.02, 1.04]), [[1, 2], [3, 4], [5, 6]])
    assert (source.channels, source.rate, source.clock) == (["a", "b"], 50, "device")


@pytest.mark.parametrize("name", ["time_ms", "Timestamp (ms)", "t[ms]"])
def test_a_column_of_times_may_name_its_unit(piped, name):
    source, _ = piped(f"{name},a\n1000,1\n1020,3\n1040,5\n")
    assert (source.channels, source.rate) == (["a"], 50)


def test_a_damaged_line_counts_as_a_lost_sample_and_keeps_its_place_in_time(piped):
    source, (before, after) = piped("1,2,3\n4,5,6\n7,8\nBattery low\n1,2,3\n", rate=10)
    assert source.channels == 3
    assert (before.times, after.times, after.lost) == ([0, 0.1], [0.3], 1)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("", "No lines of numbers"), ("1,2\n3,4\n", "Give --rate"), ("time,a\n0,1\n10,2\n", "Check --time-unit")],
)
def test_what_cannot_be_understood_names_the_cause(piped, text, reason):
    with pytest.raises(InputError, match=reason):
        piped(text)
