"""What to ask of a training, and what it tells you meanwhile."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel

from kinesics_ml.errors import InputError
from kinesics_ml.models.card import CurvePoint, Round
from kinesics_ml.models.recipes import RECIPES

QUICK = 0.1  # the effort that gives first suggestions in well under a minute
MOST_EFFORT = 100
MOST_ROUNDS = 20


@dataclass(frozen=True)
class Settings:
    recipe: str = "default"
    seed: int = 0
    rounds: int | None = None  # the most pseudo-label rounds; None lets the recipe choose
    live: bool = False
    effort: float = 1.0  # scales the number of training steps

    def __post_init__(self) -> None:
        if self.recipe not in RECIPES:
            raise InputError(f"There is no recipe “{self.recipe}”. Choose from: {', '.join(RECIPES)}.")
        if self.live and RECIPES[self.recipe].live == "never":
            raise InputError(f"The recipe “{self.recipe}” looks ahead, so it cannot train a live model.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}.")
        if not 0 <= (self.rounds or 0) <= MOST_ROUNDS:
            raise InputError(f"The number of rounds must be from 0 to {MOST_ROUNDS}.")
        if not 0 < self.effort <= MOST_EFFORT:
            raise InputError(f"The effort must be above 0 and at most {MOST_EFFORT}.")


class Progress(BaseModel, frozen=True):
    fraction: float
    message: str
    curve: tuple[CurvePoint, ...] = ()
    rounds: tuple[Round, ...] = ()


Listener = Callable[[Progress], object]  # it may raise, which stops the training
