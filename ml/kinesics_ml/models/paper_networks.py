"""The networks of Shen et al. and of Face Commands. docs/papers.md lists what the papers leave open.

Each has one head. It gives that head's output as both `frame` and `ctc`, so one runtime serves every recipe.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from kinesics_ml.models.card import Card
from kinesics_ml.models.features import TINY, compress, difference, length, pool, regroup, unmask
from kinesics_ml.models.memory import Memory
from kinesics_ml.models.network import FeatureNetwork, Network, drop_channels
from kinesics_ml.models.recipes import RECIPES

SHEN_WINDOW = 40  # steps of 5 frames: the 200 frames of §V-C
FACE_WINDOW = 120  # frames, §4.2.1
FACE_SMOOTHING = 10  # frames, §4.2.1
FACE_BLOCK = 5  # frames, §4.2.2
FACE_THRESHOLDS = (0.01, 0.02, 0.03)  # §4.2.4

Heads = tuple[Tensor, Tensor, Tensor]


def cut_windows(x: Tensor, size: int, hop: int) -> Tensor:
    """(batch, time, width) -> (batch, windows, size, width)"""
    starts = torch.arange(0, x.shape[1] - size + 1, hop, device=x.device)
    return x[:, starts[:, None] + torch.arange(size, device=x.device)]


def as_heads(scores: Tensor) -> Heads:
    return scores, scores + 0, scores[:, :, :2] * 0


class AResLstm(FeatureNetwork):
    """Residual blocks, a bidirectional LSTM and attention, over one window."""

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self.many_to_many, self.hop = RECIPES[card.recipe].many_to_many, RECIPES[card.recipe].hop
        width = card.width
        self.residuals = nn.ModuleList(
            nn.Sequential(nn.Conv1d(width, width, 3, padding=1), nn.ReLU(), nn.Conv1d(width, width, 3, padding=1))
            for _ in range(2)
        )
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)
        self.query, self.key = nn.Linear(width, width // 2), nn.Linear(width, width // 2)
        self.heads = nn.Linear(2 * width, self.classes)

    def read(self, windows: Tensor) -> Tensor:
        """(windows, SHEN_WINDOW, width) -> log-probabilities for each step, or for the middle one alone."""
        x = windows.transpose(1, 2)
        for residual in self.residuals:
            x = x + residual(x)
        x = drop_channels(self.lstm(self.norm(x.transpose(1, 2)))[0], 0.1, self.training)
        asked = x if self.many_to_many else x[:, SHEN_WINDOW // 2 : SHEN_WINDOW // 2 + 1]
        attention = (self.query(asked) @ self.key(x).transpose(1, 2) / self.key.out_features**0.5).softmax(2)
        return self.heads(torch.cat([asked, attention @ x], 2)).log_softmax(2)

    def forward(self, frames: Tensor, memory: Memory | None = None) -> Heads:
        x = self.embed(frames, Memory(causal=False))
        lead = SHEN_WINDOW - self.hop if self.many_to_many else SHEN_WINDOW // 2
        windows = cut_windows(functional.pad(x, (0, 0, lead, SHEN_WINDOW)), SHEN_WINDOW, self.hop)[0]
        scores = self.read(windows)
        if not self.many_to_many:
            return as_heads(scores.repeat(1, self.hop, 1).reshape(1, -1, self.classes)[:, : x.shape[1]])
        # §IV-B.3: each step's probabilities are the mean over the windows that hold it.
        parts = scores.exp().reshape(1, -1, SHEN_WINDOW // self.hop, self.hop * self.classes).unbind(2)
        shifted = [functional.pad(part, (0, 0, n, len(parts) - n)) for n, part in enumerate(parts)]
        mean = torch.stack(shifted).mean(0).reshape(1, -1, self.classes)
        return as_heads((mean[:, lead : lead + x.shape[1]] + TINY).log())


class GraphBlock(nn.Module):
    def __init__(self, adjacency: Tensor, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.adjacency = nn.Parameter(adjacency[None, None].clone())  # learnt, as ST-GCN's edge importance is
        self.norm = nn.LayerNorm(width)
        self.spatial = nn.Linear(2 * width, width)
        self.temporal = nn.Linear(2 * width, width)

    def forward(self, x: Tensor, memory: Memory) -> Tensor:  # (batch, steps, joints, width)
        y = self.norm(x)
        y = functional.relu(self.spatial(torch.cat([y, self.adjacency @ y], 3)))
        earlier = memory.before(y.flatten(2), self.dilation)[:, : -self.dilation].reshape(y.shape)
        return x + self.temporal(torch.cat([earlier, y], 3))


class StGcn(Network):
    """A causal spatial-temporal graph network. Convolving along the stream does the work of a sliding window."""

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        body = card.inputs.layout.bodies[0]
        self.joints, self.frames_per_step = len(body.joints), card.inputs.frames_per_step
        adjacency = torch.eye(self.joints)
        for parent, child in body.bones:
            adjacency[parent, child] = adjacency[child, parent] = 1
        self.stem = nn.Linear(6, card.width)
        self.identity = nn.Parameter(0.3 * torch.randn(1, 1, self.joints, card.width))
        self.blocks = nn.ModuleList(
            GraphBlock(adjacency / adjacency.sum(1, keepdim=True), card.width, dilation) for dilation in card.dilations
        )
        self.gather = nn.Linear(self.joints * card.width, 4 * card.width)
        self.norm = nn.LayerNorm(4 * card.width)
        self.heads = nn.Linear(8 * card.width, self.classes)

    def forward(self, frames: Tensor, memory: Memory | None = None) -> Heads:
        memory = memory or Memory(causal=True)
        place, seen = pool(*unmask(frames[:, :, : 3 * self.joints]), self.frames_per_step)
        joints, known, motion = (regroup(x, self.joints, 3) for x in (place, seen, difference(place, seen, memory)[0]))
        pose = (joints - joints[:, :, :1]) * known * known[:, :, :1]
        size = length(pose).mean(2, keepdim=True)
        scale = (size > TINY).float() / size.clamp(min=TINY)
        x = self.stem(torch.cat([2 * pose * scale, compress(10 * motion * scale)], 3)) + self.identity
        for block in self.blocks:
            x = block(x, memory)
        x = functional.relu(self.norm(self.gather(x.flatten(2))))
        x = drop_channels(torch.cat([x, memory.average(x, torch.ones_like(x), 10)], 2), 0.1, self.training)
        if self.training:
            return as_heads(self.heads(x).log_softmax(2))
        probabilities = self.heads(x).softmax(2)  # smoothed, or each flicker would be a gesture
        return as_heads((memory.average(probabilities, torch.ones_like(probabilities), 4) + TINY).log())


def _standardise(x: Tensor) -> Tensor:
    x = x - x.mean(1, keepdim=True)
    return x / ((x * x).mean(1, keepdim=True).sqrt() + 1e-4)


def find_change(windows: Tensor, threshold: Tensor | float) -> tuple[Tensor, Tensor]:
    """§4.2.2: the first and last changed frame of each (windows, frames, channels), or the whole window's."""
    change = functional.pad((windows[:, 1:] - windows[:, :-1]).abs().sum(2), (1, 0))
    blocks = change.reshape(-1, FACE_WINDOW // FACE_BLOCK, FACE_BLOCK).mean(2)
    changed = (blocks > threshold * change.sum(1, keepdim=True)).float()
    return FACE_BLOCK * changed.argmax(1), FACE_WINDOW - 1 - FACE_BLOCK * changed.flip(1).argmax(1)


class FaceCnn(Network):
    """A branch for each kind of feature. Without the paper's layout, every channel counts as an optical one."""

    scale: Tensor

    def __init__(self, card: Card) -> None:
        super().__init__(card)
        self.hop = card.inputs.frames_per_step
        channels = len(card.inputs.channels)
        self.optical = 16 if card.inputs.layout.name == "eyewear" else channels
        sensors = [self.optical] * 3 + [4] * (self.optical < channels)
        self.register_buffer("scale", torch.ones(channels))
        self.branches = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(1, 8, (5, 3), (3, 1), (2, 1)),
                nn.ReLU(),
                nn.Conv2d(8, 16, 3, (2, 1), 1),
                nn.ReLU(),
                nn.Conv2d(16, 16, 3, (2, 1), 1),
                nn.ReLU(),
                nn.Flatten(),
            )
            for _ in sensors
        )
        self.dense = nn.Sequential(
            nn.Linear(16 * 10 * sum(sensors), card.width), nn.ReLU(), nn.Linear(card.width, card.width), nn.ReLU()
        )
        self.heads = nn.Linear(card.width, self.classes)

    def fit_scales(self, batches: Sequence[Tensor]) -> None:
        centred = torch.cat([(frames - frames.nanmean(1, keepdim=True)).flatten(0, 1) for frames in batches])
        self.scale.copy_(centred.abs().nanmean(0).nan_to_num(1).clamp(min=TINY))

    def cut(self, frames: Tensor, memory: Memory) -> Tensor:
        """(batch, steps, FACE_WINDOW, 2 × channels): the smoothed window that ends with each step, and its mask."""
        x, present = unmask(frames / self.scale)
        smooth = torch.cat([memory.average(x, present, FACE_SMOOTHING - 1) * present, present], 2)
        return cut_windows(memory.before(smooth, FACE_WINDOW - self.hop), FACE_WINDOW, self.hop)

    def read(self, windows: Tensor, threshold: Tensor | float) -> Tensor:
        """(windows, FACE_WINDOW, 2 × channels) -> (windows, classes) logits, through the features of §4.2.3."""
        x, present = windows.chunk(2, 2)
        x = (x - x.sum(1, keepdim=True) / present.sum(1, keepdim=True).clamp(min=1)) * present
        first, last = find_change(x[:, :, : self.optical], threshold)
        at = (first[:, None] + (last - first)[:, None] * torch.linspace(0, 1, FACE_WINDOW, device=x.device))[..., None]
        low = at.floor().clamp(max=FACE_WINDOW - 2)
        index = low.long().expand(-1, -1, x.shape[2])
        resized = x.gather(1, index) * (1 - at + low) + x.gather(1, index + 1) * (at - low)
        optical = resized[:, :, : self.optical]
        spread = (x[:, :, : self.optical] ** 2).mean((1, 2), keepdim=True).sqrt()
        features = [
            _standardise(optical),
            _standardise(functional.pad(optical[:, 1:] - optical[:, :-1], (0, 0, 1, 0))),
            (optical - optical[:, :1]) / (spread + 1e-4),
            _standardise(resized[:, :, self.optical :]),
        ]
        joined = torch.cat([branch(part[:, None]) for branch, part in zip(self.branches, features, strict=False)], 1)
        return self.heads(self.dense(joined))

    def forward(self, frames: Tensor, memory: Memory | None = None) -> Heads:
        memory = memory or Memory(causal=True)
        windows = self.cut(frames, memory)[0]
        product = torch.ones(1, device=frames.device)
        for threshold in FACE_THRESHOLDS:  # §4.2.4: smooth each over three windows, then multiply
            probabilities = self.read(windows, threshold).softmax(1)[None]
            product = product * memory.average(probabilities, torch.ones_like(probabilities), 2)
        gestures = product[:, :, 1:]
        return as_heads((torch.cat([(1 - gestures.sum(2, keepdim=True)).clamp(min=0), gestures], 2) + TINY).log())
