"""Whether a hazard ratio stays the same over time: the score test of R's `cox.zph`."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from consurv.estimate import Z_95
from consurv.evaluation.small_cox import RiskSets
from consurv.inference.regression import Regression
from consurv.observed import observed_risk


@dataclass(frozen=True)
class Drift:
    """One predictor's test, or with no name the whole model's."""

    predictor: str | None
    chi_squared: float
    degrees: int
    p: float
    rises: bool | None  # its ratio does, as time goes on; None without one ratio
    fades: bool | None  # its ratio moves towards 1; None without one ratio that is clear of 1


def drifts(regression: Regression, names: list[str]) -> list[Drift]:
    """`names` has each term's predictor. Time is on the scale of the Kaplan-Meier curve."""
    kept = np.flatnonzero(~np.isnan(regression.coefficients))
    if not len(kept):
        return []
    outcome, x, owners = regression.outcome, regression.x[:, kept], np.array(names)[kept]
    coefficients, x = regression.coefficients[kept] * x.std(axis=0), (x - x.mean(0)) / x.std(0)
    sets, curve = RiskSets.of(np.arange(len(x)), outcome, x, None), observed_risk(outcome)
    just_before = np.maximum(np.searchsorted(curve.times, outcome.time[sets.rows[sets.events]]), 1)
    clock = curve.risk[just_before - 1]
    clock = clock - clock.mean()
    score = (sets.x[:, sets.events] - sets.risk_sets(coefficients)[2]) @ clock
    plain, mixed, squared = (sets.information(coefficients, clock**power) for power in range(3))
    variance = squared - mixed @ np.linalg.solve(plain, mixed)

    clear = np.abs(regression.coefficients[kept]) > Z_95 * regression.errors[kept]

    def test(name: str | None) -> Drift:
        own = np.flatnonzero(owners == name) if name else np.arange(len(kept))
        statistic = float(score[own] @ np.linalg.pinv(variance[np.ix_(own, own)]) @ score[own])
        rises = bool(score[own[0]] > 0) if len(own) == 1 else None
        fades = (
            rises != (coefficients[own[0]] > 0).item() if len(own) == 1 and clear[own[0]] else None
        )
        return Drift(name, statistic, len(own), float(chdtrc(len(own), statistic)), rises, fades)

    return [*map(test, dict.fromkeys(owners.tolist())), test(None)]
