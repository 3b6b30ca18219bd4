"""Estimates with 95% intervals."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import scipy
from numpy.typing import NDArray

Floats = NDArray[np.float64]
SHARE = (0.0, 1.0)
SIGNED = (-1.0, 1.0)


@dataclass(frozen=True)
class Estimate:
    """A part is None where the data cannot give it."""

    value: float | None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.value is None:
            return "undefined"
        return f"{self.value:.3f}" + ("" if self.low is None else f" [{self.low:.3f}, {self.high:.3f}]")

    def to_json(self, name: str) -> dict[str, float | list[float | None] | None]:
        return {name: self.value, f"{name}_ci": None if self.low is None else [self.low, self.high]}


def divide(top: Floats, bottom: Floats) -> Floats:
    """NaN where there is nothing to divide by."""
    top, bottom = np.broadcast_arrays(top, bottom)
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=np.abs(bottom) > 1e-12)


def average(values: Floats) -> Floats:
    """Along the last axis, over the values that are defined."""
    return divide(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))


def jackknife(values: Floats, bounds: tuple[float, float] = SHARE) -> Estimate:
    """`values` holds the statistic on all the data, and then once for each unit left out."""
    if not np.isfinite(values[0]):
        return Estimate(None)
    value, error = float(values[0]), _standard_error(values)
    if error is None:
        return Estimate(value)
    margin = float(scipy.special.stdtrit(len(values) - 2, 0.975)) * error
    return Estimate(value, min(value, max(bounds[0], value - margin)), max(value, min(bounds[1], value + margin)))


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a share of independent trials. Loading scipy.stats for it would take most of a second."""
    z = NormalDist().inv_cdf(0.975)
    centre, margin = successes + z**2 / 2, z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4)
    low, high = (centre - margin) / (trials + z**2), (centre + margin) / (trials + z**2)
    return low if successes else 0.0, high if successes < trials else 1.0


def jackknife_p(values: Floats) -> float | None:
    """Two-sided, against a true value of zero."""
    error = _standard_error(values)
    if error is None or error < 1e-12:
        return None
    return float(2 * scipy.special.stdtr(len(values) - 2, -abs(values[0]) / error))


def _standard_error(values: Floats) -> float | None:
    units = len(values) - 1
    if units < 2 or not np.isfinite(values).all():
        return None
    return math.sqrt((units - 1) * values[1:].var())
