"""Frames to features, a row for each step. They are layers, so the ONNX export carries them.

Each takes (batch, steps × frames_per_step, channels), with NaN for a missing value, and gives (batch, steps, features).
"""

from collections.abc import Sequence
from itertools import combinations

import torch
from torch import Tensor, nn

from kinesics_ml.models.inputs import Inputs
from kinesics_ml.models.memory import Memory
from kinesics_ml.recordings.layouts import Body

BASELINE_STEPS = 32  # a signal's level counts from its mean over this window, which takes out drift and re-wearing
TRAIL_STEPS = 12  # and a body's place from its mean over this one
SHARE_STEPS = 8  # the window over which a channel's share of the movement is taken
TINY = 1e-12


def compress(x: Tensor) -> Tensor:
    """Straight near zero and logarithmic far from it, so that a tracker's glitch cannot drown the rest."""
    return torch.sign(x) * torch.log(1 + x.abs())


def unmask(frames: Tensor) -> tuple[Tensor, Tensor]:
    missing = torch.isnan(frames)
    return frames.masked_fill(missing, 0), 1 - missing.float()


def difference(x: Tensor, present: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
    both = present * memory.previous(present)
    return (x - memory.previous(x)) * both, both


def regroup(x: Tensor, *shape: int) -> Tensor:
    """(batch, rows, *shape). Plain numbers are constants in the ONNX graph, where a tensor's size costs four nodes."""
    return x.reshape(int(x.shape[0]), -1, *map(int, shape))


def pool(x: Tensor, present: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The mean of the present values in each run of `count` rows."""
    if count == 1:
        return x, present
    found = regroup(present, count, x.shape[2]).sum(2)
    return regroup(x, count, x.shape[2]).sum(2) / found.clamp(min=1), found.clamp(max=1)


def stack(x: Tensor, count: int) -> Tensor:
    """Each run of `count` rows, side by side."""
    return regroup(x, count * x.shape[2])


def length(vectors: Tensor) -> Tensor:
    return (vectors * vectors).sum(-1, keepdim=True).sqrt()


class BodyFeatures(nn.Module):
    """Shape and motion of one hand or skeleton, free of its place, its size and the tracker's units."""

    def __init__(self, body: Body, frames_per_step: int, rate: float) -> None:
        super().__init__()
        self.frames_per_step, self.rate = frames_per_step, rate
        self.joints = len(body.joints)
        bones = body.bones or tuple((0, joint) for joint in range(1, self.joints))
        parents = {parent for parent, _ in bones}
        tips = [finger[-1] for finger in body.fingers] or [child for _, child in bones if child not in parents][:12]
        self.bones = len(bones)
        self.lines = [*bones, *((0, tip) for tip in tips), *combinations(tips, 2)]
        self.tips = len(tips)
        self.bends = [(i, j) for i, one in enumerate(bones) for j, other in enumerate(bones) if one[1] == other[0]]
        self.movers = [3 * joint + axis for joint in (0, *tips) for axis in range(3)]

    def forward(self, frames: Tensor, memory: Memory) -> Tensor:
        x, present = unmask(frames)
        place, seen = pool(x, present, self.frames_per_step)
        joints, known = regroup(place, self.joints, 3), regroup(seen, self.joints, 3)
        starts, ends = map(list, zip(*self.lines, strict=True))
        valid = known[:, :, starts] * known[:, :, ends]
        lines = (joints[:, :, ends] - joints[:, :, starts]) * valid  # (batch, steps, lines, 3)
        lengths = length(lines)
        size = 4 * lengths[:, :, : self.bones].sum(2) / valid[:, :, : self.bones, :1].sum(2).clamp(min=1)  # a finger
        tracked = (size > TINY).float()
        scale = tracked / size.clamp(min=TINY)
        directions = lines[:, :, : self.bones] / (lengths[:, :, : self.bones] + 0.01 * size[..., None] + TINY)
        first, second = map(list, zip(*self.bends or [(0, 0)], strict=True))
        bends = length(directions[:, :, first] - directions[:, :, second])

        velocity, _ = difference(x[:, :, self.movers], present[:, :, self.movers], memory)
        root = velocity[:, :, :3]
        velocity = torch.cat([root, velocity[:, :, 3:] - root.repeat(1, 1, self.tips)], 2)
        trail = torch.cat([place[:, :, self.movers], size], 2)
        on_trail = torch.cat([seen[:, :, self.movers], tracked], 2)
        trail = (trail - memory.average(trail, on_trail, TRAIL_STEPS)) * on_trail
        return torch.cat(
            [
                directions.flatten(2),
                bends.flatten(2),
                compress(lines[:, :, self.bones : self.bones + self.tips].flatten(2) * scale),
                compress(lengths[:, :, self.bones :].flatten(2) * scale),
                compress(stack(velocity, self.frames_per_step) * scale * self.rate),
                compress(4 * trail * scale),
                tracked,
            ],
            2,
        )


class BodiesFeatures(nn.Module):
    def __init__(self, inputs: Inputs) -> None:
        super().__init__()
        self.frames_per_step = inputs.frames_per_step
        self.sizes = [3 * len(body.joints) for body in inputs.layout.bodies]
        self.bodies = nn.ModuleList(
            BodyFeatures(body, inputs.frames_per_step, inputs.rate) for body in inputs.layout.bodies
        )

    def fit(self, batches: Sequence[Tensor]) -> None:
        """A body brings its own scale."""

    def forward(self, frames: Tensor, memory: Memory) -> Tensor:
        parts = frames.split(self.sizes, 2)
        features = [body(part, memory) for body, part in zip(self.bodies, parts, strict=True)]
        for part in parts[1:]:  # where each further body is, seen from the first, in spans of the first
            apart = pool(*unmask(part[:, :, :3] - parts[0][:, :, :3]), self.frames_per_step)[0]
            span = pool(*unmask(parts[0][:, :, -3:] - parts[0][:, :, :3]), self.frames_per_step)[0]
            features.append(apart / (length(apart) + length(span) + TINY))
        return torch.cat(features, 2)


class SignalFeatures(nn.Module):
    """For each channel: its centred level, both as it is and relative to the activity around; its slope; its buzz.

    The first `signed` features are those that change sign with the movement. `sizes` adds more that do not.
    """

    level_scale: Tensor
    jitter_scale: Tensor

    def __init__(self, inputs: Inputs, sizes: bool = False) -> None:
        super().__init__()
        self.frames_per_step, self.sizes = inputs.frames_per_step, sizes
        self.bins = inputs.frames_per_step if inputs.frames_per_step % inputs.bins else inputs.bins
        self.quaternion = inputs.layout.name == "eyewear"
        channels = len(inputs.channels) - self.quaternion
        self.signed = 3 * self.bins * channels
        self.register_buffer("level_scale", torch.ones(channels))
        self.register_buffer("jitter_scale", torch.ones(channels))

    def fit(self, batches: Sequence[Tensor]) -> None:
        """Learn each channel's usual size, so that its unit does not matter."""
        measured = [self._measure(frames, Memory(causal=False)) for frames in batches]
        for scale, part, share in ((self.level_scale, 0, 0.75), (self.jitter_scale, 2, 0.5)):
            sizes = torch.cat([parts[part].flatten(0, 1) for parts in measured]).abs()
            usual = sizes.masked_fill(sizes == 0, torch.nan).nanquantile(share, dim=0)
            scale.copy_(torch.maximum(usual, 0.01 * sizes.quantile(0.99, dim=0)))
        still = self.jitter_scale.isnan() | self.level_scale.isnan()
        # A channel that never moved in training is silenced: the network has learnt nothing about it.
        self.level_scale[still] = self.jitter_scale[still] = torch.inf

    def _measure(self, frames: Tensor, memory: Memory) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        x, present = unmask(frames)
        if self.quaternion:
            x, present = _quaternion_to_turning(x, present, memory)
        level, seen = pool(x, present, self.frames_per_step // self.bins)  # (batch, steps × bins, channels)
        baseline = memory.average(*pool(level, seen, self.bins), BASELINE_STEPS)
        centred = (stack(level, self.bins) - baseline.repeat(1, 1, self.bins)) * stack(seen, self.bins)
        change, changed = difference(x, present, memory)
        bend, bent = difference(change, changed, memory)
        jitter, any_seen = pool(change.abs(), changed, self.frames_per_step)
        return (
            regroup(centred, level.shape[2]),
            difference(level, seen, memory)[0],
            jitter,
            pool(bend.abs(), bent, self.frames_per_step)[0],
            any_seen.mean(2, keepdim=True),
        )

    def forward(self, frames: Tensor, memory: Memory) -> Tensor:
        level, slope, jitter, buzz, seen = self._measure(frames, memory)
        level, slope = stack(level / self.level_scale, self.bins), stack(8 * slope / self.level_scale, self.bins)
        jitter, buzz = (torch.log(0.2 + fast / self.jitter_scale) * seen for fast in (jitter, buzz))
        activity = memory.average((level * level).mean(2, keepdim=True), seen, BASELINE_STEPS // 2).sqrt() + 0.2
        features = [compress(2 * level), level / activity, compress(slope), jitter, buzz, seen]
        if self.sizes:
            size, pace = (regroup(x.abs(), self.bins, jitter.shape[2]).mean(2) for x in (level, slope))
            recent = memory.average(size, seen, SHARE_STEPS)
            features += [
                torch.log(1 + 2 * size),
                size / activity,
                torch.log(1 + pace),
                pace / (pace.mean(2, keepdim=True) + 0.2),
                recent / (recent.mean(2, keepdim=True) + 0.1),
                (jitter - memory.average(jitter, seen, BASELINE_STEPS)) * seen,
            ]
        return torch.cat(features, 2)


def _quaternion_to_turning(x: Tensor, present: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
    """Swap the last four channels for the head's turn about its own axes, which is the same whichever way it faces."""
    now = x[:, :, -4:] * present[:, :, -4:].amin(2, keepdim=True)
    last = memory.previous(now)
    one, two = [2, 3, 1], [3, 1, 2]
    cross = last[:, :, one] * now[:, :, two] - last[:, :, two] * now[:, :, one]
    alike = (last * now).sum(2, keepdim=True)
    turn = (last[:, :, :1] * now[:, :, 1:] - now[:, :, :1] * last[:, :, 1:] - cross) * torch.sign(alike)
    known = (alike != 0).float().repeat(1, 1, 3)
    return torch.cat([x[:, :, :-4], turn], 2), torch.cat([present[:, :, :-4], known], 2)
