"""Seeded, simulated devices with their true events, for the demo and for tests."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event, to_microseconds, to_seconds
from kinesics_ml.recordings.dataset import Dataset, Entry, Split
from kinesics_ml.recordings.layouts import recognise_layout
from kinesics_ml.recordings.recording import Recording
from kinesics_ml.recordings.simulation.eyewear import Eyewear
from kinesics_ml.recordings.simulation.hand import TrackedHand

Device = Eyewear | TrackedHand
HAND_GESTURES = TrackedHand.gestures
EYEWEAR_GESTURES = Eyewear.gestures


def simulate_hand(
    gestures: Sequence[str] | int = 6, *, person: int = 0, seed: int = 0, seconds: float = 0
) -> tuple[Recording, tuple[Event, ...]]:
    """These gestures, or this many in random order, amid idle motion that lasts to at least `seconds`."""
    return _simulate(TrackedHand(person, seed), gestures, seed, seconds)


def simulate_eyewear(
    gestures: Sequence[str] | int = 8, *, person: int = 0, seed: int = 0, seconds: float = 0
) -> tuple[Recording, tuple[Event, ...]]:
    """As `simulate_hand`. `person` is the wearer's face and habits; `seed` is one wearing."""
    return _simulate(Eyewear(person, seed), gestures, seed, seconds)


def hand_dataset(*, people: int = 4, recordings: int = 4, gestures: int = 12, seed: int = 0) -> Dataset:
    """Streams, `recordings` a person. The last person is the test split, and the others' last stream is unlabelled."""

    def split(person: int, take: int) -> Split:
        return "test" if person == people - 1 > 0 else "unlabelled" if take == recordings - 1 > 0 else "train"

    return _dataset("Simulated hands", TrackedHand, people, recordings, gestures, seed, split)


def eyewear_dataset(*, people: int = 4, recordings: int = 3, gestures: int = 16, seed: int = 0) -> Dataset:
    """Streams, `recordings` a wearer. The last wearer is new: their first stream calibrates, and the rest test."""

    def split(person: int, take: int) -> Split:
        return ("test" if take else "calibration") if person == people - 1 > 0 else "train"

    return _dataset("Simulated eyewear", Eyewear, people, recordings, gestures, seed, split)


def _dataset(
    name: str,
    kind: type[Device],
    people: int,
    recordings: int,
    gestures: int,
    seed: int,
    split: Callable[[int, int], Split],
) -> Dataset:
    entries = []
    for person in range(people):
        for take in range(recordings):
            own_seed = (seed * people + person) * recordings + take
            events, seconds = _plan(kind, gestures, own_seed)
            load = partial(_record, kind(person, own_seed), events, seconds)
            labelled = split(person, take) != "unlabelled"
            entries.append(
                Entry(
                    f"p{person + 1}_take{take + 1}",
                    load,
                    f"p{person + 1}",
                    split(person, take),
                    events if labelled else (),
                    coverage=None if labelled else (),
                )
            )
    return Dataset(name, tuple(entries))


def _simulate(
    device: Device, gestures: Sequence[str] | int, seed: int, seconds: float
) -> tuple[Recording, tuple[Event, ...]]:
    events, needed = _plan(type(device), gestures, seed)
    return _record(device, events, max(seconds, needed)), events


def _plan(kind: type[Device], gestures: Sequence[str] | int, seed: int) -> tuple[tuple[Event, ...], float]:
    """Events on whole samples with pauses between them, and the seconds that they take."""
    random = np.random.default_rng([seed, 1])
    if isinstance(gestures, int):
        rounds = [random.permutation(kind.gestures) for _ in range(gestures // len(kind.gestures) + 1)]
        gestures = np.concatenate(rounds)[:gestures].tolist()
    if unknown := set(gestures) - set(kind.gestures):
        raise InputError(f"The simulator cannot do “{min(unknown)}”. It knows {', '.join(kind.gestures)}.")
    period = to_microseconds(1 / kind.rate)
    events, now = [], 0
    for label in gestures:
        start = now + period * round(random.uniform(1.0, 2.4) * kind.rate)
        now = start + period * round(random.uniform(0.7, 1.3) * kind.rate)
        events.append(Event(label, start, now, (start + now) // 2))
    return tuple(events), to_seconds(now) + 1.5


def _record(device: Device, events: Sequence[Event], seconds: float) -> Recording:
    times = np.arange(round(seconds * device.rate)) / device.rate
    return Recording(
        times, device.sample(times, events), device.channels, recognise_layout(device.channels), device.rate
    )
