"""Draws training batches from clips: crops of streams, spliced trials, lone trials and whole order-only recordings."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from kinesics_ml.models.card import Card
from kinesics_ml.models.streaming import TAIL_STEPS
from kinesics_ml.training.augmentation import Augmenter
from kinesics_ml.training.clips import Clip, Mark, count_kinds
from kinesics_ml.training.mirroring import mirror

BATCH_STEPS = 640  # over all rows, for each member of an ensemble
BACKGROUND_SHARE = 0.3
SPLICED_SHARE = 0.3  # of crops; splicing hides which gestures happened to be recorded together
MIRRORED_SHARE = 0.2
LONE_SHARE = 0.6  # of the batches of cut trials show them alone, as `classify` gets them


class Lottery:
    def __init__(self, weights: ArrayLike) -> None:
        self._bounds = np.cumsum(np.append(0.0, weights))
        self.total = float(self._bounds[-1])

    def draw(self, rng: Generator) -> int:
        return int(self._bounds.searchsorted(rng.random() * self.total, "right")) - 1


class Sampler:
    def __init__(
        self, clips: Sequence[Clip], card: Card, shape: tuple[int, int] | None = None, middle: bool = False
    ) -> None:
        """`shape` fixes every batch's rows and steps. With `middle`, a crop centres on its gesture or rest."""
        self.middle = middle
        self.card, self.inputs, self.size = card, card.inputs, card.inputs.frames_per_step
        self.augment = Augmenter(card.inputs, clips)
        self.gestures = [(clip, mark) for clip in clips for mark in clip.marks]
        counts = count_kinds(clips)
        weights = [clip.weight / math.sqrt(counts[mark.kind]) for clip, mark in self.gestures]
        self.gesture_lottery = Lottery(weights)
        lengths = [(mark.end - mark.start) / self.size for _, mark in self.gestures] or [0]
        steps = int(np.clip(2.2 * np.quantile(lengths, 0.9), max(2 * sum(card.dilations), 64), 160))
        self.rows, steps = shape or (BATCH_STEPS // steps * card.members, steps)
        self.crop = steps * self.size

        timed = [clip for clip in clips if not clip.order]
        self.rests = [
            (clip, Lottery((clip.known & ~clip.marked) * (1 if clip.lure is None else clip.lure)))
            for clip in timed
            if not clip.whole_trial
        ]
        self.rest_lottery = Lottery([clip.weight * moments.total for clip, moments in self.rests])

        self.trials = [clip for clip in timed if self._is_short(clip) and (clip.marks or clip.known.any())]
        rests = max(sum(not clip.marks for clip in self.trials), 1)
        self.trial_lottery = Lottery(
            [clip.weight / math.sqrt(counts[clip.kinds[0]] if clip.marks else rests) for clip in self.trials]
        )
        self.ordered = [clip for clip in clips if clip.order]
        self.order_lottery = Lottery([clip.weight for clip in self.ordered])

        ordered = sum(clip.weight * len(clip.order) for clip in self.ordered)
        marked = sum(clip.weight * len(clip.marks) for clip in timed)
        self.order_share = ordered / (ordered + marked)
        in_trials = sum(clip.weight * len(clip.marks) for clip in self.trials)
        self.lone_share = 0 if shape or not marked else LONE_SHARE * in_trials / marked

    def draw(self, rng: Generator, images: Sequence[int] = ()) -> tuple[NDArray[np.float32], list[Clip]]:
        """Frames (rows, steps × frames_per_step, channels), and each row's labels. See `mirror` for `images`."""
        if rng.random() < self.order_share:
            rows = self._draw_whole(self.ordered, self.order_lottery, rng)
        elif rng.random() < self.lone_share:
            rows = self._draw_whole(self.trials, self.trial_lottery, rng)
        else:
            rows = [self._draw_crop(rng) for _ in range(self.rows)]
        rows = [mirror(row, images) if images and rng.random() < MIRRORED_SHARE else row for row in rows]
        return self.augment(np.stack([row.frames for row in rows]), rng), rows

    def _is_short(self, clip: Clip) -> bool:
        return len(clip) <= 0.75 * self.crop or clip.whole_trial

    def _draw_whole(self, clips: Sequence[Clip], lottery: Lottery, rng: Generator) -> list[Clip]:
        chosen: list[Clip] = []
        steps = 0
        while len(chosen) * steps < BATCH_STEPS * self.card.members:
            chosen.append(clips[lottery.draw(rng)])
            room = 1.15 if chosen[-1].order else 1.05
            steps = max(steps, math.ceil(room * len(chosen[-1]) / self.size) + TAIL_STEPS * self.card.live)
        count = steps * self.size
        usable = count - TAIL_STEPS * self.card.live * self.size
        return [self._fit_whole(clip, usable, count, rng) for clip in chosen]

    def _fit_whole(self, clip: Clip, usable: int, count: int, rng: Generator) -> Clip:
        if clip.order:  # no gesture may fall off an end, so the whole of it is the mark that must fit
            whole = replace(clip, marks=(Mark(0, 0, len(clip)),))
            while True:
                row = self.augment.retime(whole, 0, rng.uniform(0, self.size), count, rng)
                if row.marks[0].end <= usable:
                    return replace(row, marks=())
        row = self.augment.retime(clip, len(clip) / 2, min(len(clip), usable) * rng.uniform(0.42, 0.58), count, rng)
        return replace(row, marks=tuple(Mark(kind, max(a, 0), min(b, usable)) for kind, a, b in row.marks if b > 0))

    def _draw_anchor(self, rng: Generator) -> tuple[Clip, float, float]:
        """A gesture, or a moment of background: its clip, start and end."""
        if self.rest_lottery.total and (not self.gestures or rng.random() < BACKGROUND_SHARE):
            clip, moments = self.rests[self.rest_lottery.draw(rng)]
            frame = moments.draw(rng)
            return clip, frame, frame + 1
        clip, mark = self.gestures[self.gesture_lottery.draw(rng)]
        return clip, mark.start, mark.end

    def _draw_crop(self, rng: Generator) -> Clip:
        clip, start, end = self._draw_anchor(rng)
        if self.middle:
            centre = rng.uniform(start, end) + rng.normal(0, 0.4 * self.inputs.rate)
            return self.augment.retime(clip, centre, self.crop / 2, self.crop, rng)
        if self._is_short(clip) or rng.random() < SPLICED_SHARE:
            return self.augment.retime(self._splice(self._excerpt(clip, start, end, rng), rng), 0, 0, self.crop, rng)
        margin = min(0.6 * (end - start) + 8 * self.size, self.crop / 2)
        return self.augment.retime(clip, (start + end) / 2, rng.uniform(margin, self.crop - margin), self.crop, rng)

    def _excerpt(self, clip: Clip, start: float, end: float, rng: Generator) -> Clip:
        if self._is_short(clip):
            return clip
        before, after = rng.uniform(0.3, 1.5, 2) * self.inputs.rate
        return clip.cut(math.floor(start - before), math.ceil(end + after))

    def _splice(self, first: Clip, rng: Generator) -> Clip:
        """Each piece is moved to start near where the last one ended, and a smooth join leads from one to the next."""
        frames, known, marks = [first.frames], [first.known], list(first.marks)
        count, piece = len(first), first
        while count < 1.3 * self.crop:
            previous, piece = piece, self._excerpt(*self._draw_anchor(rng), rng)
            from_trials = previous.whole_trial or piece.whole_trial
            gap = math.ceil(rng.uniform(0.2, 1.5 if from_trials else 0.5) * self.inputs.rate)
            end = frames[-1][-1]
            moved = piece.frames + self._shift(end - piece.frames[0])
            blend = (1 - np.cos(np.linspace(0, np.pi, gap, dtype=np.float32)))[:, None] / 2
            join = end + blend * (moved[0] - end)
            if not self.inputs.layout.bodies:
                join += rng.standard_normal(join.shape, np.float32) * self.augment.jitter * np.float32(rng.random())
            frames += [join, moved]
            known += [np.full(gap, from_trials), piece.known]  # streams have real background to learn from
            marks += [Mark(kind, start + count + gap, last + count + gap) for kind, start, last in piece.marks]
            count += gap + len(piece)
        return replace(first, frames=np.concatenate(frames), known=np.concatenate(known), marks=tuple(marks))

    def _shift(self, apart: NDArray[np.float32]) -> NDArray[np.float32]:
        apart = np.nan_to_num(apart)
        if self.inputs.layout.bodies:
            return np.tile(apart[:3], len(apart) // 3)
        apart[self.augment.plain :] = 0
        return apart
