"""A model's guesses as labels: for time that nobody has reviewed, and for gestures known only by their order."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import minimum_filter1d

from kinesics_ml.models.decoding import Outputs, Span
from kinesics_ml.training.clips import Clip, Mark

SURE = 0.7  # the score from which a guess is kept
LEAST_KEPT = 0.5  # of each label's guesses, so that a hard label is not starved
QUIET = 0.8  # the probability of "no gesture" from which time counts as background


def choose_thresholds(spans: Sequence[Span]) -> dict[int, float]:
    return {
        kind: min(SURE, float(np.quantile([span.score for span in spans if span.kind == kind], 1 - LEAST_KEPT)))
        for kind in {span.kind for span in spans}
    }


def has_unlabelled_time(clip: Clip) -> bool:
    return not clip.order and not clip.whole_trial and not clip.known.all()


def add_guesses(
    clip: Clip, guesses: Sequence[tuple[Mark, bool]], background: NDArray[np.float32], margin: int
) -> tuple[Clip, list[Mark]]:
    """The clip with its sure guesses as marks, and those marks. What a person has said is never overruled.

    `background` (frames,) is the probability of "no gesture". Time within `margin` frames of a doubt stays unknown.
    """
    taken = clip.known | clip.marked
    quiet = minimum_filter1d(background, 2 * margin + 1) >= QUIET
    added = []
    for mark, sure in guesses:
        first, last = max(math.floor(mark.start), 0), min(math.ceil(mark.end), len(clip))
        keep = sure and last > first and not taken[first:last].any()
        quiet[max(first - 2 * margin, 0) : last + 2 * margin] = keep
        if keep:
            added.append(Mark(mark.kind, max(mark.start, 0), min(mark.end, len(clip))))
    marks = tuple(sorted([*clip.marks, *added], key=lambda mark: mark.start))
    return replace(clip, marks=marks, known=clip.known | quiet), added


def align_spikes(ctc: NDArray[np.float32], order: Sequence[int]) -> list[float]:
    """The middle of each gesture's spike, in steps, on the likeliest CTC path that spells `order`."""
    states = np.zeros(2 * len(order) + 1, int)
    states[1::2] = order
    may_skip = np.flatnonzero(states[2:] != states[:-2]) + 2
    options = np.full((3, len(states)), -np.inf)
    best = np.full(len(states), -np.inf)
    best[0] = 0
    moves = np.empty((len(ctc), len(states)), np.int8)
    for step, row in enumerate(ctc):
        options[0], options[1, 1:], options[2, may_skip] = best, best[:-1], best[may_skip - 2]
        moves[step] = options.argmax(0)
        best = options.max(0) + row[states]
    state = len(states) - 1 - int(best[-2] > best[-1])
    path = np.empty(len(ctc), int)
    for step in reversed(range(len(ctc))):
        path[step] = state
        state -= int(moves[step, state])
    return [float(np.flatnonzero(path == state).mean()) + 0.5 for state in range(1, len(states), 2)]


def give_times(clip: Clip, outputs: Outputs, spans: Sequence[Span], size: int, usual: float) -> Clip:
    """An order-only clip as a timed one. A gesture takes the edges of the span at its spike, or `usual` steps."""
    spikes = align_spikes(outputs.ctc, clip.order)
    bounds = [0, *np.convolve(spikes, [0.5, 0.5])[1:-1], len(clip) / size]
    marks = []
    for index, (kind, spike) in enumerate(zip(clip.order, spikes, strict=True)):
        around = ((s.start, s.end) for s in spans if s.kind == kind and s.start - 2 <= spike <= s.end + 8)
        start, end = next(around, (spike - usual / 2, spike + usual / 2))
        end = min(end, bounds[index + 1], bounds[-1])
        marks.append(Mark(kind, max(min(max(start, bounds[index]), end - 1), 0) * size, end * size))
    return replace(clip, marks=tuple(marks), order=(), known=np.ones(len(clip), bool))
