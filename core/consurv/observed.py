"""Observed risk, by Aalen-Johansen. With one cause it is one minus Kaplan-Meier, band and all."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from consurv.estimate import Z_95, Estimate, standard_error, with_interval
from consurv.outcome import Outcome

TOLERANCE = 1.5e-8  # R's, for a curve that lands on one half


@dataclass(frozen=True, eq=False)
class Observed:
    """A step curve. Row 0 is the start (time 0, risk 0), then a row an observed time."""

    times: np.ndarray
    risk: np.ndarray  # the cumulative incidence of one cause
    error: np.ndarray  # its standard error
    low: np.ndarray  # pointwise 95% band; equal to the curve where that is 0 or 1
    high: np.ndarray
    event_free: np.ndarray  # the share with no event of any kind
    at_risk: np.ndarray
    events: np.ndarray  # of this cause
    competing: np.ndarray  # of the others
    censored: np.ndarray

    def at(self, times: ArrayLike) -> np.ndarray:
        """The risk by these times. The last value is carried forward."""
        return self.risk[self.row_at(times)]

    def band_at(self, times: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        rows = self.row_at(times)
        return self.low[rows], self.high[rows]

    def event_free_at(self, times: ArrayLike) -> np.ndarray:
        return self.event_free[self.row_at(times)]

    def at_risk_at(self, times: ArrayLike) -> np.ndarray:
        return np.append(self.at_risk, 0)[np.searchsorted(self.times, np.asarray(times, float))]

    def estimate_at(self, time: float) -> Estimate:
        if time > self.times[-1] and self.event_free[-1] > 0:
            return Estimate(reason="nobody was followed for this long")
        row = self.row_at(time)
        return with_interval(self.risk[row], self.low[row], self.high[row])

    def row_at(self, times: ArrayLike) -> np.ndarray:
        rows = np.searchsorted(self.times, np.asarray(times, float), side="right") - 1
        return np.maximum(rows, 0)

    @property
    def median(self) -> float | None:
        """When the risk reaches one half, if it does."""
        return half_way(self.times, self.risk)


def observed_risk(
    outcome: Outcome,
    cause: int = 1,
    entry: np.ndarray | None = None,
    group: np.ndarray | None = None,
) -> Observed:
    """At a tie, events come before censorings.

    With `entry`, nobody is at risk until after theirs. With `group`, the band allows for patients
    who belong together.
    """
    times, row = np.unique(outcome.time, return_inverse=True)
    times, row = np.r_[0.0, times], row + 1
    leaving, events, censored = (
        np.bincount(row[mask], minlength=len(times))
        for mask in (slice(None), outcome.cause == cause, outcome.censored)
    )
    at_risk = len(outcome) - np.cumsum(leaving) + leaving
    if entry is not None:
        at_risk -= len(entry) - np.searchsorted(np.sort(entry), times)
    ended, size = leaving - censored, np.maximum(at_risk, 1)
    event_free, hazard = np.cumprod(1 - ended / size), events / size
    before = np.r_[1.0, event_free[:-1]]
    # Until a competing event the two agree, and the first ends at exactly 1 where it should.
    risk = np.where(np.cumsum(ended - events) == 0, 1 - event_free, np.cumsum(before * hazard))

    # The delta method, with its sums over (risk now - risk then) multiplied out.
    greenwood, cross = ended / np.maximum(size * (size - ended), 1), before * hazard / size
    variance = (
        risk**2 * np.cumsum(greenwood)
        - 2 * risk * np.cumsum(risk * greenwood + cross)
        + np.cumsum(risk**2 * greenwood + 2 * risk * cross + before * cross * (1 - hazard))
    )
    error = np.sqrt(np.maximum(variance, 0)) * (risk < 1)
    counts = at_risk, events, ended - events, censored
    curve = Observed(times, risk, error, *_band(risk, error), event_free, *counts)
    if group is None or not events.any():
        return curve
    error = error * _widening(curve, outcome, cause, entry, group)
    low, high = _band(risk, error)
    return replace(curve, error=error, low=low, high=high)


def median_follow_up(outcome: Outcome) -> float | None:
    """The median of the reverse Kaplan-Meier curve, or None if that is not reached."""
    return observed_risk(outcome.cause_specific(0)).median


def expected_events(outcome: Outcome, cause: int = 1) -> np.ndarray:
    """The cohort's cumulative hazard of a cause at each patient's own time."""
    left = observed_risk(outcome.cause_specific(cause)).event_free_at(outcome.time)
    return -np.log(np.maximum(left, 1 / len(outcome)))


def half_way(times: np.ndarray, risk: np.ndarray) -> float | None:
    """When a rising step curve reaches one half. Where it rests there, the middle of that step."""
    reached, passed = times[risk > 0.5 - TOLERANCE], times[risk > 0.5 + TOLERANCE]
    if len(reached) == 0:
        return None
    return float((reached[0] + passed[0]) / 2 if len(passed) else reached[0])


def _widening(
    curve: Observed, outcome: Outcome, cause: int, entry: np.ndarray | None, group: np.ndarray
) -> np.ndarray:
    """The robust error over the plain one: exact at a few dozen events, and straight between."""
    own = curve.row_at(outcome.time)
    entered = 0 if entry is None else curve.row_at(entry)
    ended, size = curve.events + curve.competing, np.maximum(curve.at_risk, 1)
    steps = np.flatnonzero(curve.events)
    knots, ratios = np.unique(steps[np.linspace(0, len(steps) - 1, 32).astype(int)]), []
    for knot in knots:
        # An event adds to the risk; an ending of any kind takes from the risk still to come.
        by_then = np.arange(len(size)) <= knot
        adds = by_then * np.r_[1.0, curve.event_free[:-1]] / size
        takes = by_then * (curve.risk[knot] - curve.risk) / np.maximum(size - ended, 1)
        expected = np.cumsum((curve.events * adds - ended * takes) / size)
        influence = (outcome.cause == cause) * adds[own] - ~outcome.censored * takes[own]
        influence -= expected[own] - expected[entered]
        ratios.append(standard_error(influence, group) / max(standard_error(influence), 1e-12))
    return np.interp(np.arange(len(size)), knots, ratios)


def _band(risk: np.ndarray, error: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Normal on the scale of log(-log(1 - risk)), as R's `survfit(conf.type = "log-log")`."""
    inside, spared = (risk > 0) & (risk < 1), 1 - np.minimum(risk, 1)
    safe = np.where(inside, spared, 0.5)
    power = np.exp(np.minimum(Z_95 * error / (safe * -np.log(safe)), 50) * inside)
    return 1 - spared ** (1 / power), 1 - spared**power
