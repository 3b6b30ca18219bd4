"""What a model reads: which channels, and how often."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, model_validator

from kinesics_ml.errors import InputError
from kinesics_ml.models.resampling import Resampler
from kinesics_ml.recordings.layouts import Layout
from kinesics_ml.recordings.recording import Recording

SLOWEST = 0.4  # of the model's rate; below it, quick movements are no longer in the samples
MOST_VALUES = 500_000_000  # 2 GB of frames: over a day of two hands


class Inputs(BaseModel, frozen=True):
    layout: Layout  # its bodies' columns count in `channels`
    channels: tuple[str, ...] = Field(min_length=1)
    rate: float = Field(gt=0, le=1000)  # frames a second, after resampling
    recorded_rate: float = Field(default=1000, gt=0)  # of the training recordings, where `rate` is above theirs
    frames_per_step: int = Field(ge=1, le=1000)
    bins: int = Field(default=4, ge=1)  # readings of a signal's level in a step; one a frame if they do not divide it

    @model_validator(mode="after")
    def _check_bodies(self) -> Self:
        if self.layout.bodies and len(_joint_columns(self.layout)) != len(self.channels):
            raise ValueError("the channels are not those of the layout's joints")
        return self

    @property
    def step(self) -> float:
        """The seconds from one of the model's outputs to the next."""
        return self.frames_per_step / self.rate

    def columns(self, channels: Sequence[str], layout: Layout, rate: float) -> list[int]:
        """Where each of the model's channels lies among these. Refuses what does not fit, with the reason."""
        if rate < (slowest := SLOWEST * min(self.rate, self.recorded_rate)):
            raise InputError(f"The model needs at least {slowest:.3g} samples a second, not {rate:.3g}.")
        if self.layout.bodies or layout.bodies:
            if [body.joints for body in layout.bodies] != [body.joints for body in self.layout.bodies]:
                raise InputError(f"The model reads the layout {_describe(self.layout)}, not {_describe(layout)}.")
            return _joint_columns(layout)
        position = {name.lower(): index for index, name in enumerate(channels)}
        position |= {name: index for index, name in enumerate(channels)}
        found = [position.get(name, position.get(name.lower(), -1)) for name in self.channels]
        if missing := [name for name, index in zip(self.channels, found, strict=True) if index < 0]:
            more = f" and {len(missing) - 8} more" if len(missing) > 8 else ""
            raise InputError(f"The model needs channels that are not here: {', '.join(missing[:8])}{more}.")
        return found

    def frames(self, recording: Recording) -> NDArray[np.float32]:
        """(frames, channels): the model's channels at the model's rate."""
        columns = self.columns(recording.channels, recording.layout, recording.rate)
        if recording.duration * self.rate * len(columns) > MOST_VALUES:
            hours = MOST_VALUES / self.rate / len(columns) / 3600
            raise InputError(f"The recording is longer than the {hours:.1f} hours that a model reads at once. Cut it.")
        resampler = Resampler(self.rate, recording.rate)
        return np.concatenate([frames for frames, _ in resampler.push(recording.times, recording.values[:, columns])])


def _joint_columns(layout: Layout) -> list[int]:
    return [column for body in layout.bodies for joint in body.columns for column in joint]


def _describe(layout: Layout) -> str:
    joints = " + ".join(str(len(body.joints)) for body in layout.bodies)
    return f"{layout.name} ({joints} joints)" if joints else layout.name
