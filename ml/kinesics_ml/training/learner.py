"""A network in training, and the things that stages do with it."""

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
from kinesics_ml.models.network import Network
from kinesics_ml.training.batches import Sampler
from kinesics_ml.training.clips import Clip
from kinesics_ml.training.loop import Loop
from kinesics_ml.training.losses import measure_loss
from kinesics_ml.training.validation import examine


class Learner:
    def __init__(self, network: Network, card: Card, loop: Loop, held: Sequence[Clip] = ()) -> None:
        self.network, self.card, self.loop, self.held = network, card, loop, held
        self.device = network.mean.device

    def fit_scales(self, clips: Sequence[Clip]) -> None:
        sampler, rng = Sampler(clips, self.card), np.random.default_rng(self.card.seed)
        self.network.fit_scales([torch.from_numpy(sampler.draw(rng)[0]).to(self.device) for _ in range(8)])

    def learn(
        self, clips: Sequence[Clip], steps: int, rate: float, message: str, round_number: int = 0, scored: bool = True
    ) -> None:
        sampler = Sampler(clips, self.card)

        def draw_loss(rng: Generator) -> Tensor:
            frames, rows = sampler.draw(rng)
            return measure_loss(self.network(torch.from_numpy(frames).to(self.device)), rows, self.card)

        def score() -> float | None:
            report = self.validate() if scored else None
            return report.score if report else None

        self.loop.run(self.network, draw_loss, steps, rate, message, score, round_number)

    @torch.no_grad()
    def predict(self, clip: Clip) -> Outputs:
        frames = torch.from_numpy(prepare_frames(clip.frames, self.card)).to(self.device)
        return Outputs(*(output[0].cpu().numpy() for output in self.network.eval()(frames[None])))

    def validate(self) -> Report | None:
        return summarise([examine(clip, self.predict(clip), self.card) for clip in self.held]) if self.held else None

    def validation_loss(self) -> float:
        """Finer than the score, which a few dozen gestures move in large steps."""
        heads = ([torch.from_numpy(output)[None] for output in self.predict(clip)] for clip in self.held)
        losses = [
            measure_loss(outputs, [clip], self.card).item() for outputs, clip in zip(heads, self.held, strict=True)
        ]
        return fmean(losses, [len(clip) for clip in self.held]) if losses else 0.0
