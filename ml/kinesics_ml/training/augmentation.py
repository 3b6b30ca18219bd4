"""Random changes that leave a gesture what it is: another person, another posture, the sensor put on again."""

import math
import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation

from kinesics_ml.models.inputs import Inputs
from kinesics_ml.recordings.layouts import Body
from kinesics_ml.training.clips import Clip, Mark

Frames = NDArray[np.float32]

BODY_SPEED = 0.2  # each of these is a standard deviation: of a logarithm, or in radians
SIGNAL_SPEED = 0.3
WARP = 0.15
BODY_TURN = 0.2
BODY_STRETCH = 0.1
BODY_TRAVEL = 0.25
JOINT_OFFSET = 0.03
OTHER_HAND = 0.1
GAIN = 0.5
CHANNEL_GAIN = 0.2
CROSSTALK = 0.4
SENSOR_TURN = 0.35
CONTACT_GAIN = 1.2
CONTACT_LEAK = 1.5
FEWEST_TO_SPARE = 4  # channels; with fewer, a fault leaves too little to go by
LOOSE_SHARE, LEAKY_SHARE, DEAD_SHARE = 0.3, 0.1, 0.06  # of channels, on average
MUTE_SHARE = 0.2  # of three-axis sensors, where there are several
SLOW = 0.12  # seconds; a loose contact changes what is slower than this, and leaves the buzz of muscles
DROPOUT_SHARE = 0.15  # of rows that lose a short stretch of samples


