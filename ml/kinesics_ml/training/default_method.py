"""How the default recipe's network is built, fed and judged. The loop and the stages are the same for all."""

from collections.abc import Sequence

from numpy.random import Generator
from torch import Tensor

from kinesics_ml.models.card import Card
from kinesics_ml.models.inputs import Inputs
from kinesics_ml.models.network import DefaultNetwork, Ensemble, Network
from kinesics_ml.models.recipes import RECIPES
from kinesics_ml.training.batches import Sampler
from kinesics_ml.training.clips import Clip
from kinesics_ml.training.losses import measure_loss


class Method:
    """The default recipe's, and what the papers' recipes start from."""

    width = 96
    rate = 7e-3
    body_steps, signal_steps = 2600, 1100
    warm_start = 0.0  # the share of the steps that teach by cross-entropy before CTC takes over
    guesses_as_it_learns = False  # or else a round's pseudo-labels are made once, before it

    def __init__(self, card: Card) -> None:
        self.card, self.recipe = card, RECIPES[card.recipe]

    @staticmethod
    def adapt(inputs: Inputs, source_rate: float) -> Inputs:
        return inputs

    @staticmethod
    def choose_dilations(inputs: Inputs) -> tuple[int, ...]:
        """Quick gestures make a body's steps short, and its long holds must still be seen whole."""
        return (1, 2, 4, 8, 16, 1, 3, 9) if inputs.layout.bodies and inputs.step < 0.09 else (1, 2, 4, 8, 1, 2, 4, 8)

    def build(self) -> Network:
        return Ensemble(self.card) if self.card.members > 1 else DefaultNetwork(self.card)

    def sampler(self, clips: Sequence[Clip], warm: bool = False) -> Sampler:
        return Sampler(clips, self.card)

    def loss(self, network: Network, frames: Tensor, rows: Sequence[Clip], rng: Generator, warm: bool) -> Tensor:
        return measure_loss(network(frames), rows, self.card)

    def guess_batch(self, network: Network, sampler: Sampler, clips: Sequence[Clip], rng: Generator) -> list[Clip]:
        raise NotImplementedError
