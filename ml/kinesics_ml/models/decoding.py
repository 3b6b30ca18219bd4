"""A network's outputs to events. Classes count from 1, as 0 is "no gesture", and time counts in steps."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.evaluation.report import NONE
from kinesics_ml.labels.event import Event, to_microseconds
from kinesics_ml.models.card import Card

EDGE_UNIT = 2.0  # steps; the edge head gives asinh(distance / EDGE_UNIT), so it is finest near an edge
FRAME_WEIGHT = 0.5  # neighbouring steps repeat one another's evidence, while CTC gives it once
ENTRY_WEIGHT = 0.2  # of the edge head's word on where a gesture starts; only it can place the joint of two repeats


class Outputs(NamedTuple):
    frame: NDArray[np.float32]  # (steps, classes) log-probability that the step lies in such a gesture
    ctc: NDArray[np.float32]  # (steps, classes) log-probability of the gesture's one spike
    edges: NDArray[np.float32]  # (steps, 2) how long since the gesture started, and until it ends

    def cut(self, start: int, end: int) -> "Outputs":
        return Outputs(*(array[start:end] for array in self))


class Span(NamedTuple):
    kind: int
    start: float
    end: float
    score: float  # a probability, not yet calibrated


def join_outputs(parts: Sequence[Outputs]) -> Outputs:
    return Outputs(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def edge_distances(edges: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.float32(EDGE_UNIT) * np.sinh(np.clip(edges, -8, 8))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def to_event(span: Span, card: Card, duration: float, announced: float | None = None) -> Event:
    last = max(to_microseconds(duration), 1)
    start = min(max(to_microseconds(span.start * card.inputs.step), 0), last - 1)
    end = min(max(to_microseconds(span.end * card.inputs.step), start + 1), last)
    slope, offset = card.confidence_scale
    return Event(
        card.labels[span.kind - 1],
        start,
        end,
        nucleus_us=(start + end) // 2,
        confidence=0.5 + math.tanh((slope * logit(span.score) + offset) / 2) / 2,
        origin="pseudo",
        announced_us=None if announced is None else to_microseconds(announced),
    )


def find_spans(outputs: Outputs) -> list[Span]:
    """CTC says how many gestures there are, both heads say which, and the edge head says exactly where."""
    spans: list[Span] = []
    for kind, first, last in _best_path(outputs):
        start, end = _refine_edges(outputs, kind, first, last)
        if spans and start < spans[-1].end:
            start = min(max((start + spans[-1].end) / 2, spans[-1].start + 0.25), end - 0.25)
            spans[-1] = spans[-1]._replace(end=start)
        spans.append(Span(kind, start, end, _score(outputs.cut(first, last), kind)))
    return spans


def _best_path(outputs: Outputs) -> list[tuple[int, int, int]]:
    """Viterbi over both heads. A gesture is a run of the frame head's class that holds exactly one CTC spike.

    The states are background, and for each class: before its spike, in it, and after it.
    """
    frame, ctc = FRAME_WEIGHT * outputs.frame.astype(np.float64), outputs.ctc
    quiet, spike = frame + ctc[:, :1], frame + ctc
    spike[:, 0] = -np.inf
    steps, classes = frame.shape
    entry = (-ENTRY_WEIGHT * abs(outputs.edges[:, 0])).tolist()
    # Row t + 1 holds the best scores after step t. Background is class 0's "after".
    before, during, after = np.full((3, steps + 1, classes), -np.inf)
    after[0, 0] = 0
    for t in range(steps):
        ended = np.maximum(during[t], after[t])
        ended[0] = ended.max()
        best = ended[0] + entry[t]
        np.add(np.maximum(before[t], best), quiet[t], out=before[t + 1])
        np.add(np.maximum(np.maximum(before[t], during[t]), best), spike[t], out=during[t + 1])
        np.add(ended, quiet[t], out=after[t + 1])

    found = []
    t = steps
    while t > 0:
        ended = np.maximum(during[t], after[t])
        kind, last = int(ended.argmax()), t
        if kind == 0:
            t -= 1
            continue
        while after[t, kind] > during[t, kind]:
            t -= 1
        t -= 1
        while t > 0 and during[t, kind] >= max(before[t, kind], max(during[t].max(), after[t].max()) + entry[t]):
            t -= 1
        while t > 0 and before[t, kind] > max(during[t].max(), after[t].max()) + entry[t]:
            t -= 1
        found.append((kind, t, last))
    return found[::-1]


def _refine_edges(outputs: Outputs, kind: int, first: int, last: int) -> tuple[float, float]:
    """Each step votes for both edges. Votes count more from steps that are near the edge and sure of the class."""
    centres = np.arange(first, last) + 0.5
    since, until = edge_distances(outputs.edges[first:last]).T
    sure = np.exp(outputs.frame[first:last, kind].astype(np.float64)) + 1e-9
    start = float(np.average(centres - since, weights=sure / (centres - first + EDGE_UNIT) ** 3))
    end = float(np.average(centres + until, weights=sure / (last - centres + EDGE_UNIT) ** 3))
    return (start, end) if end - start >= 0.5 else (first, last)


def single_label_scores(ctc: NDArray[np.float32]) -> NDArray[np.float64]:
    """(classes,) CTC's log-probability that these steps hold no gesture, or exactly one of each class."""
    blanks = np.cumsum(ctc[:, :1], 0, dtype=np.float64)
    gain = np.cumsum(ctc, 0, dtype=np.float64) - blanks  # of spiking, not being blank, up to each step
    begun = np.logaddexp.accumulate(-np.concatenate([np.zeros_like(gain[:1]), gain[:-1]]), 0)
    scores = np.logaddexp.reduce(gain + begun, 0) + blanks[-1]
    scores[0] = blanks[-1, 0]
    return scores


