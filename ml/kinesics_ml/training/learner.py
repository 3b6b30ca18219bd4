"""A network in training, and the things that stages do with it."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from kinesics_ml.evaluation.metrics import summarise
from kinesics_ml.evaluation.report import Report
from kinesics_ml.models.card import Card
from kinesics_ml.models.decoding import Outputs
from kinesics_ml.models.model import prepare_frames
from kinesics_ml.models.runtime import run_in_chunks
from kinesics_ml.training.clips import Clip
from kinesics_ml.training.loop import Loop
from kinesics_ml.training.losses import measure_loss
from kinesics_ml.training.methods import method_for
from kinesics_ml.training.validation import examine


class Learner:
    def __init__(self, card: Card, loop: Loop, device: torch.device, held: Sequence[Clip] = ()) -> None:
        self.card, self.loop, self.device, self.held = card, loop, device, held
        self.method = method_for(card)
        self.network = self.method.build().to(device)
        self.strength = 1.0  # of the augmentation
        self.mirror_images: Sequence[int] = ()  # once they are known, some rows are mirrored

    def fit_scales(self, clips: Sequence[Clip]) -> None:
        sampler, rng = self.method.sampler(clips), np.random.default_rng(self.card.seed)
        self.network.fit_scales([self._tensor(sampler.draw(rng)[0]) for _ in range(8)])

    def learn(
        self,
        clips: Sequence[Clip],
        steps: int,
        message: str,
        *,
        pace: float = 1.0,
        round_number: int = 0,
        scored: bool = True,
        warm: bool = False,
        unlabelled: Sequence[Clip] = (),
    ) -> Counter[str]:
        """One stage, at `pace` times the recipe's learning rate. Gives the pseudo-labels drawn from `unlabelled`."""
        sampler = self.method.sampler(clips, warm)
        sampler.augment.strength = self.strength
        guesses: Counter[str] = Counter()

        def draw_loss(rng: Generator) -> Tensor:
            frames, rows = sampler.draw(rng, self.mirror_images)
            loss = self.method.loss(self.network, self._tensor(frames), rows, rng, warm)
            if unlabelled and (kept := self.method.guess_batch(self.network, sampler, unlabelled, rng)):
                guesses.update(self.card.labels[kind - 1] for row in kept for kind in row.kinds)
                frames = sampler.augment(np.stack([row.frames for row in kept]), rng)
                loss += self.method.loss(self.network, self._tensor(frames), kept, rng, warm) * len(kept) / len(rows)
            return loss

        def score() -> float | None:
            report = self.validate() if scored else None
            return report.score if report else None

        self.loop.run(self.network, draw_loss, steps, pace * self.method.rate, message, score, round_number)
        return guesses

    @torch.no_grad()
    def predict(self, clip: Clip) -> Outputs:
        def run(frames: np.ndarray) -> Outputs:
            return Outputs(*(output[0].cpu().numpy() for output in self.network(self._tensor(frames)[None])))

        self.network.eval()
        return run_in_chunks(run, prepare_frames(clip.frames, self.card), self.card.inputs.frames_per_step)

    def validate(self) -> Report | None:
        return summarise([examine(clip, self.predict(clip), self.card) for clip in self.held]) if self.held else None

    def validation_loss(self) -> float:
        """Finer than the score, which a few dozen gestures move in large steps. Only the default recipe has one."""
        if not self.held or self.method.recipe.from_paper:
            return 0
        losses = [
            measure_loss([torch.from_numpy(output)[None] for output in self.predict(clip)], [clip], self.card).item()
            for clip in self.held
        ]
        return fmean(losses, [len(clip) for clip in self.held])

    def _tensor(self, frames: np.ndarray) -> Tensor:
        return torch.from_numpy(frames).to(self.device)
