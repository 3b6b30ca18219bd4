"""The default recipe's network: features, dilated residual blocks, and three heads."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from kinesics_ml.models.card import Card
from kinesics_ml.models.features import TINY, BodiesFeatures, SignalFeatures
from kinesics_ml.models.memory import Memory

FEATURE_DROPOUT = 0.15
FEWEST_CHANNELS_TO_DROP = 4  # with fewer, no feature has others to stand in for it
UNSIGNED_SHARE = 0.35  # of the rows in training
BLOCK_DROPOUT = 0.1


def drop_channels(x: Tensor, share: float, training: bool) -> Tensor:
    """One mask for all of a row's steps: neighbouring steps would fill each other's holes, and it is far cheaper."""
    return x * functional.dropout(torch.ones_like(x[:, :1]), share) if training else x


class Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.taps = nn.Linear(3 * width, width)
        self.mix = nn.Linear(width, width)

    def forward(self, x: Tensor, memory: Memory) -> Tensor:  # (batch, steps, width)
        y = functional.relu(self._convolve(memory.around(self.norm(x), 2 * self.dilation)))
        return x + self.mix(drop_channels(y, BLOCK_DROPOUT, self.training))

    def _convolve(self, y: Tensor) -> Tensor:
        gap = self.dilation
        # For the few steps of a stream, the ONNX runtime multiplies faster than it convolves.
        if torch.jit.is_tracing():
            return self.taps(torch.cat([y[:, : -2 * gap], y[:, gap:-gap], y[:, 2 * gap :]], 2))
        # These views make it a channels-last convolution, the CPU's quickest kind, without a copy.
        kernel = self.taps.weight.view(self.taps.out_features, 1, 3, -1).permute(0, 3, 1, 2)
        y = functional.conv2d(y[:, None].permute(0, 3, 1, 2), kernel, self.taps.bias, dilation=(1, gap))
        return y.permute(0, 2, 3, 1).flatten(1, 2)


class Network(nn.Module):
    """Frames (batch, steps × frames_per_step, channels) to the three arrays of `decoding.Outputs`."""

    heads: nn.Linear

    def __init__(self, card: Card) -> None:
        super().__init__()
        self.causal = card.live
        self.classes = len(card.labels) + 1

    def fit_scales(self, batches: Sequence[Tensor]) -> None:
        """Learns the usual size of the inputs, before training."""


class FeatureNetwork(Network):
    mean: Tensor
    spread: Tensor

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        inputs = card.inputs
        self.features = BodiesFeatures(inputs) if inputs.layout.bodies else SignalFeatures(inputs, card.unsigned_view)
        self.dropout = FEATURE_DROPOUT * (len(inputs.channels) >= FEWEST_CHANNELS_TO_DROP)
        example = torch.zeros(1, inputs.frames_per_step, len(inputs.channels))
        count = self.features(example, Memory(self.causal)).shape[2]
        self.register_buffer("mean", torch.zeros(count))
        self.register_buffer("spread", torch.ones(count))
        self.stem = nn.Linear(count, card.width)

    @torch.no_grad()
    def fit_scales(self, batches: Sequence[Tensor]) -> None:
        self.features.fit(batches)
        features = torch.cat([self.features(frames, Memory(self.causal)).flatten(0, 1) for frames in batches])
        self.mean.copy_(features.mean(0))
        self.spread.copy_(features.std(0).clamp(min=0.1))

    def embed(self, frames: Tensor, memory: Memory) -> Tensor:
        """(batch, steps, width)"""
        x = ((self.features(frames, memory) - self.mean) / self.spread).clamp(-8, 8)
        return self.stem(drop_channels(self.view(x), self.dropout, self.training))

    def view(self, features: Tensor) -> Tensor:
        return features


class DefaultNetwork(FeatureNetwork):
    """People circle their heads either way, and an electrode put on again may swing the other way. So a signal also has
    an unsigned view. Training shows each row in one view; in use, the probabilities are the mean of both.
    """

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self.signed = self.features.signed if card.unsigned_view and isinstance(self.features, SignalFeatures) else 0
        self.blocks = nn.ModuleList(Block(card.width, dilation) for dilation in card.dilations)
        self.norm = nn.LayerNorm(card.width)
        self.heads = nn.Linear(card.width, 2 * self.classes + 2)
        with torch.no_grad():
            self.heads.bias[self.classes] = 5  # CTC starts out mostly blank, as it will end

    def view(self, features: Tensor) -> Tensor:
        if not self.signed:
            return features
        unsigned = functional.pad(features[:, :, self.signed :], (self.signed, 0))
        if self.training:
            return torch.where(torch.rand_like(features[:, :1, :1]) < UNSIGNED_SHARE, unsigned, features)
        return torch.cat([features, unsigned])

    def forward(self, frames: Tensor, memory: Memory | None = None) -> tuple[Tensor, Tensor, Tensor]:
        memory = memory or Memory(self.causal)
        x = self.embed(frames, memory)
        for block in self.blocks:
            x = block(x, memory)
        frame, ctc, edges = self.heads(self.norm(x)).split([self.classes, self.classes, 2], 2)
        if self.signed and not self.training:
            return _average(*(head.split(int(frames.shape[0])) for head in (frame, ctc, edges)))
        return frame.log_softmax(2), ctc.log_softmax(2), edges


class Ensemble(Network):
    """Networks that fit the training data equally well still err on different gestures of a new person."""

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self.members = nn.ModuleList(DefaultNetwork(card) for _ in range(card.members))

    def fit_scales(self, batches: Sequence[Tensor]) -> None:
        for member in self.members:
            assert isinstance(member, Network)
            member.fit_scales(batches)

    def forward(self, frames: Tensor, memory: Memory | None = None) -> tuple[Tensor, Tensor, Tensor]:
        if not self.training:
            return _average(*zip(*(member(frames, memory) for member in self.members), strict=True))
        # Each learns from rows of its own. The order changes, as a batch of long recordings may have a single row.
        turns = zip(torch.randperm(len(self.members)).tolist(), frames.chunk(len(self.members)), strict=False)
        frame, ctc, edges = map(torch.cat, zip(*(self.members[index](rows) for index, rows in turns), strict=True))
        return frame, ctc, edges


def _average(
    frames: Sequence[Tensor], ctcs: Sequence[Tensor], edges: Sequence[Tensor]
) -> tuple[Tensor, Tensor, Tensor]:
    frame, ctc = ((torch.stack(list(scores)).softmax(3).mean(0) + TINY).log() for scores in (frames, ctcs))
    return frame, ctc, torch.stack(list(edges)).mean(0)
