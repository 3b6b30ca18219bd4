from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinesics_ml.errors import InputError
from kinesics_ml.models.resampling import Resampler
from kinesics_ml.recordings.simulation import simulate_eyewear


def open_stream(model, recording, **options):
    return model.stream(recording.channels, recording.layout, recording.rate, **options)


def play(stream, times, values, sizes):
    events, start = [], 0
    for size in cycle(sizes):
        events += stream.push(times[start : start + size], values[start : start + size]).events
        if (start := start + size) >= len(times):
            return events + stream.finish().events


def assert_same(found, expected):
    assert [(e.label, e.announced_us) for e in found] == [(e.label, e.announced_us) for e in expected]
    for one, other in zip(found, expected, strict=True):
        assert (one.start_us, one.end_us) == pytest.approx((other.start_us, other.end_us), abs=100)
        assert one.confidence == pytest.approx(other.confidence, abs=1e-4)


def roughen(recording, seed):
    """Jitter, lost samples, a gap, and a silence long enough to restart the model."""
    rng = np.random.default_rng(seed)
    times = np.sort(recording.times + rng.uniform(0, 0.02, recording.frames))
    times[-40:] += 100
    kept = rng.random(recording.frames) > 0.05
    kept[30:80] = False
    return replace(recording, times=times[kept] - times[kept][0], values=recording.values[kept])


@settings(max_examples=20)
@given(st.lists(st.integers(0, 300), min_size=1, max_size=6).filter(any), st.integers(0, 5), st.booleans())
def test_streaming_in_any_batches_gives_the_events_of_annotating(live, sizes, seed, rough):
    recording, _ = simulate_eyewear(4, seed=seed)
    recording = roughen(recording, seed) if rough else recording
    expected = live.annotate(recording)
    assert expected
    assert_same(play(open_stream(live, recording), recording.times, recording.values, sizes), expected)


def test_an_event_needs_every_sample_up_to_its_announcement_and_none_after(live):
    recording, _ = simulate_eyewear(3, seed=7)
    events = live.annotate(recording)
    assert len(events) == 3
    for index, event in enumerate(events):
        needed = np.searchsorted(recording.times, event.announced_us / 1e6 - 1e-6) + 1
        stream = open_stream(live, recording)
        assert_same(stream.push(recording.times[: needed - 1], recording.values[: needed - 1]).events, events[:index])
        last = slice(needed - 1, needed)
        assert_same(stream.push(recording.times[last], recording.values[last]).events, [event])


def test_the_clocks_origin_does_not_matter(live):
    recording, _ = simulate_eyewear(3, seed=7)
    found = play(open_stream(live, recording), recording.times + 1.8e9, recording.values, [50])
    assert [event.label for event in found] == [event.label for event in live.annotate(recording)]


def test_more_sensitivity_announces_sooner(live):
    recording, _ = simulate_eyewear(8, seed=7)
    eager, wary = (
        play(open_stream(live, recording, sensitivity=value), recording.times, recording.values, [100])
        for value in (0.95, 0)
    )
    assert len(eager) >= len(wary)
    assert [event.announced_us for event in eager] < [event.announced_us for event in wary]


def test_probabilities_come_for_every_step(live):
    recording, _ = simulate_eyewear(1)
    update = open_stream(live, recording).push(recording.times, recording.values)
    assert update.probabilities.shape == (recording.frames // live.card.inputs.frames_per_step, 9)
    np.testing.assert_allclose(update.probabilities.sum(1), 1, atol=1e-4)
    np.testing.assert_allclose(np.diff(update.times), live.card.inputs.step)


def test_a_bad_batch_is_refused_and_the_stream_goes_on(live):
    recording, _ = simulate_eyewear(2, seed=7)
    stream = open_stream(live, recording)
    stream.push(recording.times[:10], recording.values[:10])
    for times in ([0.01], [np.nan], [np.inf]):
        with pytest.raises(InputError, match="never go back"):
            stream.push(times, recording.values[:1])
    with pytest.raises(InputError, match="20 values"):
        stream.push([1.0], [[1.0, 2.0]])
    with pytest.raises(InputError, match="from 0 to 1"):
        stream.sensitivity = 2
    assert_same(play(stream, recording.times[10:], recording.values[10:], [99]), live.annotate(recording))


def test_resampling_bridges_a_short_gap_and_leaves_a_long_one_missing():
    times = np.array([0, 0.1, 0.4, 1.0, 1.1])
    ((frames, needed),) = Resampler(10, 10).push(times, (10 * times[:, None]).astype(np.float32))
    np.testing.assert_allclose(frames[:, 0], [0, 1, 2, 3, 4, *[np.nan] * 5, 10, 11], atol=1e-5)
    assert needed.tolist() == [0, 0.1, 0.4, 0.4, 0.4, *[1.0] * 6, 1.1]
