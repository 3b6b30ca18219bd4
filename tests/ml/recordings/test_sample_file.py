import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.layouts import Layout
from kinesics_ml.recordings.recording import Recording
from kinesics_ml.recordings.sample_file import SampleFile, write_samples


class CountingFile(io.BytesIO):
    bytes_read = 0

    def read(self, size):
        self.bytes_read += size
        return super().read(size)


def store(times, values):
    file = CountingFile()
    ranges = write_samples(Recording(times, values.astype(np.float32), ("a", "b"), Layout("signals"), 100), file)
    file.seek(0)
    return SampleFile(file), ranges, file


TIMES = np.r_[0:30_000, 40_000:60_000] / 100  # a dropout from 300 to 400 s
VALUES = np.random.default_rng(0).normal(size=(len(TIMES), 2)).astype(np.float32)
VALUES[10_000:15_000, 1] = np.nan
SAMPLES = store(TIMES, VALUES)[0]


@given(st.floats(-10, 610), st.floats(0, 700), st.integers(1, 2000))
def test_peaks_survive_at_every_zoom(start, length, points):
    window = SAMPLES.signal(start, start + length, points)
    inside = VALUES[(start <= TIMES) & (start + length >= TIMES), 0]
    assert len(window.times) <= points + 3
    assert np.all(np.diff(window.times) >= 0)
    if len(inside):
        assert np.nanmin(window.low[:, 0]) <= inside.min()
        assert np.nanmax(window.high[:, 0]) >= inside.max()
    assert np.isin(window.high[:, 0], VALUES[:, 0]).sum() == np.isfinite(window.high[:, 0]).sum()


@pytest.mark.parametrize(("start", "end"), [(0, 600), (250, 450), (299, 401), (320, 330)])
def test_a_dropout_is_one_missing_point_and_never_a_zero(start, end):
    window = SAMPLES.signal(start, end, 500)
    (hole,) = np.flatnonzero(np.isnan(window.low[:, 0]))
    assert window.times[hole - 1] < 300 <= window.times[hole] < 400 == window.times[hole + 1]


def test_missing_values_hide_only_their_own_stretch():
    window = SAMPLES.signal(0, 299, 299)
    missing = window.times[np.isnan(window.low[:, 1])]
    assert (missing[0], missing[-1], len(missing)) == pytest.approx((100, 149, 50), abs=1)


def test_a_short_window_is_the_samples_at_their_own_times():
    for window in (SAMPLES.signal(20.47, 20.5, 100), SAMPLES.frames(20.47, 20.5)):
        assert (window.level, window.times.tolist()) == (0, TIMES[2046:2052].tolist())
        assert np.array_equal(window.low, VALUES[2046:2052])


def test_ten_times_the_length_reads_about_as_many_bytes():
    costs = []
    for frames in (50_000, 500_000):
        samples, _, file = store(np.arange(frames) / 100, np.zeros((frames, 2)))
        samples.signal(0, frames / 100, 1000)
        costs.append(file.bytes_read)
    assert costs[1] < 2 * costs[0]


def test_an_empty_channel_has_no_range():
    assert store(np.array([0, 0.01]), np.array([[1, np.nan], [-2, np.nan]]))[1] == [[-2, 1], None]


def test_a_file_of_another_version_is_refused():
    with pytest.raises(InputError, match="later version"):
        SampleFile(io.BytesIO(b"KINESICS-SAMPLES-2\n"))
