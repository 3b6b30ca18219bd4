import numpy as np
import pytest

from kinesics_ml.recordings.simulation import EYEWEAR_GESTURES, HAND_GESTURES, simulate_eyewear, simulate_hand
from kinesics_ml.recordings.simulation.eyewear import Eyewear


@pytest.mark.parametrize("simulate", [simulate_hand, simulate_eyewear])
def test_a_seed_gives_one_recording_and_people_differ(simulate):
    first, again, other = (simulate(2, person=person)[0].values for person in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other, atol=0.002)


def test_the_hand_does_each_gesture_with_bones_that_keep_their_length():
    recording, events = simulate_hand(len(HAND_GESTURES))
    joints, body = recording.values.reshape(recording.frames, 20, 3), recording.layout.bodies[0]
    assert sorted(event.label for event in events) == sorted(HAND_GESTURES)
    assert max(np.linalg.norm(joints[:, a] - joints[:, b], axis=1).std() for a, b in body.bones) < 0.001


def test_the_eyewear_moves_most_at_its_events_and_a_wink_moves_one_rim():
    recording, events = simulate_eyewear(EYEWEAR_GESTURES)
    assert (recording.layout.name, recording.rate) == ("eyewear", 100)
    assert np.allclose(np.linalg.norm(recording.values[:, 16:], axis=1), 1)
    optical = recording.values[:, :16]
    changes = {e.label: np.abs(optical[e.nucleus_us // 10_000] - optical[e.start_us // 10_000]) for e in events}
    assert min(change.max() for change in changes.values()) > 80
    assert changes["right wink"][8:].mean() > 3 * changes["right wink"][:8].mean()


def test_a_stream_made_in_pieces_differs_only_by_its_noise():
    recording, events = simulate_eyewear(2)
    pieces = [Eyewear().sample(times, events) for times in np.array_split(recording.times, 37)]
    assert np.abs(np.concatenate(pieces) - recording.values).max() < 30
