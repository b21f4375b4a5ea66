"""The Brier score with inverse-censoring weights (Graf et al., 1999), over time and integrated."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from consurv.curves import Curves, trapezoid_weights
from consurv.evaluation.censoring import Censoring, fit_censoring
from consurv.evaluation.ties import coarse_times
from consurv.outcome import Outcome

GRID_POINTS = 101


@dataclass(frozen=True, eq=False)
class BrierTerms:
    """Weighted squared errors at rising times, summed by time and averaged by patient."""

    times: np.ndarray
    scores: np.ndarray  # (times,) the Brier score
    event_free_scores: np.ndarray  # (times,) the part that comes from event-free patients
    after_event: np.ndarray  # (patients,) error after their event of any kind, averaged over time
    before_event: np.ndarray  # (patients,) error while event-free, averaged over time

    @property
    def integrated(self) -> float:
        return float(self.scores @ time_shares(self.times))

    def influence(self, outcome: Outcome, censoring: Censoring) -> np.ndarray:
        """How far each patient moves the integrated score, through the weights too."""
        size = len(outcome)
        terms = np.r_[self.after_event / size, self.event_free_scores * time_shares(self.times)]
        through_weights = censoring.influence(outcome, np.r_[outcome.time, self.times], terms)
        return (self.after_event + self.before_event - self.integrated) / size + through_weights


def brier_times(outcome: Outcome, horizon: float) -> np.ndarray:
    """Even times; or, where times are coarse, only those at which an event can be recorded."""
    coarse = coarse_times(outcome, horizon)
    if not coarse.any():
        return np.linspace(0, horizon, GRID_POINTS)
    # Every curve starts from no risk, so it says nothing of events that were rounded down to 0.
    return coarse[1:] if coarse[0] == 0 else np.r_[0.0, coarse]


def brier_terms(
    outcome: Outcome, curves: Curves, times: np.ndarray, censoring: Censoring
) -> BrierTerms:
    shares = time_shares(times)
    event_weight, free_weight = censoring.weight(outcome.time), censoring.weight(times)
    by_time, by_patient = np.zeros((2, len(times))), np.empty((2, len(outcome)))
    for rows in curves.blocks():
        risk, status = curves.take(rows).risk(times), outcome.take(rows).status_at(times)
        after = (1 - risk) ** 2 * status.event + risk**2 * status.competing
        before = risk**2 * status.event_free
        by_time += event_weight[rows] @ after, before.sum(axis=0) * free_weight
        by_patient[:, rows] = after @ shares * event_weight[rows], before @ (shares * free_weight)
    by_time /= len(outcome)
    return BrierTerms(times, by_time.sum(axis=0), by_time[1], *by_patient)


def brier_over_time(
    outcome: Outcome, curves: Curves, times: ArrayLike, censoring: Outcome | None = None
) -> np.ndarray:
    """The Brier score at each time. `censoring` is another outcome to take weights from."""
    weights = fit_censoring(outcome if censoring is None else censoring)
    return brier_terms(outcome, curves, np.array(times, float, ndmin=1), weights).scores


def integrated_brier(
    outcome: Outcome, curves: Curves, horizon: float, censoring: Outcome | None = None
) -> float:
    """The Brier score averaged from 0 to the horizon. Lower is better."""
    times = brier_times(outcome, horizon)
    return float(brier_over_time(outcome, curves, times, censoring) @ time_shares(times))


def time_shares(times: np.ndarray) -> np.ndarray:
    """Weights that turn values at rising times into their average over time."""
    span = times[-1] - times[0]
    return trapezoid_weights(times) / span if span else np.full(len(times), 1 / len(times))
