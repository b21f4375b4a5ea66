"""The small Cox models that calibration needs, with Efron's ties as in R's `coxph`.

A patient with a competing event stays at risk, weighted by the chance of still being followed
(Fine and Gray, 1999). The model is then one of the event's cumulative incidence.
"""

from dataclasses import dataclass

import numpy as np

from consurv.estimate import by_group
from consurv.evaluation.censoring import fit_censoring
from consurv.outcome import Outcome

MAX_STEPS = 30


@dataclass(frozen=True, eq=False)
class SmallCox:
    """The baseline is the cumulative hazard over the whole follow-up, at x = `centre`."""

    centre: np.ndarray
    coefficients: np.ndarray
    baseline: float
    covariance: np.ndarray  # of the log hazard at `risk_set_mean`, then of the coefficients
    risk_set_mean: np.ndarray  # the x at which the coefficients' error has no effect

    def log_hazard(self, x: np.ndarray) -> np.ndarray:
        """The log cumulative hazard at the end of follow-up."""
        return np.log(self.baseline) + (x - self.centre) @ self.coefficients

    def error_loadings(self, x: np.ndarray) -> np.ndarray:
        """The error of `log_hazard` is this matrix times independent standard normals."""
        # With fewer groups than terms, the covariance is singular.
        root = np.linalg.cholesky(
            self.covariance + np.diag(1e-10 * np.diag(self.covariance) + 1e-300)
        )
        return np.column_stack([np.ones(len(x)), x - self.risk_set_mean]) @ root


def fit_small_cox(
    outcome: Outcome,
    x: np.ndarray,
    strata: np.ndarray | None = None,
    group: np.ndarray | None = None,
    enlarged: bool = True,
) -> SmallCox | None:
    """Fit by Newton's method. None where x is constant or collinear, or separates the outcomes.

    With `group` the errors are robust, and `enlarged` for few groups unless they must equal R's.
    """
    centre, rows = x.mean(axis=0), np.arange(len(outcome))
    weight = fit_censoring(outcome).weight(outcome.time) if outcome.competing.any() else None
    parts = [
        RiskSets.of(own, outcome, x - centre, weight)
        for own in ([rows] if strata is None else [rows[strata == s] for s in np.unique(strata)])
        if outcome.event[own].any()
    ]
    if not parts:
        return None
    coefficients, step, best = np.zeros(x.shape[1]), np.zeros(x.shape[1]), -np.inf
    for _ in range(MAX_STEPS):
        with np.errstate(all="ignore"):  # an overshoot shows as a likelihood that is not finite
            terms = [part.likelihood(coefficients + step) for part in parts]
        likelihood, score, information = (sum(term[i] for term in terms) for i in range(3))
        if not np.isfinite(likelihood) or likelihood < best - 1e-10 * abs(best):
            step = step / 2
            continue
        if not np.isfinite(information).all() or np.linalg.eigvalsh(information)[0] < 1e-8:
            return None
        coefficients, best = coefficients + step, float(likelihood)
        covariance = np.linalg.inv(information)
        step = covariance @ score
        if np.abs(step).max() < 1e-7 * (1 + np.abs(coefficients).max()):
            return _fitted(parts, centre, coefficients, covariance, group, enlarged)
    return None


