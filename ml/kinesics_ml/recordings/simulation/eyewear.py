"""The glasses of Face Commands: 16 photo-reflective sensors and an orientation, at 100 Hz."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.labels.event import Event
from kinesics_ml.recordings.layouts import EYEWEAR_CHANNELS
from kinesics_ml.recordings.simulation.motion import Floats, Wander, hold, performances, sensor_noise

# How far the skin moves towards each sensor of one rim: four along the brow, then four along the cheek, nose outwards.
_STILL = (0.0,) * 8
_SMILE = (0.0, 0.0, 0.05, 0.15, 0.5, 0.9, 1.0, 0.7)
_OPEN = (0.0, 0.0, 0.0, -0.05, -0.6, -0.7, -0.5, -0.3)
_LIPS = (0.0, 0.0, 0.0, 0.0, 0.5, 0.1, -0.3, -0.4)
_LIFT = (-0.9, -1.0, -0.9, -0.6, -0.1, -0.05, 0.0, 0.0)
_FROWN = (1.0, 0.7, 0.1, -0.2, 0.2, 0.0, 0.0, 0.0)
_SQUEEZE = (0.5, 0.8, 0.9, 0.8, 0.5, 0.6, 0.6, 0.6)
_GAZE = (-0.3, -0.2, 0.2, 0.35, -0.15, -0.1, 0.1, 0.2)
_BLINK = (0.1, 0.3, 0.3, 0.1, 0.0, 0.05, 0.05, 0.0)
_MOVEMENTS = {  # §5.1; the left rim, then the right
    "smile": _SMILE + _SMILE,
    "open mouth": _OPEN + _OPEN,
    "lip movement": _LIPS + _LIPS,
    "lift eyebrows": _LIFT + _LIFT,
    "frown": _FROWN + _FROWN,
    "close eyes firmly": _SQUEEZE + _SQUEEZE,
    "right wink": _STILL + _SQUEEZE,
    "eyes left": _GAZE + tuple(-step for step in _GAZE),
}
_FULL_SCALE = 4095  # a 12-bit converter
_SWING = 320  # counts, for a full movement


class Eyewear:
    gestures = tuple(_MOVEMENTS)
    channels = EYEWEAR_CHANNELS
    rate = 100.0

    def __init__(self, person: int = 0, seed: int = 0) -> None:
        """`person` fixes the face and its habits. `seed` fixes one wearing: how the glasses sit, drift and blinks."""
        face, wearing = np.random.default_rng([person, 2]), np.random.default_rng([person, seed, 3])
        self.person, self.seed = person, seed
        self.rest = face.uniform(1200, 2600, 16) + wearing.normal(0, 90, 16)
        self.gain = _SWING * face.lognormal(0, 0.25, 16) * wearing.lognormal(0, 0.06, 16)
        self.movements = {label: np.array(steps) + face.normal(0, 0.08, 16) for label, steps in _MOVEMENTS.items()}
        self.slip = face.normal(0, 0.15, (3, 16))  # the frame shifts on the nose as the head turns
        self.drift = Wander(wearing, 16, 0.002, 0.03)
        self.fidget = Wander(wearing, 16, 0.2, 1.0)
        self.head = Wander(wearing, 3, 0.03, 0.5)
        # For each second of a long cycle, when its blink starts. Later than 1 s means none: about 17 a minute remain.
        self.blinks = wearing.uniform(0, 2.8, 3600)
        self.blinks[self.blinks > 0.8] = np.inf

    def sample(self, times: Floats, events: Sequence[Event] = ()) -> NDArray[np.float32]:
        """(frames, 20) at these increasing times, in seconds, while the wearer performs `events`."""
        angles = self.head.at(times) * (0.22, 0.1, 0.05)  # yaw, pitch and roll in radians
        skin = 0.2 * self.drift.at(times) + 0.015 * self.fidget.at(times) + angles @ self.slip
        blink = hold((times % 1 - self.blinks[times.astype(int) % len(self.blinks)]) / 0.2, ramp=0.5)
        skin += blink[:, None] * (_BLINK + _BLINK)
        for label, frames, progress, vigour in performances(times, events, self.seed):
            skin[frames] += vigour * hold(progress)[:, None] * self._move(label)
        noise = sensor_noise(times, 19, self.seed)
        optical = np.clip(np.round(self.rest + self.gain * skin + 4 * noise[:, :16]), 0, _FULL_SCALE)
        halves = (angles + 0.0005 * noise[:, 16:]).T / 2
        (cy, cp, cr), (sy, sp, sr) = np.cos(halves), np.sin(halves)
        quaternion = (
            cr * cp * cy + sr * sp * sy,
            sr * cp * cy - cr * sp * sy,
            cr * sp * cy + sr * cp * sy,
            cr * cp * sy - sr * sp * cy,
        )
        return np.column_stack((optical, *quaternion)).astype(np.float32)

    def _move(self, label: str) -> Floats:
        """A gesture that the paper lacks gets a made-up movement, which its name fixes and each face varies."""
        if label in self.movements:
            return self.movements[label]
        name = zlib.crc32(label.encode())
        own = np.random.default_rng([name, self.person, 5]).normal(0, 0.08, 16)
        return np.random.default_rng([name, 4]).uniform(-0.9, 0.9, 16) + own
