"""Inverse-probability-of-censoring weights, and the uncertainty that comes with them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from consurv.observed import observed_risk
from consurv.outcome import Outcome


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

    def influence(self, outcome: Outcome, weighted_at: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """How far each patient moves a sum of weighted `terms` by changing the weights.

        Each term holds `weight(weighted_at)`. `outcome` is the one that gave this curve.
        """
        size = len(self.times)
        by_time = np.bincount(np.searchsorted(self.times, weighted_at), terms, size + 1)
        later = np.cumsum(by_time[::-1])[::-1][1:] / self.exposed
        expected = np.r_[0.0, np.cumsum(later * self.hazard)]
        row, lost = np.searchsorted(self.times, outcome.time), outcome.censored
        return lost * np.append(later, 0.0)[row] - expected[row + lost]


def fit_censoring(outcome: Outcome) -> Censoring:
    curve = observed_risk(outcome.first_event())
    rows = curve.censored > 0
    exposed = (curve.at_risk - curve.events)[rows]
    return Censoring(curve.times[rows], exposed, curve.censored[rows] / exposed)
