import numpy as np
import pytest

from kinesics_ml.labels.event import Event
from kinesics_ml.recordings.layouts import recognise_layout
from kinesics_ml.recordings.recording import Recording
from kinesics_ml.recordings.simulation.eyewear import Eyewear
from kinesics_web.live.misses import locate_movement


@pytest.mark.parametrize(("seed", "recognised_until"), [(0, 3.3), (1, 3.3), (2, 5.4)])
@pytest.mark.parametrize("label", Eyewear.gestures)
def test_the_missed_gesture_is_found_in_the_last_seconds_and_an_earlier_one_is_not(label, seed, recognised_until):
    times = np.arange(700) / 100
    earlier = 2_400_000 if recognised_until < 4 else 1_000_000
    made = [Event("smile", earlier, earlier + 1_000_000), Event(label, 4_500_000, 5_500_000)]
    values = Eyewear(seed, seed).sample(times, made)
    recording = Recording(times, values, Eyewear.channels, recognise_layout(Eyewear.channels), 100)
    assert locate_movement(recording, 1, recognised_until) == pytest.approx((4.5, 5.5), abs=0.25)
