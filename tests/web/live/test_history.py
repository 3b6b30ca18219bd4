import numpy as np

from kinesics_ml.recordings.layouts import Layout
from kinesics_ml.recordings.simulation import simulate_eyewear, simulate_hand
from kinesics_web.live.history import History, find_faults
from kinesics_web.live.protocol import Format


def test_the_ring_keeps_the_last_ninety_seconds_in_order():
    history = History(Format(channels=("a",), layout=Layout("signals"), rate=100))
    for first in range(0, 21_000, 700):
        numbers = np.arange(first, first + 700)
        history.add(1000 + numbers / 100, numbers[:, None])
    assert history.between(0, 9999)[1].ravel().tolist() == list(range(12_000, 21_000))
    assert history.between(1179.975, 1180.015)[1].ravel().tolist() == [17_998, 17_999, 18_000, 18_001]


def test_samples_that_share_a_time_can_still_be_told_apart():
    history = History(Format(channels=("a",), layout=Layout("signals"), rate=100))
    history.add(np.array([1.8e9]), np.array([[1]]))
    stored = history.newest
    history.add(np.array([1.8e9]), np.array([[2]]))
    assert history.between(stored, 2e9)[1].tolist() == [[2]]


def test_flat_saturated_and_missing_channels_are_named_and_healthy_ones_are_not():
    recording, _ = simulate_eyewear(1, seconds=3)
    stream = Format(channels=recording.channels, layout=recording.layout, rate=100)
    values = recording.values[:300].copy()
    assert find_faults(values, stream) == {}
    values[:, 0], values[:, 1], values[:, 2] = 4095, 1800, np.nan
    values[:, 3] = np.minimum(900 * np.sin(np.arange(300) / 7), 200)
    values[:, 4] = 512 + np.arange(300) % 2  # quiet, but alive
    values[:, 16:] = 1, 0, 0, 0  # a head that holds still
    expected = {"optical_1": "saturated", "optical_2": "flat", "optical_3": "missing", "optical_4": "saturated"}
    assert find_faults(values, stream) == expected


def test_a_joint_at_the_origin_is_no_fault_but_a_frozen_hand_is():
    recording, _ = simulate_hand()
    stream = Format(channels=recording.channels, layout=recording.layout, rate=recording.rate)
    values = recording.values[: round(3 * recording.rate)].copy()
    values[:, :3] = 0
    assert find_faults(values, stream) == {}
    values[:] = values[0]
    assert find_faults(values, stream) == dict.fromkeys(recording.channels, "flat")
