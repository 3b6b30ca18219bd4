"""How a layer sees beyond the steps that it is given."""

import torch
from torch import Tensor
from torch.nn import functional


class Memory:
    """Zeros lie beyond a recording's ends. On a stream, each layer gets back what it kept of the previous call."""

    def __init__(self, causal: bool, past: tuple[Tensor, ...] = ()) -> None:
        self.causal = causal
        self.past = past
        self.kept: list[Tensor] = []

    def before(self, x: Tensor, count: int) -> Tensor:
        """(batch, steps, width) -> (batch, count + steps, width)"""
        x = torch.cat([self.past[len(self.kept)], x], 1) if self.past else functional.pad(x, (0, 0, count, 0))
        self.kept.append(x[:, -count:])
        return x

    def around(self, x: Tensor, count: int) -> Tensor:
        """As `before`, but half of the steps come after, unless the model is causal."""
        return self.before(x, count) if self.causal else functional.pad(x, (0, 0, count // 2, count // 2))

    def previous(self, x: Tensor) -> Tensor:
        return self.before(x, 1)[:, :-1]

    def average(self, x: Tensor, present: Tensor, count: int) -> Tensor:
        """The mean of the present values in a window of count + 1 steps. `x` is zero where it is missing.

        `present` has a column for each of `x`, or one for all.
        """
        both = self.around(torch.cat([x, present], 2), count).transpose(1, 2)
        widths = [int(x.shape[2]), int(present.shape[2])]
        total, share = functional.avg_pool1d(both, count + 1, 1).transpose(1, 2).split(widths, 2)
        return total / share.clamp(min=1e-6)
