"""The small Cox models that calibration needs, with Efron's ties as in R's `coxph`."""

from dataclasses import dataclass

import numpy as np

from consurv.outcome import Outcome

MAX_STEPS = 30


@dataclass(frozen=True, eq=False)
class SmallCox:
    """The baseline is the cumulative hazard over the whole follow-up, at x = `centre`."""

    centre: np.ndarray
    coefficients: np.ndarray
    covariance: np.ndarray
    baseline: float
    baseline_variance: float  # of its log, were the coefficients known
    risk_set_mean: np.ndarray  # the x at which the coefficients' error has no effect

    def log_hazard(self, x: np.ndarray) -> np.ndarray:
        """The log cumulative hazard at the end of follow-up."""
        return np.log(self.baseline) + (x - self.centre) @ self.coefficients

    def error_loadings(self, x: np.ndarray) -> np.ndarray:
        """The error of `log_hazard` is this matrix times independent standard normals."""
        slopes = (x - self.risk_set_mean) @ np.linalg.cholesky(self.covariance)
        return np.column_stack([np.full(len(x), np.sqrt(self.baseline_variance)), slopes])


def fit_small_cox(
    outcome: Outcome, x: np.ndarray, strata: np.ndarray | None = None
) -> SmallCox | None:
    """Fit by Newton's method. None where x is constant or collinear, or separates the outcomes."""
    centre, event = x.mean(axis=0), outcome.event
    groups = [slice(None)] if strata is None else [strata == s for s in np.unique(strata)]
    parts = [_Stratum.of(outcome.take(g), x[g] - centre) for g in groups if event[g].any()]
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
            sums = [part.risk_sets(coefficients)[1:] for part in parts]
            jumps = 1 / np.concatenate([size for size, _ in sums])
            mean = np.concatenate([mean for _, mean in sums], axis=1) @ jumps / jumps.sum()
            variance = float(((jumps / jumps.sum()) ** 2).sum())
            return SmallCox(centre, coefficients, covariance, jumps.sum(), variance, centre + mean)
    return None


@dataclass(frozen=True, eq=False)
class _Stratum:
    """Patients from the latest time to the earliest, so that a risk set is a running sum."""

    x: np.ndarray  # (columns, patients)
    events: np.ndarray  # positions; the next three have one entry for each
    tie_start: np.ndarray
    tie_end: np.ndarray
    gone: np.ndarray  # Efron's share of the tied events that has already left

    @staticmethod
    def of(outcome: Outcome, x: np.ndarray) -> "_Stratum":
        time, event = outcome.time, outcome.event
        order = np.lexsort((event, -time))
        events = np.flatnonzero(event[order])
        _, first, ties = np.unique(-time[order][events], return_index=True, return_counts=True)
        start, size = np.repeat(events[first], ties), np.repeat(ties, ties)
        return _Stratum(x[order].T.copy(), events, start, start + size, (events - start) / size)

    def risk_sets(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Relative hazards; and at each event their sum and the mean x over those at risk."""
        hazard = np.exp(coefficients @ self.x)
        size = self._at_risk(hazard)
        return hazard, size, np.array([self._at_risk(hazard * row) / size for row in self.x])

    def likelihood(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The log partial likelihood, its gradient and the information."""
        hazard, size, mean = self.risk_sets(coefficients)
        observed = self.x[:, self.events].sum(axis=1)
        slots = len(hazard) + 1
        reach = np.bincount(self.tie_end, (1 - self.gone) / size, slots)
        reach += np.bincount(self.tie_start, self.gone / size, slots)
        expected = hazard * np.cumsum(reach[::-1])[::-1][1:]
        return (
            observed @ coefficients - np.log(size).sum(),
            observed - mean.sum(axis=1),
            (self.x * expected) @ self.x.T - mean @ mean.T,
        )

    def _at_risk(self, values: np.ndarray) -> np.ndarray:
        running = np.concatenate(([0.0], np.cumsum(values)))
        return (1 - self.gone) * running[self.tie_end] + self.gone * running[self.tie_start]
