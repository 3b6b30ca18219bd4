"""Carves a validation part from the training recordings, and scores a network on it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from kinesics_ml.evaluation.metrics import Exam, is_trial
from kinesics_ml.evaluation.report import NONE, Report
from kinesics_ml.labels.event import Event, to_microseconds
from kinesics_ml.models.card import Card
from kinesics_ml.models.decoding import Outputs, Span, decode_whole, logit, name_trial, start_live_decoder, to_event
from kinesics_ml.training.clips import Clip, count_kinds

SHARE = 0.15
LARGEST_SHARE = 0.4  # past it, a finer division leaves more to learn from
BLOCKS = 6


class Division(NamedTuple):
    fit: list[Clip]
    held: list[Clip]
    by: Literal["participant", "recording", "time", "nothing"]


def divide(clips: Sequence[Clip]) -> Division:
    """The same for every seed, so that runs can be compared. Only a label with a single example stays on one side."""
    people: dict[str, list[Clip]] = defaultdict(list)
    for clip in clips:
        people[clip.participant].append(clip)
    blocks = [block for clip in clips for block in _cut_into_blocks(clip)]
    ways = {
        "participant": list(people.values()) if "" not in people else [],
        "recording": [[clip] for clip in clips],
        "time": [[block] for block in blocks],
    }
    counts = count_kinds(clips)
    wanted = {kind for kind, count in count_kinds([c for c in clips if c.examinable]).items() if count > 1}
    for by in ("participant", "recording", "time"):
        held = _hold_out(ways[by])
        found = count_kinds(held)
        if found and (by == "time" or (wanted <= set(found) and found.total() <= LARGEST_SHARE * counts.total())):
            chosen = set(held)
            return Division([clip for group in ways[by] for clip in group if clip not in chosen], held, by)
    return Division(list(clips), [], "nothing")


def _hold_out(groups: Sequence[list[Clip]]) -> list[Clip]:
    """First the groups that bring the most missing labels, then any, up to the share. Rest counts as a label, 0."""
    order = np.random.default_rng(0).permutation(len(groups))
    free = [(groups[at], _tally(groups[at])) for at in order if all(clip.examinable for clip in groups[at])]
    total = _tally([clip for group in groups for clip in group])
    held: list[Clip] = []
    taken: Counter[int] = Counter()

    def fits(tally: Counter[int]) -> bool:
        return all(taken[kind] + count <= total[kind] / 2 for kind, count in tally.items())

    while free := [item for item in free if fits(item[1])]:
        best = max(free, key=lambda item: len(item[1].keys() - taken.keys()))
        if not best[1].keys() - taken.keys():
            break
        free.remove(best)
        held += best[0]
        taken += best[1]
    for group, tally in free:
        if taken.total() + tally.total() / 2 <= SHARE * total.total() and fits(tally):
            held += group
            taken += tally
    return held


def _tally(clips: Sequence[Clip]) -> Counter[int]:
    return count_kinds(clips) + Counter(0 for clip in clips if not clip.kinds and clip.known.any())


def _cut_into_blocks(clip: Clip) -> list[Clip]:
    """Cuts fall midway between gestures."""
    if len(clip.marks) < 2:
        return [clip]
    joints = [(one.end, other.start) for one, other in pairwise(clip.marks)]
    cuts = [round((end + start) / 2) for end, start in joints if end <= round((end + start) / 2) <= start]
    every = max(len(cuts) // (BLOCKS * len(set(clip.kinds))), 1)
    return [clip.cut(start, end) for start, end in pairwise([0, *cuts[every - 1 :: every], len(clip)]) if end > start]


def decode(outputs: Outputs, card: Card) -> list[tuple[Span, float | None]]:
    """Each gesture, with the time at which a live model announces it."""
    if not card.live:
        return [(span, None) for span in decode_whole(outputs, card)]
    found = start_live_decoder(card).push(outputs)
    return [(span, (row + 1) * card.inputs.step - 1 / card.inputs.rate) for row, span in found]


def examine(clip: Clip, outputs: Outputs, card: Card) -> Exam:
    def at(frame: float) -> int:
        return to_microseconds((clip.offset + frame) / card.inputs.rate)

    first, duration = clip.offset / card.inputs.frames_per_step, (clip.offset + len(clip)) / card.inputs.rate
    predicted = tuple(
        to_event(
            span._replace(start=span.start + first, end=span.end + first, peak=span.peak and span.peak + first),
            card,
            duration,
            None if announced is None else min(announced + first * card.inputs.step, duration),
        )
        for span, announced in decode(outputs, card)
    )
    edges = np.flatnonzero(np.diff(clip.known, prepend=False, append=False)).reshape(-1, 2)
    trial = not clip.offset and clip.known.all() and is_trial(at(len(clip)), len(clip.kinds))
    return Exam(
        clip.name,
        at(len(clip)),
        tuple(Event(card.labels[kind - 1], at(start), at(end)) for kind, start, end in clip.marks),
        predicted,
        tuple(card.labels[kind - 1] for kind in clip.order),
        None if clip.order else tuple((at(int(start)), at(int(end))) for start, end in edges),
        name_trial(outputs, math.ceil(len(clip) / card.inputs.frames_per_step), card) if trial else None,
    )


def fit_confidence(report: Report) -> tuple[float, float]:
    """Platt scaling, drawn towards no change, so that a few dozen events cannot bend it far."""
    judged = [outcome for outcome in report.outcomes if outcome.predicted != NONE and outcome.confidence is not None]
    logits = np.array([logit(outcome.confidence or 0) for outcome in judged])
    signs = np.array([1 if outcome.true == outcome.predicted else -1 for outcome in judged])

    def cost(scale: np.ndarray) -> float:
        return float(-log_expit(signs * (scale[0] * logits + scale[1])).sum() + 4 * (scale[0] - 1) ** 2 + scale[1] ** 2)

    slope, offset = minimize(cost, [1.0, 0.0], bounds=[(0.1, 4), (-4, 4)]).x
    return round(float(slope), 4), round(float(offset), 4)
