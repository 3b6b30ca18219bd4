"""A simulated wearer, who makes gestures at random, or those that they are cued to make."""

import random
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from kinesics_ml.labels.event import Event, to_microseconds, to_seconds
from kinesics_ml.recordings.simulation.eyewear import Eyewear
from kinesics_ml.recordings.simulation.hand import TrackedHand

Kind = Literal["eyewear", "hand"]
SIMULATORS: dict[str, type[Eyewear] | type[TrackedHand]] = {"eyewear": Eyewear, "hand": TrackedHand}
PATIENCE = 10  # seconds after a cue in which the wearer makes no gesture of their own


class Wearer:
    def __init__(self, kind: Kind = "eyewear", person: int = 0, seed: int | None = None) -> None:
        self._random = random.Random(seed)
        self.sensor = SIMULATORS[kind](person, self._random.randrange(1 << 30))
        self.made = 0
        self._planned: list[Event] = []
        self._free_at = 2.0

    def follow(self, cue: dict[str, Any]) -> None:
        """`cue` is the protocol's message, with times on this wearer's clock."""
        now = self.made / self.sensor.rate
        self._planned = [event for event in self._planned if to_seconds(event.start_us) <= now]
        for gesture in cue["gestures"]:
            if self._can_make(gesture["label"]):
                start = max(gesture["start"], now) + self._random.uniform(0.1, 0.3)
                self._plan(gesture["label"], start)
        self._free_at = cue["until"] + PATIENCE

    def sample_until(self, seconds: float, known: Iterable[str] = ()) -> tuple[np.ndarray, np.ndarray]:
        """The times and values of the samples since the last call, at most 1,000 at a time.

        Of their own accord, they make the gestures that are `known` to the device's model.
        """
        times = np.arange(self.made, min(int(seconds * self.sensor.rate), self.made + 1000)) / self.sensor.rate
        if not len(times):
            return times, np.empty((0, len(self.sensor.channels)), np.float32)
        self.made += len(times)
        while self._free_at < times[-1]:
            habits = list(filter(self._can_make, known)) or self.sensor.gestures
            self._plan(self._random.choice(habits), self._free_at)
            self._free_at += self._random.uniform(3, 4.5)
        self._planned = [event for event in self._planned if to_seconds(event.end_us) > times[0]]
        return times, self.sensor.sample(times, self._planned)

    def _can_make(self, label: str) -> bool:
        return isinstance(self.sensor, Eyewear) or label in self.sensor.gestures

    def _plan(self, label: str, start: float) -> None:
        end = start + self._random.uniform(0.85, 1.15)
        self._planned = [*self._planned, Event(label, to_microseconds(start), to_microseconds(end))]
