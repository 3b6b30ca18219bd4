"""A recording's samples in one file, from which a window at any resolution costs a few short reads.

The file is a signature, the length of a JSON header, the header, and then each level. Level 0 is the times
(float64) and the values (float32, frame by frame). Each later level has the times, lows and highs of wider buckets.
"""

import json
import struct
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.gaps import shortest_gap
from kinesics_ml.recordings.recording import Recording

Times = NDArray[np.float64]
Values = NDArray[np.float32]

SIGNATURE = b"KINESICS-SAMPLES-1\n"
FIRST_BUCKET = 8  # periods; each later level's buckets are GROWTH times as wide
GROWTH = 4
INDEX_STEP = 2048  # the header lists the time of every such row
MAX_WINDOW_VALUES = 8_000_000


@dataclass(frozen=True)
class Window:
    """At level 0, `low` and `high` are both the samples. Both are (points, channels)."""

    level: int
    times: Times
    low: Values
    high: Values

    def pick(self, channels: Sequence[int]) -> "Window":
        return Window(self.level, self.times, self.low[:, channels], self.high[:, channels])

    def as_bytes(self) -> bytes:
        parts: list[NDArray[Any]] = [self.times, self.low.T, *([self.high.T] if self.level else [])]
        return struct.pack("<4I", *self.low.shape, self.level, 0) + b"".join(part.tobytes() for part in parts)


def write_samples(recording: Recording, file: IO[bytes]) -> list[list[float] | None]:
    """Returns each channel's lowest and highest value, or None where it has none."""
    times, values = recording.times.astype("<f8", copy=False), np.ascontiguousarray(recording.values, "<f4")
    windows, widths = [Window(0, times, values, values)], [0.0]
    width = FIRST_BUCKET / recording.rate
    while len(windows[-1].times) > 64:
        windows.append(_merge(windows[-1], np.floor(windows[-1].times / width + 1e-9), len(windows)))
        widths.append(width)
        width *= GROWTH
    levels, offset = [], 0
    for window, width in zip(windows, widths, strict=True):
        levels.append(
            {"rows": len(window.times), "width": width, "at": offset, "index": window.times[::INDEX_STEP].tolist()}
        )
        offset += window.times.nbytes + window.low.nbytes * (2 if window.level else 1)
    header = json.dumps({"channels": values.shape[1], "gap": shortest_gap(recording), "levels": levels}).encode()
    file.write(SIGNATURE + struct.pack("<I", len(header)) + header)
    for window in windows:
        for part in (window.times, window.low, *([window.high] if window.level else [])):
            file.write(np.ascontiguousarray(part).data.cast("B"))
    lows, highs = np.fmin.reduce(windows[-1].low).tolist(), np.fmax.reduce(windows[-1].high).tolist()
    return [[low, high] if np.isfinite([low, high]).all() else None for low, high in zip(lows, highs, strict=True)]


class SampleFile:
    """Reads what `write_samples` wrote. A window includes one point beyond each of its edges."""

    def __init__(self, file: IO[bytes]) -> None:
        if file.read(len(SIGNATURE)) != SIGNATURE:
            raise InputError("This recording was stored by a later version of Kinesics, or its file is damaged.")
        header = json.loads(file.read(*struct.unpack("<I", file.read(4))))
        self._file, self._start = file, file.tell()
        self._channels: int = header["channels"]
        self._gap: float = header["gap"]
        self._levels: list[dict[str, Any]] = header["levels"]

    def times(self) -> Times:
        return self._read("<f8", 0, self._levels[0]["rows"])

    def everything(self) -> Window:
        return self._rows(0, 0, self._levels[0]["rows"])

    def frames(self, start: float, end: float) -> Window:
        first, last = self._span(0, start, end)
        if (last - first) * self._channels > MAX_WINDOW_VALUES:
            raise InputError(f"That window has more than {MAX_WINDOW_VALUES:,} values. Ask for a shorter one.")
        return self._rows(0, first, last)

    def signal(self, start: float, end: float, points: int) -> Window:
        """The samples if they are few enough, else `points` buckets. Each dropout that shows is a point of NaN."""
        points = min(points, MAX_WINDOW_VALUES // FIRST_BUCKET // self._channels)
        level = len(self._levels) - 1
        first, last = self._span(level, start, end)
        while level and (finer := self._span(level - 1, start, end))[1] - finer[0] <= FIRST_BUCKET * points + 2:
            level, (first, last) = level - 1, finer
        window, width = self._rows(level, first, last), self._levels[level]["width"]
        holes = np.diff(window.times) > self._gap + 2 * width
        if len(window.times) > points + 2:
            buckets = np.clip(np.floor((window.times - start) / max(end - start, 1e-9) * points), -1, points)
            holes = (holes & (np.diff(buckets) > 1))[np.diff(buckets) > 0]
            last_times = window.times[:-1][np.diff(buckets) > 0]
            window = _merge(window, buckets, level + 1)
        else:
            last_times = window.times[:-1]
        after = np.flatnonzero(holes) + 1
        times = np.insert(window.times, after, last_times[holes] + width + self._gap / 2.5)
        return Window(
            window.level, times, *(np.insert(part, after, np.nan, axis=0) for part in (window.low, window.high))
        )

    def _span(self, level: int, start: float, end: float) -> tuple[int, int]:
        rows = self._levels[level]["rows"]
        first = max(self._count_until(level, np.nextafter(start, -np.inf)) - 1, 0)
        return first, max(first, min(self._count_until(level, end) + 1, rows))

    def _count_until(self, level: int, time: float) -> int:
        """How many rows are no later than this."""
        about = self._levels[level]
        first = max(bisect_right(about["index"], time) - 1, 0) * INDEX_STEP
        block = self._read("<f8", about["at"] + 8 * first, min(INDEX_STEP, about["rows"] - first))
        return first + int(np.searchsorted(block, time, side="right"))

    def _rows(self, level: int, first: int, last: int) -> Window:
        at, rows, count, channels = self._levels[level]["at"], self._levels[level]["rows"], last - first, self._channels
        parts = [
            self._read("<f4", at + 8 * rows + 4 * channels * (part * rows + first), count * channels).reshape(
                count, channels
            )
            for part in range(2 if level else 1)
        ]
        return Window(level, self._read("<f8", at + 8 * first, count), parts[0], parts[-1])

    def _read(self, kind: str, at: int, count: int) -> NDArray[Any]:
        numbers = np.empty(count, kind)
        self._file.seek(self._start + at)
        for block in np.split(numbers, range(1 << 22, count, 1 << 22)):
            block[:] = np.frombuffer(self._file.read(block.nbytes), kind)
        return numbers


def _merge(window: Window, buckets: Times, level: int) -> Window:
    """One point for each run of equal `buckets`. A bucket is missing only where all its values are."""
    starts = np.flatnonzero(np.diff(buckets, prepend=-np.inf))
    return Window(
        level, window.times[starts], np.fmin.reduceat(window.low, starts), np.fmax.reduceat(window.high, starts)
    )