def _score(outputs: Outputs, kind: int) -> float:
    frames = np.exp(outputs.frame[:, kind])
    return math.sqrt(math.exp(single_label_scores(outputs.ctc)[kind]) * float(np.quantile(frames, 0.7)))


def weigh_labels(outputs: Outputs, steps: int, card: Card) -> NDArray[np.float64]:
    """(classes,) The probability of each class for a cut trial that fills the first `steps` steps."""
    scores = single_label_scores(outputs.ctc)
    if card.data.whole_trials:
        scores = (scores + outputs.frame[2 * steps // 3 if card.live else 0 : steps].mean(0)) / 2
    if not card.data.background:
        scores[0] = -np.inf
    return np.exp(scores - np.logaddexp.reduce(scores))


def name_trial(outputs: Outputs, steps: int, card: Card) -> tuple[str, float]:
    probabilities = weigh_labels(outputs, steps, card)
    return (NONE, *card.labels)[probabilities.argmax()], float(probabilities.max())


class LiveDecoder:
    """Announces each gesture once, at its CTC spike, with no look ahead."""

    FADE = 0.85  # an unsure spike is spread over several steps, so evidence adds up, and fades by this much a step
    SPIKE_OVER = 0.1

    def __init__(self, classes: int) -> None:
        self._evidence = np.zeros(classes)
        self._spiking = 0
        self._last_end = -math.inf
        self.steps = 0

    def push(self, outputs: Outputs, sensitivity: float = 0.5) -> list[tuple[int, Span]]:
        """The gestures announced in these steps, each with the row of `outputs` that announced it."""
        threshold = 0.5 + 0.96 * (0.5 - sensitivity)
        found = []
        for row, spikes in enumerate(np.exp(outputs.ctc)):
            self.steps += 1
            spikes[0] = 0
            if spikes[self._spiking] < self.SPIKE_OVER:
                self._spiking = 0
            spikes[self._spiking] = 0
            self._evidence *= self.FADE
            self._evidence += (1 - self._evidence) * spikes
            kind = int(self._evidence.argmax())
            if self._evidence[kind] < threshold:
                continue
            since, until = map(float, edge_distances(outputs.edges[row]))
            start, end = self.steps - 0.5 - max(since, 0.5), self.steps - 0.5 + until
            if (start + end) / 2 > self._last_end:  # else it is the last gesture again, maybe under another label
                start = max(start, self._last_end)
                self._last_end = max(min(end, self.steps), start + 0.5)
                found.append((row, Span(kind, start, self._last_end, float(self._evidence[kind]))))
            self._spiking = kind
            self._evidence[:] = 0
        return found
