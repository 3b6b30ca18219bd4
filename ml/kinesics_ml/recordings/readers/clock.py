"""From a file's time column to seconds that start at 0 and never decrease."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kinesics_ml.counting import count
from kinesics_ml.errors import InputError
from kinesics_ml.labels.marks import MAX_SECONDS, Clock
from kinesics_ml.recordings.readers.columns import Columns, words
from kinesics_ml.recordings.readers.dates import looks_like_dates, parse_dates
from kinesics_ml.recordings.readers.reading import TICKS, Question, Reading, TimeUnit

Floats = NDArray[np.float64]

PREVIEW_RATE = 100.0  # stands in until the user answers
LIKELY_RATES = (0.9, 4000.0)  # in Hz; what sensors of the body deliver
EPOCH = (6e8, 4.2e9)  # 1989 to 2103, in seconds
_SERIAL_DAYS = (30_000, 75_000)  # since 1900, as a spreadsheet counts them
_LOGGING_PERIODS = (30, 60, 120, 300, 600, 900, 1800, 3600)  # in seconds
_TIME_WORDS = {"time", "times", "timestamp", "timestamps", "datetime", "epoch", "elapsed", "unixtime"}
_TIME_NAMES = {"t", "ts", "date", "utc", "zeit", "temps", "tiempo", "tempo", "tijd", "時間", "時刻", "时间"}
_UNIT_WORDS: dict[TimeUnit, set[str]] = {
    "s": {"s", "sec", "secs", "second", "seconds"},
    "ms": {"ms", "msec", "millis", "millisecond", "milliseconds"},
    "us": {"us", "µs", "μs", "usec", "micros", "microsecond", "microseconds"},
    "ns": {"ns", "nsec", "nanos", "nanosecond", "nanoseconds"},
}


@dataclass(frozen=True)
class Timing:
    times: Floats
    rate: float
    column: str = ""
    unit: TimeUnit | None = None
    clock: Clock = field(default_factory=Clock)
    question: Question | None = None


def is_time_name(name: str) -> bool:
    parts = words(name)
    rest = [word for word in parts if not any(word in spellings for spellings in _UNIT_WORDS.values())]
    if not rest:
        return len(parts) == 1 and parts[0] != "s"
    return (len(parts) <= 4 and bool(_TIME_WORDS.intersection(parts))) or (len(rest) == 1 and rest[0] in _TIME_NAMES)


def find_timing(columns: Columns, reading: Reading) -> Timing:
    """Also brings the rows of `columns` into the order of their times, and notes what was odd about those."""
    name, stamps = _choose_column(columns, reading)
    if stamps is None:
        worded = next(filter(is_time_name, columns.frame.columns), None) if reading.time_column is None else None
        reason = f"The times in “{worded}” are neither plain numbers nor dates." if worded else "It has no times."
        return _space_evenly(columns, reading, reason)
    known = np.isfinite(stamps)
    if known.any() and known.mean() < 0.6:  # a time on the first row of each packet
        stamps = stamps[np.maximum.accumulate(np.where(known, np.arange(len(stamps)), np.argmax(known)))]
    if flaw := _find_flaw(stamps):
        return _space_evenly(columns, reading, f"The times in “{name}” {flaw}.", name)
    stamps = _sort_rows(columns, stamps)
    origin = float(stamps[0])
    stamps = _join_resets(columns, stamps - origin)
    steps = np.diff(stamps)
    coarse = len(steps) > 0 and np.mean(steps == 0) >= 0.6
    spread = _spread(stamps) if coarse else stamps
    unit, question = _choose_unit(columns, reading, name, origin, _usual_step(np.diff(spread)))
    if coarse and (len(np.unique(stamps)) < 4 or np.median(steps[steps > 0]) * TICKS[unit] > 2):
        return _space_evenly(columns, reading, f"The times in “{name}” are rounded too far to give the rate.", name)
    if coarse:
        columns.notes.append("Many rows share each time, so they were spread evenly between one time and the next.")
    tick = TICKS[unit]
    if question and (stated := reading.rate or columns.rate):  # they count frames, or the ticks of some other clock
        tick, question = 1 / (stated * _usual_step(np.diff(spread))), None
    times = spread * tick
    if times[-1] > MAX_SECONDS:
        return _space_evenly(columns, reading, f"The times in “{name}” span more than 30 years.", name)
    if origin or tick != 1:
        times = times.round(6)
    rate = _choose_rate(columns, reading, times)
    return Timing(times, rate, name, unit if tick == TICKS[unit] else None, Clock(origin, tick), question)


def _choose_column(columns: Columns, reading: Reading) -> tuple[str, Floats | None]:
    frame = columns.frame
    first = frame.columns[0]
    if frame.schema[first].is_numeric() and first == "column 1" and len(frame) > 3 and (frame[first].diff() == 1).all():
        columns.spare |= {first}  # the rows' numbers
    if reading.time_column is not None:
        if not reading.time_column:
            return "", None
        stamps = _as_stamps(frame[reading.time_column])
        if stamps is None:
            raise InputError(f"The column “{reading.time_column}” holds neither numbers nor times.")
        return reading.time_column, stamps
    names = sorted(filter(is_time_name, frame.columns), key=lambda name: not frame.schema[name].is_numeric())
    names += [name for name, kind in frame.schema.items() if not kind.is_numeric() and name not in names]
    flawed = None
    for name in names:
        if (stamps := _as_stamps(frame[name])) is not None:
            if not _find_flaw(stamps):
                return name, stamps
            flawed = flawed or (name, stamps)
    nameless = (name for name in frame.columns[:5] if not (flawed or columns.layout or name in columns.spare))
    for name in (name for name in nameless if frame.schema[name].is_numeric()):
        stamps = frame[name].cast(pl.Float64).to_numpy()
        if _could_be_times(stamps[np.isfinite(stamps)], leading=name == first and not columns.named):
            return name, stamps
    return flawed or ("", None)


def _could_be_times(stamps: Floats, leading: bool) -> bool:
    """An epoch time anywhere; any steady rise only in a file's first column, or in numbers too large for a sensor."""
    if len(stamps) < 4 or np.mean((steps := np.diff(stamps)) < 0) >= 0.02:
        return False
    usual = np.median(steps)
    steady = usual > 0 and np.mean(np.abs(steps / usual - 1) < 0.3) > 0.7
    dated = any(EPOCH[0] < stamps[0] * tick < EPOCH[1] for tick in (1, 1e-3, 1e-6, 1e-9))
    return bool(dated or _is_serial_date(stamps[0], steps.mean()) or (steady and (leading or stamps[0] > 1e8)))


