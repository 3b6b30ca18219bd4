"""A trained model, ready to use. Nothing here needs torch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.report import NONE
from kinesics_ml.labels.event import Event, to_seconds
from kinesics_ml.models.beam_search import beam_search
from kinesics_ml.models.card import NETWORK, Card, read_card
from kinesics_ml.models.decoding import Outputs, decode_whole, name_trial, to_event
from kinesics_ml.models.runtime import Runtime, pad_to_steps
from kinesics_ml.models.streaming import TAIL_STEPS, Stream
from kinesics_ml.recordings.layouts import Layout
from kinesics_ml.recordings.recording import Recording

ALTERNATIVES = 3
FAINTEST_ALTERNATIVE = 0.01


@dataclass(frozen=True)
class Suggestion:
    event: Event
    alternatives: tuple[tuple[str, float], ...]  # what else it may be, "none" included, likeliest first


def prepare_frames(frames: NDArray[np.float32], card: Card) -> NDArray[np.float32]:
    return pad_to_steps(frames, card.inputs.frames_per_step, TAIL_STEPS if card.live else 0)


class Model:
    """Threads may share one."""

    def __init__(self, folder: Path, card: Card, runtime: Runtime) -> None:
        self.folder, self.card, self._runtime = folder, card, runtime

    @classmethod
    def load(cls, folder: Path | str, threads: int = 1) -> Self:
        folder = Path(folder)
        card = read_card(folder)
        return cls(folder, card, Runtime((folder / NETWORK).read_bytes(), card, threads))

    def outputs(self, recording: Recording) -> Outputs:
        return self._runtime.run_all(prepare_frames(self.card.inputs.frames(recording), self.card))

    def annotate(self, recording: Recording) -> list[Event]:
        if self.card.live:
            stream = self.stream(recording.channels, recording.layout, recording.rate)
            return stream.push(recording.times, recording.values).events + stream.finish().events
        return self._decode(self.outputs(recording), recording)

    def suggest(self, recording: Recording) -> list[Suggestion]:
        """The events of `annotate`, each with the other readings that a beam search finds for its time."""
        outputs = self.outputs(recording)
        events = self.annotate(recording) if self.card.live else self._decode(outputs, recording)
        return [Suggestion(event, self._find_alternatives(outputs, event)) for event in events]

    def classify(self, recording: Recording) -> tuple[str, float]:
        """A cut trial's label, or "none", and the confidence in it."""
        return name_trial(self.outputs(recording), math.ceil(recording.duration / self.card.inputs.step), self.card)

    def stream(self, channels: Sequence[str], layout: Layout, rate: float, sensitivity: float = 0.5) -> Stream:
        if not self.card.live:
            raise InputError("This model looks ahead, so it cannot run on a stream. Train a live model.")
        return Stream(self._runtime, channels, layout, rate, sensitivity)

    def _decode(self, outputs: Outputs, recording: Recording) -> list[Event]:
        return [to_event(span, self.card, recording.duration) for span in decode_whole(outputs, self.card)]

    def _find_alternatives(self, outputs: Outputs, event: Event) -> tuple[tuple[str, float], ...]:
        step = self.card.inputs.step
        first, last = int(to_seconds(event.start_us) / step), int(to_seconds(event.announced_us or event.end_us) / step)
        readings = (
            (self.card.labels[kinds[0] - 1] if kinds else NONE, probability)
            for kinds, probability in beam_search(outputs.ctc[first : last + 1], width=12)
            if len(kinds) <= 1 and probability >= FAINTEST_ALTERNATIVE
        )
        return tuple(reading for reading in readings if reading[0] != event.label)[:ALTERNATIVES]
