"""An articulated right hand above a Leap tracker: 20 joints in metres at 50 Hz. Y is up; fingers point to -Z."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.labels.event import Event
from kinesics_ml.recordings.layouts import HANDS
from kinesics_ml.recordings.simulation.motion import Floats, Wander, hold, performances, sensor_noise

# For each finger: its base from the palm's centre, its heading in radians, and the lengths of its bones.
_FINGERS = (
    ((-0.042, -0.010, 0.012), -0.75, (0.033, 0.027)),
    ((-0.026, 0.004, -0.036), -0.14, (0.041, 0.024, 0.019)),
    ((-0.005, 0.007, -0.040), 0.0, (0.046, 0.028, 0.020)),
    ((0.015, 0.004, -0.035), 0.13, (0.042, 0.026, 0.020)),
    ((0.033, -0.001, -0.026), 0.3, (0.033, 0.019, 0.018)),
)
_BENDS = (1.25, 1.55, 0.9)  # radians at each joint of a fully curled finger
_CURLS = {  # thumb to pinky, from straight (0) to fully curled (1)
    "pinch": (0.55, 0.55, 0.05, 0.0, 0.0),
    "grab": (0.9, 1.0, 1.0, 1.0, 1.0),
    "victory": (1.0, 0.0, 0.0, 1.0, 1.0),
    "circle": (0.9, 0.0, 1.0, 1.0, 1.0),
    "swipe": (0.0, 0.0, 0.0, 0.0, 0.0),
    "wave": (0.0, 0.0, 0.0, 0.0, 0.0),
}


class TrackedHand:
    gestures = tuple(_CURLS)
    channels = HANDS["leap20"].channels()
    rate = 50.0

    def __init__(self, person: int = 0, seed: int = 0) -> None:
        """`person` fixes the hand's size and habits, and `seed` its idle motion."""
        habits, take = np.random.default_rng([person, 4]), np.random.default_rng([person, seed, 5])
        self.seed = seed
        self.size = habits.uniform(0.88, 1.12)
        self.reach = habits.uniform(0.8, 1.2)
        self.relaxed = habits.uniform(0.18, 0.32, 5)
        self.idle = Wander(take, 11, 0.06, 0.6)

    def sample(self, times: Floats, events: Sequence[Event] = ()) -> NDArray[np.float32]:
        """(frames, 60) at these increasing times, in seconds, while the hand performs `events`."""
        idle = self.idle.at(times)
        place = idle[:, :3] * 0.018 + (0.0, 0.22, 0.0)
        turn = idle[:, 3:6] * 0.12  # about x, y and z
        curl = np.clip(self.relaxed + idle[:, 6:] * 0.05, 0, 1)
        for label, frames, progress, vigour in performances(times, events, self.seed):
            held, cycle = hold(progress), 2 * np.pi * progress
            reach = self.reach * vigour
            curl[frames] += held[:, None] * (_CURLS[label] - curl[frames])
            if label == "circle":
                place[frames, 0] += 0.06 * reach * np.sin(cycle)
                place[frames, 1] += 0.06 * reach * (1 - np.cos(cycle))
            elif label == "swipe":
                place[frames, 0] += 0.13 * reach * np.sin(cycle) * held
                turn[frames, 2] -= 1.2 * held
            elif label == "wave":
                turn[frames, 0] += 1.1 * held
                turn[frames, 2] += 0.5 * reach * np.sin(2.5 * cycle) * held
            elif label == "victory":
                turn[frames, 0] += 0.9 * held
        joints = _rotate(self.size * _articulate(curl), turn) + place[:, None]
        return (joints.reshape(len(times), -1) + 0.0004 * sensor_noise(times, 60, self.seed)).astype(np.float32)


def _articulate(curl: Floats) -> Floats:
    """(frames, 5) curls to (frames, 20, 3) joints around the palm."""
    joints = [np.zeros((len(curl), 3))]
    for finger, (base, spread, lengths) in enumerate(_FINGERS):
        joints.append(joints[0] + base)
        bend, heading = np.zeros(len(curl)), spread * (1 - curl[:, finger])
        for length, full_bend in zip(lengths, _BENDS, strict=False):
            bend = bend + curl[:, finger] * (full_bend if finger else 0.45)
            if not finger:  # the thumb folds across the palm
                heading = heading + 0.7 * curl[:, 0]
            bone = np.column_stack((np.sin(heading) * np.cos(bend), -np.sin(bend), -np.cos(heading) * np.cos(bend)))
            joints.append(joints[-1] + length * bone)
    return np.stack(joints, axis=1)


def _rotate(joints: Floats, turn: Floats) -> Floats:
    for axis in range(3):
        first, second = (axis + 1) % 3, (axis + 2) % 3
        cos, sin = np.cos(turn[:, axis, None]), np.sin(turn[:, axis, None])
        joints[..., first], joints[..., second] = (
            cos * joints[..., first] - sin * joints[..., second],
            sin * joints[..., first] + cos * joints[..., second],
        )
    return joints
