"""The named ways to train."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    name: str
    title: str
    summary: str
    live: Literal["never", "optional", "always"]
    network: Literal["default", "a-reslstm", "st-gcn", "face-cnn"] = "default"
    ctc: bool = True  # else it learns by cross-entropy alone
    many_to_many: bool = True  # A-ResLSTM: an output for each step of a window, or one for the window
    hop: int = 1  # A-ResLSTM: steps from one window to the next

    @property
    def from_paper(self) -> bool:
        """These have one head, are decoded greedily, and need labels with times."""
        return self.network != "default"


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            "default",
            "Kinesics",
            "A dilated CNN with a CTC head and a frame head. It suits every layout and every kind of label.",
            "optional",
        ),
        Recipe(
            "shen",
            "Shen et al.: the annotator",
            "A-ResLSTM with CTC, averaged over overlapping windows of 200 frames. It finds a gesture's nucleus.",
            "never",
            "a-reslstm",
            hop=5,
        ),
        Recipe(
            "shen-many-to-many",
            "Shen et al.: no averaging",
            "The third row of the paper's Table II: windows do not overlap.",
            "never",
            "a-reslstm",
            hop=40,
        ),
        Recipe(
            "shen-ctc",
            "Shen et al.: one output a window",
            "The second row of the paper's Table II: CTC over the outputs of successive windows.",
            "never",
            "a-reslstm",
            many_to_many=False,
            hop=2,
        ),
        Recipe(
            "shen-baseline",
            "Shen et al.: the baseline",
            "The first row of the paper's Table II: cross-entropy, with one output a window.",
            "never",
            "a-reslstm",
            ctc=False,
            many_to_many=False,
            hop=2,
        ),
        Recipe(
            "st-gcn",
            "Shen et al.: the live ST-GCN",
            "The graph network that the paper fine-tunes on pseudo-labels. It reads one hand or skeleton.",
            "always",
            "st-gcn",
            ctc=False,
        ),
        Recipe(
            "face-commands",
            "Face Commands",
            "Change detection and a CNN over windows of 1.2 s, for eyewear and other signals.",
            "always",
            "face-cnn",
            ctc=False,
        ),
    )
}
