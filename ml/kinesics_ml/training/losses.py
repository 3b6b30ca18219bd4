"""What the three heads are asked to give."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kinesics_ml.models.card import Card
from kinesics_ml.models.decoding import EDGE_UNIT
from kinesics_ml.training.clips import Clip

IGNORE = -100
FORBIDDEN = -40.0  # as a log-probability; finite, so that labels that overlap cannot make the loss infinite
FRAME_LOSS = 4.0
EDGE_LOSS = 2.0
SMOOTHING = 0.02
USUAL_STEPS = 15  # a step of a shorter gesture counts for more, or long holds would drown taps
FRAME_BREVITY = 0.3  # the power of that weight for the frame head; the edge head takes all of it

# A live model may announce a gesture from this share of its length until a moment after its end. A very short
# gesture gets longer, as only what follows tells it from a twitch.
EARLIEST = 0.7
GRACE = 0.4  # seconds
SHORTEST_WAIT = 1.3  # seconds from its start


class Targets:
    """For rows of `steps` steps. CTC is told where each spike may lie, which spares it the search that stalls it."""

    def __init__(self, rows: Sequence[Clip], steps: int, card: Card) -> None:
        self.card = card
        self.frame = np.full((len(rows), steps), IGNORE)
        self.edges = np.full((len(rows), steps, 2), np.nan, np.float32)
        self.brevity = np.ones((len(rows), steps), np.float32)
        self.allowed = np.zeros((len(rows), steps, len(card.labels) + 1), bool)  # all false: anything goes
        self.sequences = [self._fill(index, row, steps) for index, row in enumerate(rows)]

    def _fill(self, index: int, row: Clip, steps: int) -> list[int]:
        frame, edges, allowed = self.frame[index], self.edges[index], self.allowed[index]
        if row.order:
            allowed[:] = True
            return list(row.order)
        size = self.card.inputs.frames_per_step
        known = row.known[np.minimum(np.arange(steps) * size + size // 2, len(row) - 1)]
        frame[known], allowed[known, 0] = 0, True
        windows = []
        for kind, start, end in ((kind, start / size, end / size) for kind, start, end in row.marks):
            first, last = _steps(start, end)
            opens, closes = _steps(*self._window(start, end))
            inside = slice(max(first, 0), max(last, 0))
            seen = min(last, steps) - max(first, 0)
            frame[inside] = kind if seen >= min((last - first) / 2, 10) else IGNORE
            if first < 0 or last > steps or opens >= steps or (closes > steps and end > steps - 2 and self.card.live):
                allowed[max(first, 0) : max(closes, 0)] = False
                continue
            centres = np.arange(first, min(max(last, closes), steps)) + 0.5
            edges[first : first + len(centres)] = np.stack([centres - start, end - centres], 1)
            self.brevity[index, first:last] = USUAL_STEPS / max(end - start, 2)
            windows.append((opens, closes, kind))
        for opens, closes, kind in windows:
            allowed[opens:closes, [0, kind]] = True
        return [kind for *_, kind in sorted(windows)]

    def _window(self, start: float, end: float) -> tuple[float, float]:
        if not self.card.live:
            return start, end
        step = self.card.inputs.step
        return start + EARLIEST * (end - start), max(end + GRACE / step, start + SHORTEST_WAIT / step)


def _steps(start: float, end: float) -> tuple[int, int]:
    """The steps whose centres lie between these times, and at least one."""
    first, last = round(start), round(end)
    return (first, last) if last > first else (math.floor((start + end) / 2), math.floor((start + end) / 2) + 1)


def ctc_loss(scores: Tensor, sequences: Sequence[Sequence[int]]) -> Tensor:
    """Summed over rows, for (rows, steps, classes) log-probabilities that need not add up to one."""
    scores = scores.cpu()  # CTC on a GPU is not repeatable
    loss = functional.ctc_loss(
        scores.transpose(0, 1),
        torch.tensor([kind for sequence in sequences for kind in sequence], dtype=torch.long),
        [scores.shape[1]] * len(sequences),  # type: ignore[arg-type]
        [len(sequence) for sequence in sequences],  # type: ignore[arg-type]
        reduction="sum",
    )
    # torch's gradient holds a further exp(scores), which only a log-softmax straight before it would cancel.
    mass = scores.exp().sum()
    return loss - mass + mass.detach()


def measure_loss(outputs: Sequence[Tensor], rows: Sequence[Clip], card: Card) -> Tensor:
    frame, ctc, edges = outputs
    targets = Targets(rows, frame.shape[1], card)
    arrays = (targets.frame, targets.allowed, targets.edges, targets.brevity)
    labels, allowed, distances, brevity = (torch.from_numpy(array).to(frame.device) for array in arrays)
    scores = ctc.masked_fill(~allowed, FORBIDDEN)
    scores[:, :, 0] *= allowed[:, :, 0]  # an unknown step is blank for free
    spikes = ctc_loss(scores, targets.sequences).to(frame.device) / (labels.numel() / 60)
    steps = functional.cross_entropy(frame.flatten(0, 1), labels.flatten(), reduction="none", label_smoothing=SMOOTHING)
    frames = steps @ brevity.flatten() ** FRAME_BREVITY
    timed = ~distances.isnan()
    wanted = torch.asinh(distances.nan_to_num() / EDGE_UNIT)
    nearness = timed * brevity[..., None] / (1 + wanted.abs())
    places = (functional.smooth_l1_loss(edges, wanted, reduction="none", beta=0.1) * nearness).sum()
    return spikes + FRAME_LOSS * frames / labels.numel() + EDGE_LOSS * places / nearness.sum().clamp(min=1)
