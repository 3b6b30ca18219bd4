"""Which of one label's events look least like the others."""

import warnings

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.recordings.layouts import Layout

NEIGHBOURS = 3  # a label may have several ways to be done, such as with either hand: only having no company is odd
TRAVEL = 0.5  # what a body's way through the room weighs beside its pose


def describe_shapes(clips: NDArray[np.float32], layout: Layout) -> NDArray[np.float32]:
    """Clips (events, steps, channels) without what differs between good examples: place, size and resting level."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a channel may be missing throughout
        if not layout.bodies:
            centred = clips - np.nanmean(clips, axis=1, keepdims=True)
            return np.nan_to_num(centred / np.nanstd(centred, axis=(0, 1)), posinf=0, neginf=0)
        parts = []
        for body in layout.bodies:
            joints = clips[:, :, np.array(body.columns)]  # (events, steps, joints, 3)
            pose, root = joints - joints[:, :, :1], joints[:, :, :1]
            size = np.nanmean(np.linalg.norm(pose, axis=3), axis=(1, 2))[:, None, None, None]
            travel = (root - np.nanmean(root, axis=1, keepdims=True)) * TRAVEL * np.sqrt(len(body.joints))
            parts.append((np.concatenate([pose, travel], axis=2) / size).reshape(*clips.shape[:2], -1))
        return np.nan_to_num(np.concatenate(parts, axis=2), posinf=0, neginf=0)


def rate_oddness(clips: NDArray[np.float32], layout: Layout) -> list[float]:
    """Each clip's distance to its nearest neighbours, where the usual distance is 1. All 1 if there are too few."""
    if len(clips) <= NEIGHBOURS + 1:
        return [1.0] * len(clips)
    flat = describe_shapes(clips, layout).reshape(len(clips), -1).astype(np.float64)
    squares = (flat**2).sum(axis=1)
    distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * flat @ flat.T, 0))
    apart = np.sort(distances, axis=1)[:, 1 : NEIGHBOURS + 1].mean(axis=1)
    return (apart / max(np.median(apart), apart.max() / 100, 1e-9)).tolist()


def pick_lively_channels(clips: NDArray[np.float32], spans: NDArray[np.float64], count: int) -> list[int]:
    """The channels that these clips move most, against `spans`, their whole ranges. Each adds what the others lack."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        moves = (clips - np.nanmean(clips, axis=1, keepdims=True)) / spans
    left = np.nan_to_num(moves, posinf=0, neginf=0).reshape(-1, len(spans))  # (events × steps, channels)
    picked: list[int] = []
    for _ in range(min(count, len(spans))):
        sizes = np.linalg.norm(left, axis=0)
        sizes[picked] = -1
        picked.append(int(sizes.argmax()))
        direction = left[:, picked[-1]] / max(sizes.max(), 1e-12)
        left = left - np.outer(direction, direction @ left)
    return sorted(picked)
