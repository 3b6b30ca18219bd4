import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesics_ml.errors import InputError
from kinesics_web.live.timeline import Timeline

NOW = 1_800_000_000.0


def steps(first, count, rate=100):
    return (first + np.arange(count)) / rate


def test_the_networks_jitter_never_reaches_the_times():
    timeline, random = Timeline(), np.random.default_rng(0)
    placed = [
        timeline.place(seq, 500 + steps(seq, 10), 100, NOW + seq / 100 + random.uniform(0, 0.09))
        for seq in range(0, 1000, 10)
    ]
    assert np.concatenate(placed) == pytest.approx(steps(0, 1000))
    assert (timeline.lost, timeline.restarts) == (0, 0)


def test_lost_samples_are_counted_and_leave_their_gap():
    timeline = Timeline()
    timeline.place(0, steps(0, 10), 100, NOW)
    assert timeline.place(35, steps(35, 5), 100, NOW + 0.3) == pytest.approx(steps(35, 5))
    assert (timeline.received, timeline.lost, timeline.next) == (15, 25, 40)


def test_samples_that_come_twice_count_once():
    timeline = Timeline()
    timeline.place(0, steps(0, 10), 100, NOW)
    assert len(timeline.place(0, steps(0, 10), 100, NOW)) == 0
    assert timeline.place(6, steps(6, 10), 100, NOW + 0.1) == pytest.approx(steps(10, 6))
    assert (timeline.received, timeline.lost) == (16, 0)


@pytest.mark.parametrize("clock", [0, 1_700_000_000], ids=["restarted", "set from the network"])
def test_a_clock_that_jumps_goes_on_after_the_time_that_really_passed(clock):
    timeline = Timeline()
    timeline.place(0, 900 + steps(0, 10), 100, NOW)
    assert timeline.place(10, clock + steps(0, 10), 100, NOW + 3) == pytest.approx(3 + steps(0, 10), abs=1e-5)
    assert timeline.restarts == 1


def test_a_clock_that_wraps_inside_a_batch_loses_no_sample():
    assert Timeline().place(0, (65.5 + steps(0, 10)) % 65.536, 100, NOW) == pytest.approx(steps(0, 10))


def test_a_counter_that_restarts_is_not_taken_for_a_repeat():
    timeline = Timeline()
    timeline.place(65_530, steps(0, 6), 100, NOW)
    assert timeline.place(0, steps(6, 6), 100, NOW + 0.06) == pytest.approx(steps(6, 6))
    assert (timeline.lost, timeline.next) == (0, 6)


def test_another_process_takes_a_run_up_where_it_was_stored():
    first = Timeline()
    first.connect("run")
    first.place(0, steps(0, 1000), 100, NOW)
    second = Timeline(**first.as_json())
    assert second.connect("run")
    assert second.place(0, steps(0, 1010), 100, NOW + 30) == pytest.approx(steps(1000, 10))
    assert second.delay == pytest.approx(29.9)


def test_a_new_run_never_starts_before_the_end_of_a_fast_replay():
    timeline = Timeline()
    for seq in range(0, 10_000, 1000):
        timeline.place(seq, steps(seq, 1000), 100, NOW)
    ended = timeline.time
    assert not timeline.connect(None)
    timeline.place(0, steps(0, 1), 100, NOW + 1)
    assert timeline.time > ended


@pytest.mark.parametrize(
    ("times", "said"),
    [(steps(0, 120, 25), "25 samples"), (steps(0, 120) * 1000, "0.1 samples"), (np.zeros(120), "do not advance")],
)
def test_times_that_belie_the_rate_are_refused(times, said):
    with pytest.raises(InputError, match=said):
        Timeline().place(0, times, 100, NOW)


def test_bursts_and_pauses_do_not_belie_the_rate():
    Timeline().place(0, np.repeat(steps(0, 30, 20), 5), 100, NOW)
    Timeline().place(0, np.concatenate([steps(0, 60), 4 + steps(0, 60)]), 100, NOW)


@pytest.mark.parametrize("true_rate", [97, 100, 104])
def test_arrival_times_in_bursts_are_spaced_evenly_at_the_true_rate(true_rate):
    arrivals = np.ceil(steps(1, 3000, true_rate) / 0.06) * 0.06
    placed = Timeline().place(0, arrivals, 100, NOW, by_arrival=True)
    assert np.diff(placed[500:]) == pytest.approx(1 / true_rate, abs=0.001)
    assert placed[-1] == pytest.approx(arrivals[-1] - arrivals[0], abs=0.1)


def test_samples_that_waited_in_a_buffer_keep_their_spacing():
    arrivals = [*steps(0, 100), *[2.49] * 150, *steps(250, 100)]
    assert Timeline().place(0, arrivals, 100, NOW, by_arrival=True) == pytest.approx(steps(0, 350))


@given(
    st.lists(st.tuples(st.integers(0, 1000), st.lists(st.floats(-1e12, 1e12), max_size=8)), max_size=10), st.booleans()
)
def test_whatever_a_device_sends_time_never_goes_back_nor_runs_away(batches, by_arrival):
    timeline, placed = Timeline(), [np.zeros(1)]
    for number, (seq, times) in enumerate(batches):
        placed.append(timeline.place(seq, np.array(times, float), 100, NOW + number, by_arrival=by_arrival))
    gaps = np.diff(np.concatenate(placed))
    assert ((gaps >= 0) & (gaps < 16)).all()