@dataclass(frozen=True, eq=False)
class RiskSets:
    """Patients from the latest time to the earliest, so that a risk set is a running sum."""

    rows: np.ndarray  # in the outcome
    x: np.ndarray  # (columns, patients)
    stays: np.ndarray  # the censoring weight of a competing event, and 0 for other patients
    events: np.ndarray  # positions; the next four have one entry for each
    tie_start: np.ndarray
    tie_end: np.ndarray
    gone: np.ndarray  # Efron's share of the tied events that has already left
    followed: np.ndarray  # the chance of being followed until then

    @staticmethod
    def of(
        rows: np.ndarray, outcome: Outcome, x: np.ndarray, weight: np.ndarray | None
    ) -> RiskSets:
        rows = rows[np.lexsort((outcome.event[rows], -outcome.time[rows]))]
        events = np.flatnonzero(outcome.event[rows])
        _, first, ties = np.unique(
            -outcome.time[rows[events]], return_index=True, return_counts=True
        )
        start, size = np.repeat(events[first], ties), np.repeat(ties, ties)
        weight = np.ones(len(rows)) if weight is None else weight[rows]
        stays, gone = weight * outcome.competing[rows], (events - start) / size
        return RiskSets(
            rows, x[rows].T.copy(), stays, events, start, start + size, gone, 1 / weight[events]
        )

    def risk_sets(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Relative hazards; and at each event their sum and the mean x over those at risk."""
        hazard = np.exp(coefficients @ self.x)
        size = self._at_risk(hazard)
        return hazard, size, np.array([self._at_risk(hazard * row) / size for row in self.x])

    def likelihood(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The log partial likelihood, its gradient and the information."""
        _, size, mean = sets = self.risk_sets(coefficients)
        observed = self.x[:, self.events].sum(axis=1)
        likelihood = observed @ coefficients - np.log(size).sum()
        return likelihood, observed - mean.sum(axis=1), self._information(*sets, 1.0)

    def information(self, coefficients: np.ndarray, weights: np.ndarray | float) -> np.ndarray:
        """The variance of x in each event's risk set, summed with one weight an event."""
        return self._information(*self.risk_sets(coefficients), weights)

    def influence(self, coefficients: np.ndarray) -> np.ndarray:
        """Each patient's part in the baseline, then in the score: (1 + columns, patients)."""
        hazard, size, mean = self.risk_sets(coefficients)
        found = np.zeros((1 + len(self.x), len(hazard)))
        found[1:] = -self.x * hazard * self._while_at_risk(1 / size)
        found[1:, self.events] += self.x[:, self.events]
        tie = np.unique(self.tie_start, return_inverse=True)[1]
        for row, values in zip(found, (1 / size, *-mean), strict=True):
            row -= hazard * self._while_at_risk(values / size)
            row[self.events] += (np.bincount(tie, values) / np.bincount(tie))[tie]
        return found

    def _information(
        self, hazard: np.ndarray, size: np.ndarray, mean: np.ndarray, weights: np.ndarray | float
    ) -> np.ndarray:
        expected = hazard * self._while_at_risk(weights / size)
        return (self.x * expected) @ self.x.T - (mean * weights) @ mean.T

    def _at_risk(self, values: np.ndarray) -> np.ndarray:
        """For each event, the sum of one value a patient over those at risk."""
        running, stayed = (np.r_[0.0, np.cumsum(one)] for one in (values, values * self.stays))
        sums = (1 - self.gone) * running[self.tie_end] + self.gone * running[self.tie_start]
        return sums + self.followed * (stayed[-1] - stayed[self.tie_end])

    def _while_at_risk(self, values: np.ndarray) -> np.ndarray:
        """For each patient, the sum of one value an event over those they were at risk for."""
        slots = len(self.rows) + 1
        reach = np.bincount(self.tie_end, (1 - self.gone) * values, slots)
        reach += np.bincount(self.tie_start, self.gone * values, slots)
        later = np.cumsum(np.bincount(self.tie_end, self.followed * values, slots))[:-1]
        return np.cumsum(reach[::-1])[::-1][1:] + self.stays * later


def _fitted(
    parts: list[RiskSets],
    centre: np.ndarray,
    coefficients: np.ndarray,
    inverse_information: np.ndarray,
    group: np.ndarray | None,
    enlarged: bool,
) -> SmallCox:
    """With the model's own errors, or robust ones where patients belong together."""
    sums = [part.risk_sets(coefficients)[1:] for part in parts]
    jumps = 1 / np.concatenate([size for size, _ in sums])
    baseline = float(jumps.sum())
    mean = np.concatenate([mean for _, mean in sums], axis=1) @ jumps / baseline
    covariance = np.pad(inverse_information, (1, 0))
    if group is None:
        covariance[0, 0] = ((jumps / baseline) ** 2).sum()
    else:
        covariance[0, 0] = 1 / baseline
        influence = np.zeros((len(group), len(covariance)))
        for part in parts:
            influence[part.rows] = part.influence(coefficients).T @ covariance
        independent = by_group(influence, group, enlarged)
        covariance = independent.T @ independent
    return SmallCox(centre, coefficients, baseline, covariance, centre + mean)
