"""The named ways to train."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    summary: str
    live: Literal["never", "optional", "always"]


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            "default",
            "Kinesics",
            "A dilated CNN with a CTC head and a frame head. It suits every layout and every kind of label.",
            "optional",
        ),
    )
}