class Augmenter:
    def __init__(self, inputs: Inputs, clips: Sequence[Clip]) -> None:
        self.inputs = inputs
        self.strength = 1.0  # scales every spread above
        self.plain = len(inputs.channels) - 4 * (inputs.layout.name == "eyewear")  # a quaternion stays a quaternion
        sample = [clip.frames[: round(60 * inputs.rate)] for clip in clips[:: max(len(clips) // 50, 1)]]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a channel may be missing throughout
            self.spread = _usual([np.nanstd(frames, 0) for frames in sample])
            self.jitter = _usual([np.nanmedian(abs(np.diff(frames, axis=0)), 0) for frames in sample])
        self._unit = np.where(self.spread > 0, self.spread, np.inf)  # to divide by: a still channel leaks nothing
        sensors = defaultdict(list)
        for index, name in enumerate(inputs.channels[: self.plain]):
            if name[-1:].lower() in ("x", "y", "z"):
                sensors[re.sub(r".$", "", name)].append(index)
        self.triples = [columns for columns in sensors.values() if len(columns) == 3]
        self._contacts = ~np.isin(range(self.plain), self.triples)  # the axes of one chip cannot come loose one by one

    def __call__(self, frames: Frames, rng: Generator) -> Frames:
        """Changes (rows, frames, channels) in place."""
        if bodies := self.inputs.layout.bodies:
            self._vary_bodies(frames, bodies, rng)
        else:
            self._vary_signals(frames[:, :, : self.plain], rng)
        for row in frames[: rng.binomial(len(frames), DROPOUT_SHARE)]:
            start = rng.integers(len(row))
            row[start : start + math.ceil(rng.uniform(0.05, 0.4) * self.inputs.rate)] = np.nan
        return frames

    def retime(self, clip: Clip, centre: float, place: float, count: int, rng: Generator) -> Clip:
        """`count` frames at an uneven random speed. The clip's frame `centre` lands `place` frames in."""
        inputs = self.inputs
        knots = self._draw(rng, WARP, int(count / inputs.rate / 0.7) + 2)
        pace = self._draw(rng, BODY_SPEED if inputs.layout.bodies else SIGNAL_SPEED)
        speeds = np.exp(pace + np.interp(np.linspace(0, len(knots) - 1, count), range(len(knots)), knots))
        source = np.concatenate([[0], np.cumsum(speeds)])
        source += centre - np.interp(place, range(count + 1), source)
        if inputs.frames_per_step >= 8:  # interpolation would smooth away the buzz of a quick signal
            source = source.round()
        at = source[:-1]
        outside = (at < -0.5) | (at > len(clip) - 0.5)
        low = at.astype(int).clip(0, len(clip) - 1)
        frames = clip.frames[low]
        if inputs.frames_per_step < 8:
            ahead = clip.frames[np.minimum(low + 1, len(clip) - 1)] - frames
            frames += (at - low).astype(np.float32)[:, None] * ahead
        frames[outside] = np.nan
        beyond = np.concatenate([[source[0] - 1e9], source, [source[-1] + 1e9]])
        moved = np.concatenate([[-1e9], np.arange(count + 1), [count + 1e9]])
        marks = tuple(
            Mark(mark.kind, *np.interp(mark[1:], beyond, moved).tolist())
            for mark in clip.marks
            if mark.end > source[0] - inputs.rate and mark.start < source[-1]
        )
        return replace(clip, frames=frames, known=clip.known[low], marks=marks)

    def _draw(self, rng: Generator, spread: float, *shape: int) -> NDArray[np.float64]:
        return rng.normal(0, self.strength * spread, shape)

    def _vary_signals(self, frames: Frames, rng: Generator) -> None:
        rows, count, channels = frames.shape
        spread, jitter = self.spread[:channels], self.jitter[:channels]
        mixing = np.tile(np.eye(channels), (rows, 1, 1))
        turns = Rotation.from_rotvec(self._draw(rng, SENSOR_TURN, rows, 3)).as_matrix()
        for columns in self.triples:
            mixing[np.ix_(range(rows), columns, columns)] = turns
        leaks = self._draw(rng, CROSSTALK / math.sqrt(channels), *mixing.shape)
        mixing += leaks * spread / self._unit[:channels, None]
        mixing *= np.exp(self._draw(rng, GAIN, rows, 1, 1) + self._draw(rng, CHANNEL_GAIN, rows, 1, channels))
        missing = np.isnan(frames)
        level = np.nan_to_num(frames).sum(1, keepdims=True) / np.maximum((~missing).sum(1, keepdims=True), 1)
        varied = np.where(missing, 0, frames - level).astype(np.float32) @ mixing.astype(np.float32)
        drift = np.linspace(0, count / self.inputs.rate / 10, count, dtype=np.float32)[:, None]
        varied += drift * (rng.normal(0, 0.5, (rows, 1, channels)) * spread).astype(np.float32)
        noise = (rng.random((rows, 1, 1)) ** 2 * 2 * jitter).astype(np.float32)
        varied += noise * (rng.random(frames.shape, np.float32) - 0.5)
        if channels >= FEWEST_TO_SPARE:
            self._add_faults(varied, rng)
        frames[:] = np.where(missing, np.nan, varied)

    def _add_faults(self, frames: Frames, rng: Generator) -> None:
        """What putting a device on again does to single channels: one sits loose, hears another, or hears nothing."""
        rows, _, channels = frames.shape

        def choose(share: float) -> tuple[NDArray[np.intp], ...]:
            chance = 2 * share * self.strength**2 * rng.random((rows, 1))
            return np.nonzero((rng.random((rows, channels)) < chance) & self._contacts)

        row, channel = choose(LOOSE_SHARE)
        gain = np.exp(rng.normal(0, CONTACT_GAIN, len(row))) * rng.choice([1, 1, 1, -1], len(row))
        slow = uniform_filter1d(frames[row, :, channel], max(round(SLOW * self.inputs.rate), 1))
        frames[row, :, channel] += slow * (gain[:, None] - 1)
        row, channel = choose(LEAKY_SHARE)
        other = rng.integers(channels, size=len(row))
        leak = rng.normal(0, CONTACT_LEAK, len(row)) * self.spread[channel] / self._unit[other]
        frames[row, :, channel] += frames[row, :, other] * leak[:, None]
        row, channel = choose(DEAD_SHARE)
        frames[row, :, channel] = 0
        for columns in self.triples if len(self.triples) > 1 else ():
            frames[:, :, columns] *= rng.random((rows, 1, 1)) >= MUTE_SHARE * self.strength**2

    def _vary_bodies(self, frames: Frames, bodies: Sequence[Body], rng: Generator) -> None:
        rows, count, _ = frames.shape
        points = frames.reshape(rows, count, -1, 3)
        if len(bodies) == 1:
            points = self._vary_shape(points, bodies[0], rng)
        turns = Rotation.from_rotvec(self._draw(rng, BODY_TURN, rows, 3)).as_matrix()
        change = (turns * np.exp(self._draw(rng, BODY_STRETCH, rows, 1, 3))).astype(np.float32)
        frames[:] = (points.reshape(rows, -1, 3) @ change).reshape(frames.shape)

    def _vary_shape(self, points: Frames, body: Body, rng: Generator) -> Frames:
        """(rows, frames, joints, 3). Other proportions, a larger or smaller movement, and at times the other hand."""
        rows, _, joints, _ = points.shape
        missing = np.isnan(points)
        # Each joint moves a little along its bone and towards the other joints. As one matrix, it costs one product.
        mixing = np.tile(np.eye(joints), (rows, 1, 1))
        for parent, child in body.bones:
            bone = np.eye(joints)[child] - np.eye(joints)[parent]
            mixing[:, child] = mixing[:, parent] + bone * np.exp(self._draw(rng, BODY_STRETCH, rows, 1))
        drifts = self._draw(rng, JOINT_OFFSET / math.sqrt(joints), *mixing.shape)
        mixing += drifts - drifts.mean(2, keepdims=True)
        mixing += np.expm1(self._draw(rng, BODY_TRAVEL, rows, 1, 1)) / joints
        whole = ~missing.any((2, 3), keepdims=True)
        if (missing.all((2, 3), keepdims=True) | whole).all():  # a lost joint would spread to all the others
            points = mixing.astype(np.float32)[:, None] @ points
        if body.fingers:
            # Mirrored about its own middle, the hand still travels the same way: a swipe to the left stays one.
            across = points[rows - rng.binomial(rows, OTHER_HAND) :, :, :, 0]
            across[:] = 2 * across.mean(2, keepdims=True) - across
        return points


def _usual(values: Sequence[np.ndarray]) -> NDArray[np.float32]:
    return np.nan_to_num(np.nanmedian(values, 0)).astype(np.float32)
