"""The Kaplan-Meier estimate, as R's `survfit(conf.type = "log-log")` gives it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from consurv.evaluation.estimate import Z_95

TOLERANCE = 1.5e-8  # R's, for a curve that lands on one half


@dataclass(frozen=True, eq=False)
class KaplanMeier:
    """A step curve. Row 0 is the start (time 0, survival 1), then a row an observed time."""

    times: np.ndarray
    survival: np.ndarray
    low: np.ndarray  # pointwise 95% band; equal to the curve where that is 0 or 1
    high: np.ndarray
    variance: np.ndarray  # Greenwood's, of log survival
    at_risk: np.ndarray  # patients whose time is this one or later
    events: np.ndarray
    censored: np.ndarray

    def at(self, times: ArrayLike) -> np.ndarray:
        """Survival at these times. The last value is carried forward."""
        return self.survival[self.row_at(times)]

    def band_at(self, times: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        rows = self.row_at(times)
        return self.low[rows], self.high[rows]

    def at_risk_at(self, times: ArrayLike) -> np.ndarray:
        return np.append(self.at_risk, 0)[np.searchsorted(self.times, np.asarray(times, float))]

    def row_at(self, times: ArrayLike) -> np.ndarray:
        rows = np.searchsorted(self.times, np.asarray(times, float), side="right") - 1
        return np.maximum(rows, 0)

    @property
    def median(self) -> float | None:
        """None if not reached. Where the curve rests on one half, the middle of that step."""
        reached = self.times[self.survival < 0.5 + TOLERANCE]
        passed = self.times[self.survival < 0.5 - TOLERANCE]
        if len(reached) == 0:
            return None
        return float((reached[0] + passed[0]) / 2 if len(passed) else reached[0])


def kaplan_meier(time: ArrayLike, event: ArrayLike) -> KaplanMeier:
    """`event` is true for an event and false for censoring. At a tie, events come first."""
    time, event = as_outcome(time, event)
    times, leaving = np.unique(time, return_counts=True)
    events = np.diff(np.searchsorted(np.sort(time[event]), times, side="right"), prepend=0)
    times, leaving, events = np.r_[0.0, times], np.r_[0, leaving], np.r_[0, events]
    at_risk = len(time) - np.cumsum(leaving) + leaving
    survival = np.cumprod(1 - events / np.maximum(at_risk, 1))
    variance = np.cumsum(events / np.maximum(at_risk * (at_risk - events), 1))
    low, high = log_log_band(survival, survival * np.sqrt(variance))
    return KaplanMeier(times, survival, low, high, variance, at_risk, events, leaving - events)


def median_follow_up(time: ArrayLike, event: ArrayLike) -> float | None:
    """The median of the reverse Kaplan-Meier curve, or None if that is not reached."""
    return kaplan_meier(time, ~np.asarray(event, bool)).median


def log_log_band(probability: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A pointwise 95% band that stays between 0 and 1."""
    inside = (probability > 0) & (probability < 1)
    safe = np.where(inside, probability, 0.5)
    power = np.exp(np.minimum(Z_95 * error / (safe * -np.log(safe)), 50) * inside)
    return probability**power, probability ** (1 / power)


def as_outcome(time: ArrayLike, event: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    return np.asarray(time, float), np.asarray(event, bool)
