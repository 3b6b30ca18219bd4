"""A network's outputs to events. Classes count from 1, as 0 is "no gesture", and time counts in steps."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.evaluation.report import NONE
from kinesics_ml.labels.event import Event, to_microseconds
from kinesics_ml.models.card import Card
from kinesics_ml.models.recipes import RECIPES

EDGE_UNIT = 2.0  # steps; the edge head gives asinh(distance / EDGE_UNIT), so it is finest near an edge
FRAME_WEIGHT = 0.5  # neighbouring steps repeat one another's evidence, while CTC gives it once
PAPER_LAG = 0.8  # seconds; the papers' live models give no edges, so an event is this long and ends as it is announced
SURENESS = 6  # a step's vote on an edge weighs its probability of the class to this power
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
    peak: float | None = None  # the nucleus, where it is not the middle


def join_outputs(parts: Sequence[Outputs]) -> Outputs:
    return Outputs(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def edge_distances(edges: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.float32(EDGE_UNIT) * np.sinh(np.clip(edges, -8, 8))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def _to_confidence(score: float, card: Card) -> float:
    slope, offset = card.confidence_scale
    return 0.5 + math.tanh((slope * logit(score) + offset) / 2) / 2


def to_event(span: Span, card: Card, duration: float, announced: float | None = None) -> Event:
    last = max(to_microseconds(duration), 1)
    start = min(max(to_microseconds(span.start * card.inputs.step), 0), last - 1)
    end = min(max(to_microseconds(span.end * card.inputs.step), start + 1), last)
    nucleus = (start + end) // 2 if span.peak is None else to_microseconds(span.peak * card.inputs.step)
    return Event(
        card.labels[span.kind - 1],
        start,
        end,
        nucleus_us=min(max(nucleus, start), end - 1),
        confidence=_to_confidence(span.score, card),
        origin="pseudo",
        announced_us=None if announced is None else to_microseconds(announced),
    )


def decode_whole(outputs: Outputs, card: Card) -> list[Span]:
    return find_runs(outputs.ctc) if RECIPES[card.recipe].from_paper else find_spans(outputs)


def find_runs(scores: NDArray[np.float32]) -> list[Span]:
    """Greedy decoding (Shen §IV-B): each run of a likeliest class is a gesture, with its nucleus at the peak."""
    kinds = scores.argmax(1)
    spans = []
    for first, last in pairwise([0, *(np.flatnonzero(np.diff(kinds)) + 1).tolist(), len(kinds)]):
        if kind := int(kinds[first]):
            run = scores[first:last, kind]
            peak = first + 0.5 + float(np.flatnonzero(run == run.max()).mean())
            spans.append(Span(kind, first, last, math.exp(run.max()), peak))
    return spans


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
    sure = np.exp(SURENESS * outputs.frame[first:last, kind].astype(np.float64)) + 1e-30
    start = float(np.average(centres - since, weights=sure / (centres - first + EDGE_UNIT)))
    end = float(np.average(centres + until, weights=sure / (last - centres + EDGE_UNIT)))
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
    mean = outputs.frame[2 * steps // 3 if card.live else 0 : steps].mean(0, np.float64)
    if RECIPES[card.recipe].ctc:
        scores = single_label_scores(outputs.ctc)
        if card.data.whole_trials and not RECIPES[card.recipe].from_paper:
            scores = (scores + mean) / 2
    elif RECIPES[card.recipe].network == "face-cnn" and card.data.whole_trials:
        # §5.3 takes the CNN's highest output, so the product of three is undone. Its smoothing lags by two steps.
        gestures = np.exp(outputs.frame[2 * steps // 3 + 2 : steps + 2, 1:] / 3).mean(0, np.float64)
        scores = np.log(np.append(1 - gestures.sum(), gestures).clip(1e-12))
    elif card.data.whole_trials:
        scores = mean
    else:
        scores = np.array([outputs.frame[:, 0].min(), *outputs.frame[:, 1:].max(0)], np.float64)
    if not card.data.background:
        scores[0] = -np.inf
    return np.exp(scores - np.logaddexp.reduce(scores))


def name_trial(outputs: Outputs, steps: int, card: Card) -> tuple[str, float]:
    probabilities = weigh_labels(outputs, steps, card)
    return (NONE, *card.labels)[probabilities.argmax()], _to_confidence(float(probabilities.max()), card)


class LiveDecoder:
    """Announces each gesture once, with no look ahead: at its CTC spike, if the frame head has seen it too.

    A gesture that is held for unusually long may get no spike. It is announced when the frame head lets go of it.
    """

    FADE = 0.93  # an unsure spike is spread over several steps, so evidence adds up, and fades by this much a step
    SPIKE_OVER = 0.1
    HOLDING = 0.4  # the frame head's probability from which a gesture counts as held
    HOLD_STEPS = 8.0  # a hold this long is as good as a spike of 0.63
    AGREEMENT = 0.3  # the power to which the frame head's recent peak scales the evidence

    def __init__(self, classes: int) -> None:
        self._evidence, self._seen, self._held = np.zeros((3, classes))
        self._held_since = np.zeros(classes, int)
        self._spiking = 0
        self._last_end = -math.inf
        self.steps = 0

    def push(self, outputs: Outputs, sensitivity: float = 0.5) -> list[tuple[int, Span]]:
        """The gestures announced in these steps, each with the row of `outputs` that announced it."""
        found = []
        for row, (frame, spikes) in enumerate(zip(np.exp(outputs.frame), np.exp(outputs.ctc), strict=True)):
            self.steps += 1
            frame[0] = 0
            scores = self._weigh(frame, spikes)
            kind = int(scores.argmax())
            if scores[kind] >= _threshold(sensitivity):
                since, until = map(float, edge_distances(outputs.edges[row]))
                start, end = self.steps - 0.5 - max(since, 0.5), self.steps - 0.5 + until
                if self._held[kind] > self.HOLD_STEPS:  # far from the start, the edge head is the worse guide
                    start = float(self._held_since[kind])
                if (start + end) / 2 > self._last_end:  # else it is the last gesture again, maybe under another label
                    start = max(start, self._last_end)
                    self._last_end = max(min(end, self.steps), start + 0.5)
                    found.append((row, Span(kind, start, self._last_end, float(scores[kind]))))
                self._spiking = kind
                self._evidence[:] = 0
                self._held[:] = -math.inf  # until it is let go
            free = frame < self.HOLDING
            self._held += frame
            self._held[free], self._held_since[free] = 0, self.steps
        return found

    def _weigh(self, frame: NDArray[np.float32], spikes: NDArray[np.float32]) -> NDArray[np.float64]:
        if spikes[self._spiking] < self.SPIKE_OVER:
            self._spiking = 0
        spikes[0] = spikes[self._spiking] = 0
        released = np.maximum(self._held, 0) * (frame < self.HOLDING) / self.HOLD_STEPS
        self._evidence = 1 - (1 - self.FADE * self._evidence) * (1 - spikes) * np.exp(-(released**2))
        self._seen = np.maximum(frame, self.FADE * self._seen)
        return self._evidence * self._seen**self.AGREEMENT


class LiveRuns:
    """The papers' live decoding: a class above the threshold is one gesture for as long as it stays there."""

    def __init__(self, lag: float) -> None:
        """`lag` is how many steps before its announcement a gesture is taken to start."""
        self._lag = lag
        self._current = 0
        self.steps = 0

    def push(self, outputs: Outputs, sensitivity: float = 0.5) -> list[tuple[int, Span]]:
        found = []
        for row, probabilities in enumerate(np.exp(outputs.frame[:, 1:])):
            self.steps += 1
            best = float(probabilities.max())
            kind = int(probabilities.argmax()) + 1 if best > _threshold(sensitivity) else 0
            if kind not in (0, self._current):
                found.append((row, Span(kind, self.steps - self._lag, self.steps, best)))
            self._current = kind
        return found


def _threshold(sensitivity: float) -> float:
    return 0.5 + 0.96 * (0.5 - sensitivity)


def start_live_decoder(card: Card) -> LiveDecoder | LiveRuns:
    if RECIPES[card.recipe].from_paper:
        return LiveRuns(PAPER_LAG / card.inputs.step)
    return LiveDecoder(len(card.labels) + 1)
