"""How the papers' networks are built, fed and judged. docs/papers.md lists the departures."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from kinesics_ml.errors import InputError
from kinesics_ml.models.card import Card
from kinesics_ml.models.inputs import Inputs
from kinesics_ml.models.memory import Memory
from kinesics_ml.models.network import Network
from kinesics_ml.models.paper_networks import (
    FACE_THRESHOLDS,
    FACE_WINDOW,
    SHEN_WINDOW,
    AResLstm,
    FaceCnn,
    StGcn,
    cut_windows,
)
from kinesics_ml.training.batches import Sampler
from kinesics_ml.training.clips import Clip, Mark
from kinesics_ml.training.default_method import Method
from kinesics_ml.training.losses import IGNORE, Targets, ctc_loss

TAU = 0.9  # Shen §IV-C, read as a probability
TRAINING_HOP = 4  # steps between windows with one output; nearer ones cost as much and teach nothing new
MU = 1  # unlabelled windows for each labelled one; the paper gives no value


def _cross_entropy(scores: Tensor, labels: np.ndarray) -> Tensor:
    wanted = torch.from_numpy(np.ascontiguousarray(labels)).to(scores.device).flatten()
    return functional.cross_entropy(scores.flatten(0, 1), wanted, reduction="sum") / len(wanted)


class PaperMethod(Method):
    dilations: tuple[int, ...] = ()

    @classmethod
    def choose_dilations(cls, inputs: Inputs) -> tuple[int, ...]:
        return cls.dilations


class Shen(PaperMethod):
    rate = 4e-3
    body_steps = signal_steps = 800
    guesses_as_it_learns = True

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self.warm_start = (0.3 if self.recipe.many_to_many else 0.5) * self.recipe.ctc

    @staticmethod
    def adapt(inputs: Inputs, source_rate: float) -> Inputs:
        return inputs.model_copy(update={"rate": float(f"{min(source_rate, 100):.4g}"), "frames_per_step": 5})

    def build(self) -> Network:
        return AResLstm(self.card)

    def sampler(self, clips: Sequence[Clip], warm: bool = False) -> Sampler:
        """Where a window has one output, a row holds several windows: CTC needs a run of them."""
        if self.recipe.many_to_many:
            return Sampler(clips, self.card, shape=(32, SHEN_WINDOW))
        run = self.recipe.ctc and not warm
        return Sampler(clips, self.card, shape=(12, SHEN_WINDOW + 28) if run else (24, SHEN_WINDOW + 8), middle=True)

    def _read(self, network: Network, frames: Tensor) -> tuple[Tensor, slice]:
        """(rows, outputs, classes), and the steps that the outputs stand for."""
        assert isinstance(network, AResLstm)
        x = network.embed(frames, Memory(causal=False))
        if self.recipe.many_to_many:
            return network.read(x), slice(0, x.shape[1], 1)
        windows = cut_windows(x, SHEN_WINDOW, TRAINING_HOP)
        scores = network.read(windows.flatten(0, 1)).reshape(*windows.shape[:2], -1)
        return scores, slice(SHEN_WINDOW // 2, x.shape[1] - SHEN_WINDOW // 2 + 1, TRAINING_HOP)

    def loss(self, network: Network, frames: Tensor, rows: Sequence[Clip], rng: Generator, warm: bool) -> Tensor:
        scores, places = self._read(network, frames)
        size = self.card.inputs.frames_per_step
        labels = Targets(rows, frames.shape[1] // size, self.card).frame[:, places]
        if warm or not self.recipe.ctc:
            return _cross_entropy(scores, labels)
        for row, outputs in zip(rows, labels, strict=True):
            # A gesture belongs to the windows that hold its start, or each would put its spike somewhere else.
            for mark in (mark for mark in row.marks if mark.start < places.start * size):
                outputs[self._within(mark, places)] = 0 if self.recipe.many_to_many else IGNORE
        # Plain CTC: it learns which gestures a window holds, and not where. It is not asked about unknown time.
        unknown = torch.from_numpy(labels == IGNORE).to(scores.device)[..., None]
        free = torch.tensor([0.0] + [-40.0] * len(self.card.labels), device=scores.device)
        sequences = [
            [mark.kind for mark in row.marks if (outputs[self._within(mark, places)] == mark.kind).any()]
            for row, outputs in zip(rows, labels, strict=True)
        ]
        return ctc_loss(torch.where(unknown, free, scores), sequences) / len(rows)

    def _within(self, mark: Mark, places: slice) -> slice:
        first, last = ((edge / self.card.inputs.frames_per_step - places.start) / places.step for edge in mark[1:])
        return slice(max(math.floor(first), 0), max(math.ceil(last), 0))

    @torch.no_grad()
    def guess_batch(self, network: Network, sampler: Sampler, clips: Sequence[Clip], rng: Generator) -> list[Clip]:
        """§IV-C and §V-E.1: rows labelled from their weak view, kept above τ, and given back in their strong view."""
        inputs, count = self.card.inputs, sampler.crop
        rows = []
        for index in rng.integers(len(clips), size=MU * sampler.rows):
            start = rng.integers(max(len(clips[index]) - count, 1))
            frames = clips[index].frames[start : start + count]
            rows.append(np.pad(frames, ((0, count - len(frames)), (0, 0)), constant_values=np.nan))
        weak = np.stack(rows)
        weak += rng.standard_normal(weak.shape, np.float32) * sampler.augment.jitter / 2
        scores, places = self._read(network.eval(), torch.from_numpy(weak).to(network.heads.weight.device))
        network.train()
        kept = []
        for frames, row in zip(rows, scores.exp().cpu().numpy(), strict=True):
            kinds = row.argmax(1)
            cuts = [0, *(np.flatnonzero(np.diff(kinds)) + 1), len(kinds)]
            runs = [(int(kinds[a]), a, b) for a, b in pairwise(cuts)]
            # The path's least sure run stands for the path, so τ does not depend on the window's length.
            if min(row[a:b, kind].max() for kind, a, b in runs) >= TAU:
                frame = (places.start + places.step * np.arange(len(kinds) + 1)) * inputs.frames_per_step
                known = (frame[0] <= np.arange(count)) & (np.arange(count) < frame[-1])
                clip = Clip("", "", frames, known, tuple(Mark(kind, frame[a], frame[b]) for kind, a, b in runs if kind))
                kept.append(sampler.augment.retime(clip, count / 2, count / 2, count, rng))
        return kept


class GraphMethod(PaperMethod):
    width, dilations = 24, (1, 2, 4)
    rate = 6e-3
    body_steps = 800

    @staticmethod
    def adapt(inputs: Inputs, source_rate: float) -> Inputs:
        if len(inputs.layout.bodies) != 1:
            raise InputError("The recipe “st-gcn” reads one hand or skeleton. Use the default recipe for this layout.")
        return inputs

    def build(self) -> Network:
        return StGcn(self.card)

    def sampler(self, clips: Sequence[Clip], warm: bool = False) -> Sampler:
        return Sampler(clips, self.card, shape=(16, 48))

    def loss(self, network: Network, frames: Tensor, rows: Sequence[Clip], rng: Generator, warm: bool) -> Tensor:
        scores = network(frames)[0]
        late = round(0.3 / self.card.inputs.step)  # it names what happened a moment ago, having seen what followed
        return _cross_entropy(scores[:, late:], Targets(rows, scores.shape[1], self.card).frame[:, : -late or None])


def gesture_weight(noise_share: float, gestures: int) -> float:
    """Face Commands' Eq. 3. It is meant for a large share of non-gesture windows, so it never goes below 1."""
    return max(math.log(max(noise_share * gestures / max(1 - noise_share, 0.01), 1)), 1.0)


