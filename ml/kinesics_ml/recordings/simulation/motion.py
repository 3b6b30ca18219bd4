"""Movement as a function of time alone, so that a simulated stream can be made in pieces of any size."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.labels.event import Event, to_microseconds, to_seconds

Floats = NDArray[np.float64]


class Wander:
    """Smooth, aimless motion of about unit size in each of `count` directions, between two frequencies in Hz."""

    WAVES = 5

    def __init__(self, random: np.random.Generator, count: int, slowest: float, fastest: float) -> None:
        self.speeds = 2 * np.pi * np.exp(random.uniform(np.log(slowest), np.log(fastest), (count, self.WAVES)))
        self.phases = random.uniform(0, 2 * np.pi, (count, self.WAVES))

    def at(self, times: Floats) -> Floats:
        """(frames, count)"""
        return np.sin(times[:, None, None] * self.speeds + self.phases).sum(axis=2) * np.sqrt(2 / self.WAVES)


def performances(times: Floats, events: Sequence[Event], seed: int) -> Iterator[tuple[str, slice, Floats, float]]:
    """For each event under way: its label, its frames, how far along it is at each (0 to 1), and its vigour."""
    for event in events:
        start, end = to_seconds(event.start_us), to_seconds(event.end_us)
        frames = slice(*np.searchsorted(times, (start, end)))
        if frames.stop > frames.start:
            vigour = np.random.default_rng([seed, abs(event.start_us)]).uniform(0.8, 1.2)
            yield event.label, frames, (times[frames] - start) / (end - start), vigour


def hold(progress: Floats, ramp: float = 0.3) -> Floats:
    """Rises from 0 to 1, holds, and returns."""
    edge = np.clip(np.minimum(progress, 1 - progress) / ramp, 0, 1)
    return edge * edge * (3 - 2 * edge)


def sensor_noise(times: Floats, count: int, seed: int) -> Floats:
    return np.random.default_rng([seed, abs(to_microseconds(times[0]))]).standard_normal((len(times), count))
