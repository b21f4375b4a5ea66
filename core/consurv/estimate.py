"""The one record for a measure: a number with its 95% interval, or why there is none."""

import math
from dataclasses import dataclass

import numpy as np

Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """Without a value, `reason` says why. A value may lack an interval, again with a reason."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    def text(self, digits: int = 3, signed: bool = False) -> str:
        """As a table would print it: "0.652 (0.619 to 0.685)"."""
        if self.value is None:
            return f"Not estimable: {self.reason}"
        form = f"{'+' if signed else ''}z.{digits}f"
        if self.low is None or self.high is None:
            return f"{self.value:{form}}"
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"

    def scaled(self, factor: float) -> Estimate:
        """In another unit."""
        ends = (self.value, self.low, self.high)
        value, low, high = (None if end is None else end * factor for end in ends)
        return Estimate(value, low, high, self.reason)


def with_interval(value: float, low: float, high: float) -> Estimate:
    """Plain floats. An interval of no width would claim certainty, so it is left out."""
    if not (math.isfinite(low) and math.isfinite(high)) or high - low < 1e-12:
        return Estimate(float(value), reason="too little variation for an interval")
    return Estimate(float(value), float(low), float(high))


def proportion(value: float, error: float) -> Estimate:
    """A measure between 0 and 1, with a normal interval on the logit scale."""
    if not 1e-9 < value < 1 - 1e-9:
        return with_interval(min(max(value, 0.0), 1.0), value, value)
    logit, reach = math.log(value / (1 - value)), Z_95 * error / (value * (1 - value))
    low, high = ((1 + math.tanh(end / 2)) / 2 for end in (logit - reach, logit + reach))
    return with_interval(value, low, high)


def ratio(value: float, error: float) -> Estimate:
    """A positive measure, with a normal interval on the log scale."""
    factor = math.exp(min(Z_95 * error / value, 50)) if value > 0 else 1.0
    return with_interval(value, value / factor, value * factor)


def distance(value: float, redrawn: np.ndarray, noise: np.ndarray) -> Estimate:
    """A distance from perfect calibration, which sampling noise alone keeps above 0.

    `redrawn` holds resampled distances, and `noise` each resample's distance from the sample.
    Percentiles would never reach 0, so the lower limit is reflected about the estimate, and is
    0 whenever noise could explain the whole distance.
    """
    high = max(value, float(np.quantile(redrawn, 0.975)))
    low = max(2 * value - high, 0.0) if value > np.quantile(noise, 0.975) else 0.0
    return with_interval(value, low, high)


def standard_error(influence: np.ndarray, group: np.ndarray | None = None) -> float:
    """From each patient's influence on a measure: the infinitesimal jackknife."""
    return float(np.linalg.norm(by_group(influence, group)))


def by_group(influence: np.ndarray, group: np.ndarray | None, enlarged: bool = True) -> np.ndarray:
    """Influences, (patients, ...), as independent rows: summed over patients who belong together.

    The sums are `enlarged` for few groups, so that a normal interval is as wide as Student's.
    """
    if group is None:
        return influence
    from scipy.special import stdtrit  # slow to import

    labels, codes = np.unique(group, return_inverse=True)
    count = len(labels)
    sums = np.zeros((count, *influence.shape[1:]))
    if count < 2:
        return sums
    np.add.at(sums, codes, influence)
    if not enlarged:
        return sums
    return sums * math.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.975) / Z_95