class FaceCommands(PaperMethod):
    width = 64
    rate = 2e-3
    signal_steps = 500
    windows = 64  # in a batch
    l2 = 1e-4

    @staticmethod
    def adapt(inputs: Inputs, source_rate: float) -> Inputs:
        if inputs.layout.bodies:
            raise InputError("The recipe “face-commands” reads eyewear and other signals, not hands or skeletons.")
        rate = float(f"{min(2 * source_rate, 100):.4g}")
        return inputs.model_copy(update={"rate": rate, "recorded_rate": source_rate, "frames_per_step": 10})

    def build(self) -> Network:
        return FaceCnn(self.card)

    def sampler(self, clips: Sequence[Clip], warm: bool = False) -> Sampler:
        """Cut trials are also shown alone, as a trial may be shorter than the window."""
        return Sampler(clips, self.card, shape=None if self.card.data.whole_trials else (16, 48))

    def loss(self, network: Network, frames: Tensor, rows: Sequence[Clip], rng: Generator, warm: bool) -> Tensor:
        assert isinstance(network, FaceCnn)
        windows = network.cut(frames, Memory(causal=True))
        labels = np.concatenate([self._label_windows(row, windows.shape[1]) for row in rows])
        chosen = rng.permutation(np.flatnonzero(labels != IGNORE))[: self.windows]
        penalty = self.l2 * sum(weight.square().sum() for weight in network.branches.parameters())
        if not len(chosen):
            return torch.as_tensor(penalty)
        thresholds = torch.tensor(rng.choice(FACE_THRESHOLDS, (len(chosen), 1)), device=frames.device)
        weights = torch.full((network.classes,), gesture_weight((labels[chosen] == 0).mean(), len(self.card.labels)))
        weights[0] = 1
        logits = network.read(windows.flatten(0, 1)[chosen], thresholds)
        wanted = torch.from_numpy(labels[chosen]).to(frames.device)
        return functional.cross_entropy(logits, wanted, weights.to(frames.device)) + penalty

    def _label_windows(self, row: Clip, steps: int) -> np.ndarray:
        """A window shows a gesture if either holds most of the other, and none if it holds little of any."""
        ends = (np.arange(steps) + 1) * self.card.inputs.frames_per_step
        filled = ends >= FACE_WINDOW * (0.5 if self.card.data.whole_trials else 1)
        labels = np.where(row.known[np.maximum(ends - FACE_WINDOW // 2, 0)] & filled, 0, IGNORE)
        shares = [
            (np.minimum(ends, end) - np.maximum(ends - FACE_WINDOW, max(start, 0))) / min(end - start, FACE_WINDOW)
            for _, start, end in row.marks
        ]
        for share in shares:
            labels[share > 0.4] = IGNORE
        for mark, share in zip(row.marks, shares, strict=True):
            labels[share > 0.75] = mark.kind
        return labels
