"""BVH motion capture, as the positions of its joints. Any joint may move as well as turn."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

import numpy as np
import polars as pl

from kinesics_ml.counting import count
from kinesics_ml.errors import InputError
from kinesics_ml.recordings.layouts import skeleton_layout
from kinesics_ml.recordings.readers.columns import Columns, check_size, name_columns
from kinesics_ml.recordings.readers.reading import Reading
from kinesics_ml.tables import open_text


@dataclass
class Joint:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: list[str] = field(default_factory=list)  # "xposition", "zrotation" and so on, in the file's order


def read_bvh(path: Path, reading: Reading) -> Columns:
    with open_text(path) as text:
        try:
            hierarchy = takewhile(lambda line: line.strip().upper() != "MOTION", text)
            joints = _read_joints(word for line in hierarchy for word in re.findall(r"[{}]|[^\s{}]+", line))
            filled = (line for line in text if line.strip())
            stated, period = [float(next(filled).rpartition(":")[2].replace(",", ".")) for _ in range(2)]
            if not 1e-6 <= period <= 1000:
                raise InputError(f"Its frame time is {period:g} s.")
            check_size(int(stated), 3 * len(joints))
            width = sum(len(joint.channels) for joint in joints)
            rows = [np.array(line.replace(",", ".").split(), np.float32) for line in filled]
        except (InputError, UnicodeError):
            raise
        except (ValueError, StopIteration, IndexError, OverflowError) as error:
            raise InputError(f"It is a damaged BVH file: {str(error) or 'it ends too soon'}.") from None
    if rows and len(rows[-1]) < width:  # the capture was cut off
        rows.pop()
    notes = [f"It announces {stated:g} frames and has {len(rows)}."] if stated != len(rows) else []
    if joints and (padded := sum(len(row) > width for row in rows)):
        rows = [_drop_padding(row, width, len(joints[0].channels)) if len(row) > width else row for row in rows]
        notes.append(f"In {count(padded, 'frame')}, a run of too many zeros stands for joints that were not tracked.")
    if wrong := [number for number, row in enumerate(rows, 1) if len(row) != width]:
        raise InputError(f"Frame {wrong[0]} has {len(rows[wrong[0] - 1])} values, and the joints need {width}.")
    if not rows or not joints:
        raise InputError("It has no frames.")
    check_size(len(rows), 3 * len(joints))
    names = name_columns(joint.name for joint in joints)
    channels = [f"{name}_{axis}" for name in names for axis in "xyz"]
    bones = [(names[joint.parent], name) for joint, name in zip(joints, names, strict=True) if joint.parent is not None]
    return Columns(
        "BVH",
        pl.DataFrame(_pose(joints, np.stack(rows)), schema=channels, orient="row"),
        rate=float(f"{1 / period:.5g}"),
        layout=skeleton_layout(channels, bones),
        notes=notes,
    )


def _drop_padding(row: np.ndarray, width: int, root: int) -> np.ndarray:
    """Brekel writes too many zeros for a hand that it cannot see, which would shift every later joint's values."""
    edges = np.flatnonzero(np.diff(np.r_[False, row[root:] == 0, False])).reshape(-1, 2) + root
    start, end = max(edges, key=lambda run: run[1] - run[0], default=(0, 0))
    kept = end - start - (len(row) - width)
    return np.concatenate((row[:start], np.full(kept, np.nan, np.float32), row[end:])) if kept >= 6 else row


def _read_joints(words: Iterator[str]) -> list[Joint]:
    joints: list[Joint] = []
    inside: list[int] = []
    name: list[str] = []
    for word in words:
        keyword = word.upper()
        if keyword in ("ROOT", "JOINT"):
            name = []
        elif keyword == "{":
            tip = " ".join(name).lower() == "end site"
            joints.append(
                Joint(f"{joints[inside[-1]].name}End" if tip else " ".join(name), next(reversed(inside), None))
            )
            check_size(0, 3 * len(joints))
            inside.append(len(joints) - 1)
            name = []
        elif keyword == "}":
            inside.pop()
        elif keyword == "OFFSET":
            joints[inside[-1]].offset = [float(next(words).replace(",", ".")) for _ in range(3)]
        elif keyword == "CHANNELS":
            joints[inside[-1]].channels = channels = [next(words).lower() for _ in range(int(next(words)))]
            if unknown := [
                channel for channel in channels if not re.fullmatch("[xyz](position|rotation|scale)", channel)
            ]:
                raise InputError(f"“{unknown[0][:30]}” is not a BVH channel.")
        else:
            name.append(word)
    return joints


@np.errstate(all="ignore")  # a value that is not finite ends as a missing one
def _pose(joints: list[Joint], motion: np.ndarray) -> np.ndarray:
    """(frames, channels of the file) to (frames, joints * 3) in the world."""
    frames = len(motion)
    places = np.empty((frames, len(joints), 3), np.float32)
    upright = np.broadcast_to(np.eye(3, dtype=np.float32), (frames, 3, 3))
    turns: list[np.ndarray] = []
    values = iter(motion.T)
    for at, joint in enumerate(joints):
        turn = outer = upright if joint.parent is None else turns[joint.parent]
        offset = np.tile(joint.offset, (frames, 1))
        for channel in joint.channels:
            axis, value = "xyz".index(channel[0]), next(values)
            if channel.endswith("position"):
                offset[:, axis] = value
            elif channel.endswith("rotation"):
                first, second = (axis + 1) % 3, (axis + 2) % 3
                step = upright.copy()
                step[:, first, first] = step[:, second, second] = np.cos(np.radians(value))
                step[:, second, first] = np.sin(np.radians(value))
                step[:, first, second] = -step[:, second, first]
                turn = turn @ step
        turns.append(turn)
        places[:, at] = (outer @ offset[..., None])[..., 0] + (0 if joint.parent is None else places[:, joint.parent])
    return places.reshape(frames, -1)