def _as_stamps(cells: pl.Series) -> Floats | None:
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64).to_numpy()
    return parse_dates(cells) if looks_like_dates(cells) else None


def _find_flaw(stamps: Floats) -> str:
    stamps = stamps[np.isfinite(stamps)]
    if not len(stamps) or np.abs(stamps).max() > 1e20:
        return "cannot be read"
    steps = np.diff(stamps)
    forward, backward = np.sum(steps > 0), np.sum(steps < 0)
    if len(steps) and not forward + backward:
        return "are all the same"
    return "are in no order" if min(forward, backward) > max(1, 0.25 * (forward + backward)) else ""


def _space_evenly(columns: Columns, reading: Reading, reason: str, ruined: str = "") -> Timing:
    rate = reading.rate or columns.rate
    columns.spare |= {ruined}
    if ruined and rate:
        columns.notes.append(f"{reason} The rows were spaced evenly at {rate:g} Hz.")
    if not columns.layout and columns.lines is not None:  # for a tracker, an empty row is a frame without a hand
        empty = columns.empty_rows()
        if empty.any() and not empty.all():
            columns.notes.append(
                f"Skipped {count(empty.sum(), 'empty row')}, first on {columns.place(empty.argmax())}."
            )
            columns.take(np.flatnonzero(~empty))
    question = None if rate else Question("rate", f"{reason} What is its rate in Hz?")
    rate = rate or PREVIEW_RATE
    return Timing(np.arange(len(columns.frame)) / rate, rate, question=question)


def _sort_rows(columns: Columns, stamps: Floats) -> Floats:
    rows = np.flatnonzero(np.isfinite(stamps))
    if len(rows) < len(stamps):
        timeless = np.flatnonzero(~np.isfinite(stamps) & ~columns.empty_rows())
        if len(timeless):
            where = columns.place(timeless[0])
            columns.notes.append(f"Skipped {count(len(timeless), 'row')} without a time, first on {where}.")
    steps = np.diff(stamps[rows])
    if np.sum(steps < 0) > np.sum(steps > 0):
        columns.notes.append("The times run backwards, so the rows were read from the last to the first.")
        rows = rows[::-1]
    if len(rows) < len(stamps) or rows[0]:
        columns.take(rows)
    return stamps[rows]


def _join_resets(columns: Columns, stamps: Floats) -> Floats:
    """A lone wrong time is mended, late rows are put in their place, and after a reset the times carry on."""
    steps = np.diff(stamps)
    if not np.any(steps < 0):
        return stamps
    usual = np.median(steps[steps > 0] if steps.max() > 0 else -steps)
    near = 10 * usual
    across = stamps[2:] - stamps[:-2]
    lone = (
        np.flatnonzero((np.abs(steps[:-1]) > near) & (np.abs(steps[1:]) > near) & (across >= 0) & (across <= near)) + 1
    )
    if len(lone):
        stamps[lone] = (stamps[lone - 1] + stamps[lone + 1]) / 2
        where = columns.place(lone[0])
        columns.notes.append(f"Mended {count(len(lone), 'time')} far from both neighbours, first on {where}.")
        steps = np.diff(stamps)
    resets = (steps < -near) | ((steps < 0) & (stamps[1:] <= 0))
    if resets.any():
        where = columns.place(resets.argmax() + 1)
        columns.notes.append(
            f"The clock was reset {count(resets.sum(), 'time')}, first on {where}. Time carries on there."
        )
        stamps[1:] += np.cumsum(np.where(resets, usual - steps, 0))
    late = np.diff(stamps) < 0
    if late.any():
        where = columns.place(late.argmax() + 1)
        columns.notes.append(f"Sorted {count(late.sum(), 'row')} that came out of order, first on {where}.")
        order = np.argsort(stamps, kind="stable")
        columns.take(order)
        stamps = stamps[order]
    return stamps - stamps[0]


