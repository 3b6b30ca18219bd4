"""The other hand. In a mirror most gestures keep their label, but a swipe to the left becomes one to the right."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from kinesics_ml.models.card import Card
from kinesics_ml.models.decoding import Outputs
from kinesics_ml.training.clips import Clip

EXAMPLES = 12  # of each label
LIKENESS = 0.4  # on the training data of shrec2021 and ipn-hand, true pairs reach 0.55 and others 0.27


def has_one_hand(card: Card) -> bool:
    return [bool(body.fingers) for body in card.inputs.layout.bodies] == [True]


def mirror(clip: Clip, images: Sequence[int]) -> Clip:
    """`images` holds each class's class in the mirror."""
    frames = clip.frames.copy()
    frames[:, ::3] *= -1
    marks = tuple(mark._replace(kind=images[mark.kind]) for mark in clip.marks)
    return replace(clip, frames=frames, marks=marks, order=tuple(images[kind] for kind in clip.order))


def find_mirror_images(clips: Sequence[Clip], predict: Callable[[Clip], Outputs], card: Card) -> list[int]:
    """Two labels are each other's image if a model that has seen no mirror takes each, mirrored, for the other."""
    images, size = list(range(len(card.labels) + 1)), card.inputs.frames_per_step
    taken_for = np.zeros((len(images), len(images)))
    seen = np.zeros(len(images), int)
    for clip in clips:
        for kind, start, end in clip.marks:
            if seen[kind] < EXAMPLES:
                seen[kind] += 1
                first = max(int(start) - 20 * size, 0)
                frame = predict(mirror(clip.cut(first, int(end) + 20 * size), images)).frame
                late = frame[int((start + end) / 2 - first) // size : int(end - first) // size + 1]
                taken_for[kind, 1:] += np.exp(late[:, 1:]).mean(0)
    taken_for /= np.maximum(seen, 1)[:, None]
    # Halfway between the probability itself, which is low for short gestures, and its share among the labels,
    # which is high by chance where the model sees no gesture at all.
    taken_for /= np.sqrt(taken_for.sum(1, keepdims=True) + 1e-9)
    likeness = np.minimum(taken_for, taken_for.T)
    for one, other in sorted(combinations(images, 2), key=lambda pair: -likeness[pair]):
        if likeness[one, other] > LIKENESS and (images[one], images[other]) == (one, other):
            images[one], images[other] = other, one
    return images
