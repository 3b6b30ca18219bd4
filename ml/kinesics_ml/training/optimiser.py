"""Muon for the hidden matrices and AdamW for the rest.

torch's own Muon works in bfloat16, one matrix at a time, which is slow on most CPUs.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
SECOND_MOMENTUM = 0.99
WEIGHT_DECAY = 0.2
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Brings the singular values of (count, rows, columns) near 1."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    a, b, c = NEWTON_SCHULZ
    for _ in range(4):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.mT if tall else x


class Optimiser:
    """Its whole state is `self.state`: plain tensors, which a checkpoint stores without pickling."""

    def __init__(self, network: nn.Module) -> None:
        self.weights = dict(network.named_parameters())
        self.matrices: dict[torch.Size, list[str]] = defaultdict(list)
        self.others: list[str] = []
        for name, weight in self.weights.items():
            hidden = weight.ndim == 2 and "heads" not in name
            (self.matrices[weight.shape] if hidden else self.others).append(name)
        self.state = {f"mean.{name}": torch.zeros_like(weight) for name, weight in self.weights.items()}
        self.state |= {f"square.{name}": torch.zeros_like(self.weights[name]) for name in self.others}

    @torch.no_grad()
    def step(self, number: int, rate: float) -> None:
        """`number` counts from 1."""
        grads = {name: torch.zeros_like(w) if w.grad is None else w.grad for name, w in self.weights.items()}
        for name, weight in self.weights.items():
            self.state[f"mean.{name}"].lerp_(grads[name], 1 - MOMENTUM)
            weight.grad = None
        for shape, names in self.matrices.items():
            ahead = torch.stack([grads[name].lerp(self.state[f"mean.{name}"], MOMENTUM) for name in names])
            for name, update in zip(names, orthogonalise(ahead), strict=True):
                # This size makes one rate suit both kinds of weight.
                self.weights[name].mul_(1 - rate * WEIGHT_DECAY).sub_(update, alpha=rate * 0.2 * max(shape) ** 0.5)
        for name in self.others:
            square = self.state[f"square.{name}"].lerp_(grads[name].square(), 1 - SECOND_MOMENTUM)
            size = (square / (1 - SECOND_MOMENTUM**number)).sqrt_().add_(1e-8)
            self.weights[name].addcdiv_(self.state[f"mean.{name}"], size, value=-rate / (1 - MOMENTUM**number))
