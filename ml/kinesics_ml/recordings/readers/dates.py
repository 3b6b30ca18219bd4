"""Dates and times of day, as loggers and spreadsheets spell them."""

from datetime import UTC, date, datetime

import numpy as np
import polars as pl
from dateutil import parser
from numpy.typing import NDArray

DAY = 86400
_MOMENT = (
    r"(?i)^(?:(?<day>.*?\d)(?:T|[\s,_]+))?"
    r"(?<first>\d{1,3}):(?<second>\d\d?)(?::(?<third>\d\d?))?(?:[.,:](?<fraction>\d+))?\s*(?:(?<half>[ap])\.?m\.?)?"
    r"\s*(?:Z|UTC|GMT)?(?:(?<sign>[-+])(?<zone>\d\d?):?(?<zone_minutes>\d\d)?)?$"
)


def looks_like_dates(cells: pl.Series) -> bool:
    sample = cells.head(1000).drop_nulls()
    return 2 * sample.str.contains(_MOMENT).sum() > len(sample)


def parse_dates(cells: pl.Series) -> NDArray[np.float64]:
    """Seconds since 1970 in UTC, or since midnight where there is no day. NaN where a cell is no time."""
    parts = cells.str.extract_groups(_MOMENT).struct.unnest()

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64, strict=False)

    half = pl.col("half").str.to_lowercase()
    hours = pl.when(half.is_null()).then(number("first")).otherwise(number("first") % 12 + 12 * (half == "p"))
    minutes_only = pl.all_horizontal(pl.col("third", "day", "half").is_null())  # "12:34.5", as Excel shows a time
    clock = (
        pl.when(minutes_only)
        .then(number("first") * 60 + number("second"))
        .otherwise(hours * 3600 + number("second") * 60 + number("third").fill_null(0))
    )
    fraction = ("0." + pl.col("fraction")).cast(pl.Float64, strict=False).fill_null(0)
    zone = (number("zone") * 3600 + number("zone_minutes").fill_null(0) * 60).fill_null(0)
    seconds = parts.select(clock + fraction + pl.when(pl.col("sign") == "-").then(zone).otherwise(-zone))
    times = seconds.to_series().to_numpy(writable=True)
    if days := parts["day"].drop_nulls().unique().to_list():
        return times + parts["day"].replace_strict(_number_days(days), default=None, return_dtype=pl.Float64).to_numpy()
    known = np.isfinite(times)
    midnights = np.diff(times[known], prepend=0) < -0.9 * DAY
    times[known] += DAY * np.cumsum(midnights)
    return times


def _number_days(days: list[str]) -> dict[str, float | None]:
    """01/02 then 02/02 are days of one month, and 01/02 then 01/03 too: the right order gives the shorter recording."""

    def read(day: str, day_first: bool) -> float | None:
        try:
            found = parser.parse(
                day, dayfirst=day_first and not day[:4].isdigit(), default=datetime(2000, 1, 1, tzinfo=UTC)
            )
        except (ValueError, OverflowError):
            return None
        return float((found.date() - date(1970, 1, 1)).days * DAY)

    def span(numbers: dict[str, float | None]) -> float:
        known = [number for number in numbers.values() if number is not None]
        return max(known) - min(known) if known else 0

    return min(({day: read(day, day_first) for day in days} for day_first in (False, True)), key=span)
