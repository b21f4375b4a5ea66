"""Inverse-probability-of-censoring weights, and the uncertainty that comes with them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from consurv.observed import kaplan_meier


@dataclass(frozen=True, eq=False)
class Censoring:
    """The Kaplan-Meier curve of staying under follow-up. At a tie, events come first."""

    times: np.ndarray
    exposed: np.ndarray  # patients who could have been censored at each time, at least 1
    hazard: np.ndarray

    def weight(self, times: ArrayLike) -> np.ndarray:
        """One over the chance of being followed up to each time; 0 where nobody is."""
        followed = np.r_[1.0, np.cumprod(1 - self.hazard)]
        weights = np.divide(1, followed, out=np.zeros_like(followed), where=followed > 0)
        return weights[np.searchsorted(self.times, np.asarray(times, float))]

    def influence(
        self, time: np.ndarray, event: np.ndarray, weighted_at: np.ndarray, terms: np.ndarray
    ) -> np.ndarray:
        """How far each patient moves a sum of weighted `terms` by changing the weights.

        Each term holds `weight(weighted_at)`. `time` and `event` are those that gave this curve.
        """
        size = len(self.times)
        by_time = np.bincount(np.searchsorted(self.times, weighted_at), terms, size + 1)
        later = np.cumsum(by_time[::-1])[::-1][1:] / self.exposed
        expected = np.r_[0.0, np.cumsum(later * self.hazard)]
        row = np.searchsorted(self.times, time)
        return np.where(event, 0.0, np.append(later, 0.0)[row]) - expected[row + ~event]


def fit_censoring(time: ArrayLike, event: ArrayLike) -> Censoring:
    curve = kaplan_meier(time, event)
    rows = curve.censored > 0
    exposed = (curve.at_risk - curve.events)[rows]
    return Censoring(curve.times[rows], exposed, curve.censored[rows] / exposed)


def status_at(
    time: np.ndarray, event: np.ndarray, horizon: float | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Who had the event by the horizon, and who is known to be event-free there."""
    had_event = event & (time <= horizon)
    return had_event, (time >= horizon) & ~had_event
