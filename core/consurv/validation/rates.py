"""Fitting a shift and a slope of a model's log rates to what happened at a site.

The likelihood is that of grouped times, so that follow-up in whole years fits as well as in days.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from consurv.outcome import Outcome

MOST_BINS = 20
BOUNDS = ((-8.0, 8.0), (0.0, 5.0))  # of the shift and the slope


def event_edges(outcome: Outcome, until: float) -> np.ndarray:
    """Bins that end on event times, with about as many events in each."""
    times = outcome.time[~outcome.censored & (outcome.time <= until)]
    shares = np.arange(1, MOST_BINS) / MOST_BINS
    return np.unique(np.r_[0.0, np.quantile(times, shares, method="higher"), until])


@dataclass(frozen=True, eq=False)
class Rates:
    """One cause at the site. Each array is (patients, bins)."""

    log_rate: np.ndarray  # the model's
    event: np.ndarray
    exposure: np.ndarray  # the share of the bin spent at risk, where it ends in no event

    @classmethod
    def of(cls, log_rate: np.ndarray, edges: np.ndarray, outcome: Outcome, cause: int) -> Rates:
        exposure = np.clip((outcome.time[:, None] - edges[:-1]) / np.diff(edges), 0, 1)
        last = np.maximum(np.searchsorted(edges, outcome.time) - 1, 0)
        ended = (np.arange(len(edges) - 1) == last[:, None]) & ~outcome.censored[:, None]
        event = ended & (outcome.cause == cause)[:, None]
        return cls(log_rate, event, np.where(ended, 0.5 * ~event, exposure))

    def take(self, rows: np.ndarray) -> Rates:
        return Rates(self.log_rate[rows], self.event[rows], self.exposure[rows])

    def fit(self, terms: int) -> tuple[float, float]:
        """The shift and the slope, of which the first `terms` are free."""
        if terms == 0:
            return 0.0, 1.0
        centre, events = self.log_rate.mean(axis=0), self.event.sum()
        spread = self.log_rate - centre

        def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
            likelihood, pull = self._likelihood(values[0] + centre + values[1] * spread)
            return -likelihood / events, -np.array([pull.sum(), (pull * spread).sum()]) / events

        bounds = BOUNDS if terms == 2 else (BOUNDS[0], (1.0, 1.0))
        shift, slope = minimize(loss, [0.0, 1.0], jac=True, bounds=bounds, method="L-BFGS-B").x
        return float(shift), float(slope)

    def likelihood(self, centre: np.ndarray, shift: float, slope: float) -> float:
        return self._likelihood(shift + centre + slope * (self.log_rate - centre))[0]

    def _likelihood(self, log_rate: np.ndarray) -> tuple[float, np.ndarray]:
        """Its log, and that log's derivative by each log rate."""
        rate = np.exp(np.clip(log_rate, -60, 6))
        pull, at_events = -rate * self.exposure, rate[self.event]
        likelihood = pull.sum() + np.log(-np.expm1(-at_events)).sum()
        pull[self.event] = at_events / np.expm1(at_events)
        return float(likelihood), pull
