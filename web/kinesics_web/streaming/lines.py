"""Sources that print one sample a line: a serial port, and standard input."""

import math
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from statistics import median
from typing import NamedTuple

from kinesics_ml.errors import InputError
from kinesics_web.streaming.source import Batch, Source

LISTEN_SECONDS = 1.5  # to learn the number of channels and the rate
LISTEN_LINES = 5000
LONGEST_LINE = 1 << 16
READ_PAUSE = 0.02
SILENT_SECONDS = 10
UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_TIME_NAME = re.compile(r"(?:t|time|timestamp)(?:[\s_(\[]*(ms|us|ns)|[\s_(\[]+(s))?[)\]]?", re.I)
_DECIMAL_COMMAS = re.compile(r"-?\d+(,\d+)?( +-?\d+(,\d+)?)+")


class Line(NamedTuple):
    arrived: float
    names: list[str]  # of a header, or of values written as name:value
    values: list[float]  # none in a line of words


def read_line(text: str, arrived: float = 0.0) -> Line:
    """Values may be parted by commas, semicolons, tabs or spaces. Beside the last three, a comma is a decimal one."""
    text = text.strip("\ufeff\r\n ,;\t")
    separator = next((mark for mark in ";\t," if mark in text and not _DECIMAL_COMMAS.fullmatch(text)), None)
    fields = [field.strip(' ",') for field in (text.split(separator) if separator else re.split(r"(?<![:=]) +", text))]
    pairs = [re.split("[:=]", field, maxsplit=1) for field in fields]
    try:
        values = [float(pair[-1].replace(",", ".")) if pair[-1] else math.nan for pair in pairs]
    except ValueError:
        return Line(arrived, fields, [])
    return Line(arrived, [pair[0].strip() for pair in pairs if len(pair) == 2], values if text else [])


def open_serial(port: str, baud: int, rate: float | None = None, time_unit: str = "s") -> Source:
    try:
        import serial
    except ImportError:
        raise InputError("Serial ports need pyserial: pip install pyserial") from None
    connection = serial.Serial(port, baud, timeout=SILENT_SECONDS)

    def chunks() -> Iterator[bytes]:
        chunk = connection.read_until(b"\n", LONGEST_LINE)  # which the device may have begun before we listened
        if not chunk:
            raise InputError(f"Nothing came from {port} in {SILENT_SECONDS} seconds. Is the device on?")
        if not read_line(chunk.decode(errors="replace")).values:
            yield chunk
        while True:
            try:
                yield connection.read(connection.in_waiting or 1)
            except OSError:
                raise InputError(f"The device on {port} was disconnected.") from None
            time.sleep(READ_PAUSE)

    return _understand(chunks(), rate, time_unit, counted=False)


def open_standard_input(rate: float | None = None, time_unit: str = "s") -> Source:
    """With a rate and no column of times, the lines count as evenly spaced, however quickly they come."""
    return _understand(iter(lambda: os.read(sys.stdin.fileno(), 1 << 16), b""), rate, time_unit, counted=bool(rate))


def _split(chunks: Iterable[bytes]) -> Iterator[list[Line]]:
    rest = b""
    for chunk in chain(chunks, [b"\n"]):
        *whole, rest = re.split(rb"[\r\n]", rest + chunk)
        rest, now = rest[-LONGEST_LINE:], time.monotonic()
        yield [read_line(text.decode(errors="replace"), now) for text in whole if text.strip()]


def _understand(chunks: Iterable[bytes], rate: float | None, time_unit: str, *, counted: bool) -> Source:
    groups, heard = _split(chunks), list[Line]()
    first, started = math.inf, time.monotonic()
    for lines in groups:
        heard += lines
        first = min([first, *(line.arrived for line in lines if line.values)])
        if time.monotonic() > min(first + LISTEN_SECONDS, started + SILENT_SECONDS) or len(heard) > LISTEN_LINES:
            break
    widths = Counter(len(line.values) for line in heard if line.values)
    if widths.total() < 2:
        raise InputError("No lines of numbers came. Each line must be one sample; on a serial port, check --baud.")
    width = widths.most_common(1)[0][0]
    start = next(at for at, line in enumerate(heard) if len(line.values) == width)
    names = next((line.names for line in heard[start::-1] if len(set(line.names)) == len(line.names) == width), [])
    clocks = ((at, match) for at, name in enumerate(names) if (match := _TIME_NAME.fullmatch(name)))
    column, clock = next(clocks, (None, None))
    samples = [line for line in heard if len(line.values) == width]
    unit = UNITS[clock[clock.lastindex].lower() if clock and clock.lastindex else time_unit]
    pace = rate or _measure_rate(samples, column, unit)

    def batches() -> Iterator[Batch]:
        count = 0
        for lines in chain([heard[start:]], groups):
            times, values, lost = list[float](), list[list[float]](), 0
            for line in lines:
                if len(line.values) == width and (column is None or math.isfinite(line.values[column])):
                    own = line.values.pop(column) * unit if column is not None else None
                    times.append(own if own is not None else count / pace if counted else line.arrived - first)
                    values.append(line.values)
                elif line.values or sum(name[-1:].isdigit() for name in line.names) > width / 2:  # not a message
                    yield Batch(times, values, lost)
                    times, values, lost = [], [], 1
                else:
                    continue
                count += 1
            yield Batch(times, values, lost)

    channels = [name for at, name in enumerate(names) if at != column] or width
    by_arrival = column is None and not counted
    return Source(channels, pace, batches(), clock="arrival" if by_arrival else "device", can_wait=not by_arrival)


def _measure_rate(samples: list[Line], column: int | None, unit: float) -> float:
    if column is None:
        later = [line for line in samples if line.arrived > samples[0].arrived]  # the first burst had been waiting
        span = samples[-1].arrived - samples[0].arrived
        if span < LISTEN_SECONDS / 3:
            raise InputError("The lines came all at once, so their rate is unknown. Give --rate, or a column “time”.")
        return float(f"{len(later) / span:.3g}")
    steps = [b.values[column] - a.values[column] for a, b in pairwise(samples)]
    step = median([step for step in steps if step > 0] or [math.inf]) * unit
    if step >= 1:
        raise InputError("By its column of times, the device sends at most one sample a second. Check --time-unit.")
    return float(f"{1 / step:.4g}")