def _spread(stamps: Floats) -> Floats:
    """The first and last stamps may be caught part way, so their rows keep the usual spacing."""
    ticks, first, sizes = np.unique(stamps, return_index=True, return_counts=True)
    if len(ticks) < 2:
        return stamps
    tick = np.median(np.diff(ticks))
    lengths = np.minimum(np.diff(ticks, append=np.inf), tick)
    spacing = lengths / sizes
    if len(ticks) > 2:
        spacing[[0, -1]] = np.minimum(spacing[[0, -1]], np.median(spacing[1:-1]))
        ticks[0] += lengths[0] - spacing[0] * sizes[0]
    spread = np.repeat(ticks, sizes) + (np.arange(len(stamps)) - np.repeat(first, sizes)) * np.repeat(spacing, sizes)
    return spread - spread[0]


def _usual_step(steps: Floats) -> float:
    """The sampling period, whether times are rounded, have dropouts or come in bursts. 0 if there is no telling."""
    if not np.any(steps > 0):
        return 0.0
    middle = np.quantile(steps, 0.5, method="lower")
    close = (steps >= middle / 2) & (steps <= 1.5 * middle)
    steady = close.mean() > 0.75 or np.mean(np.isclose(steps, middle, rtol=0.05, atol=0)) >= 0.45
    pauses = steps[steps > 1.5 * middle]
    steady &= len(pauses) < max(8, 0.02 * len(steps)) or np.median(pauses) * len(pauses) < steps[close].sum()
    if middle == 0 or np.mean(steps < middle / 2) > 0.05 or not steady:
        return float(steps[steps <= 3 * np.quantile(steps[steps > 0], 0.99, method="lower")].mean())
    steps = steps[close]
    middle = np.quantile(steps, 0.5, method="lower")
    exact = np.abs(steps / middle - 1) < 0.002
    # Rounding gives one other length of step. Many others are delays around a steady period.
    delayed = exact.mean() >= 0.5 and len(np.unique((steps[~exact] / middle).round(3))) > 2
    return float(steps[exact].mean() if delayed else steps.mean())


def _choose_unit(
    columns: Columns, reading: Reading, name: str, origin: float, step: float
) -> tuple[TimeUnit, Question | None]:
    if not columns.frame.schema[name].is_numeric():
        return "s", None
    named = [unit for unit, spellings in _UNIT_WORDS.items() if spellings.intersection(words(name))]
    if unit := reading.time_unit or columns.time_unit or next(iter(named), None):
        return unit, None
    rates = {unit: 1 / (step * TICKS[unit]) if step else 1.0 for unit in _UNIT_WORDS}
    logged = _SERIAL_DAYS[0] < origin < _SERIAL_DAYS[1] and any(
        abs(step * TICKS["days"] / period - 1) < 0.002 for period in _LOGGING_PERIODS
    )
    stated = reading.rate or columns.rate
    clues: tuple[list[TimeUnit], ...] = (
        [unit for unit, rate in rates.items() if EPOCH[0] < origin * TICKS[unit] < EPOCH[1] and 0.01 < rate < 1e5],
        [unit for unit, rate in rates.items() if stated and 0.7 < rate / stated < 1.4],
        ["days"] if _is_serial_date(origin, step) else [],
        ["s", "days"] if logged else [],  # or seconds since midnight
        list(rates) if columns.rate and step else [],  # none fits the file's own rate
        ["s"] if step < 0.1 else [],
        [unit for unit, rate in rates.items() if LIKELY_RATES[0] <= rate <= LIKELY_RATES[1]],
    )
    units = next(filter(None, clues), list(rates))
    if len(units) == 1:
        return units[0], None
    choices = " or ".join(f"{unit} ({1 / (step * TICKS[unit]) if step else 1:.4g} Hz)" for unit in units)
    return units[0], Question("time_unit", f"The times in “{name}” step by {step:.4g}. Is their unit {choices}?")


def _is_serial_date(origin: float, step: float) -> bool:
    """As seconds, these times would be too fast for a sensor."""
    return _SERIAL_DAYS[0] < origin < _SERIAL_DAYS[1] and 0 < step < 1 / LIKELY_RATES[1]


def _choose_rate(columns: Columns, reading: Reading, times: Floats) -> float:
    step = _usual_step(np.diff(times))
    stated = reading.rate or columns.rate
    if not step:
        if not stated:
            raise InputError("It has only one moment in time, so it has no rate.")
        return stated
    if stated and abs(stated * step - 1) < 0.05:
        return stated
    rate = float(f"{1 / step:.4g}")
    if stated:
        columns.notes.append(f"Its own times give {rate:g} Hz, and were used in place of {stated:g} Hz.")
    return rate
