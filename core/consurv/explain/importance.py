"""How much each predictor matters, and in which direction, on held-out patients."""

from dataclasses import dataclass

import numpy as np

from consurv.estimate import Z_95, Estimate, standard_error, with_interval
from consurv.evaluation.concordance import NO_PAIRS, count_pairs
from consurv.explain.coding import Coding
from consurv.explain.reference import Reference
from consurv.study.recalibration import log_rates
from consurv.study.records import Study

MOST_SHUFFLES = 5
SHUFFLED_ROWS = 50_000  # more shuffles where patients and columns are few
CURVE_PATIENTS = 300
CURVE_POINTS = 21
MOST_LEVELS = 20
PERIODS = 6


@dataclass(frozen=True)
class Importance:
    """The fall in held-out concordance when one column is shuffled among patients."""

    name: str
    fall: Estimate


@dataclass(frozen=True, eq=False)
class EffectCurve:
    """The average risk at the horizon if everyone had each value (partial dependence)."""

    name: str
    values: np.ndarray  # numbers, or the text of levels
    risk: np.ndarray
    low: np.ndarray  # the quartiles of the patients' own risks: their spread, and no interval
    high: np.ndarray
    is_category: bool
    periods: np.ndarray  # edges of stretches of follow-up with about as many events in each
    log_rate: np.ndarray  # (values, periods): the mean log of the event's rate
    contrasted: tuple[int, int]  # in `values`: the quartiles, or the least and most risky levels

    @property
    def ratio_over_time(self) -> np.ndarray:
        """ConSurv's hazard ratio in each period, for the second `contrasted` against the first."""
        return np.exp(self.log_rate[self.contrasted[1]] - self.log_rate[self.contrasted[0]])


def held_out_importance(study: Study, reference: Reference) -> list[Importance]:
    """For the reference's leading columns, the most important first."""
    coding, values, rows = Coding.of(reference.frame), reference.values, reference.rows
    outcome, fold = study.cohort.outcome.take(rows), study.fold[rows]
    group = None if study.cohort.group is None else study.cohort.group[rows]
    times, random = np.linspace(0, study.horizon, 9), np.random.default_rng(0)

    def concordance(tables: list[np.ndarray]) -> tuple[float, np.ndarray] | None:
        """The mean over tables of Harrell's C, and of each patient's influence on it."""
        frame, folds = coding.frame(np.vstack(tables)), np.tile(fold, len(tables))
        lost = study.model().curves(frame, times, folds).time_lost(study.horizon)
        pairs = [count_pairs(outcome, risk, fold) for risk in np.split(lost, len(tables))]
        if not pairs[0].total:
            return None
        influence = np.mean([np.add(*one.influence()) for one in pairs], axis=0)
        return float(np.mean([one.concordance for one in pairs])), influence

    shuffles = min(SHUFFLED_ROWS // len(reference.leading), coding.rows_a_call) // len(rows)
    intact, results = concordance([values]), []
    for column in reference.leading:
        tables = [values.copy() for _ in range(np.clip(shuffles, 1, MOST_SHUFFLES))]
        for table in tables:
            table[:, column] = random.permutation(values[:, column])
        estimate = Estimate(reason=NO_PAIRS)
        if intact and (shuffled := concordance(tables)):
            fall, reach = (
                intact[0] - shuffled[0],
                Z_95 * standard_error(intact[1] - shuffled[1], group),
            )
            estimate = with_interval(fall, fall - reach, fall + reach)
        results.append(Importance(coding.names[column], estimate))
    return sorted(results, key=lambda result: -(result.fall.value or 0))


def effect_curve(
    study: Study, reference: Reference, name: str, patients: int = CURVE_PATIENTS
) -> EffectCurve:
    """Numbers run from the 2nd to the 98th percentile; a category shows its commonest levels."""
    coding = Coding.of(reference.frame)
    column = coding.names.get_loc(name)
    known = reference.values[:, column][~np.isnan(reference.values[:, column])]
    grid, counts = np.unique(known, return_counts=True)
    if name in coding.levels:
        grid = np.sort(grid[np.argsort(-counts, kind="stable")[:MOST_LEVELS]])
    elif len(grid) > CURVE_POINTS:
        shares = np.linspace(0.02, 0.98, CURVE_POINTS)
        grid = np.unique(np.quantile(known, shares, method="inverted_cdf"))

    size = min(patients, len(reference.rows), max(coding.rows_a_call // CURVE_POINTS, 30))
    middles = ((np.arange(size) + 0.5) * len(reference.rows) / size).astype(int)
    chosen = np.argsort(reference.risk, kind="stable")[middles]
    table = np.tile(reference.values[chosen], (len(grid), 1))
    table[:, column] = grid.repeat(size)
    folds = np.tile(study.fold[reference.rows[chosen]], len(grid))
    outcome = study.cohort.outcome
    shares = np.linspace(0, 0.95, PERIODS + 1)[1:]
    periods = np.union1d(0.0, np.quantile(outcome.time[outcome.event], shares))
    found = study.model().incidence(coding.frame(table), [*periods, study.horizon], folds)
    risk = found[:, 0, -1].reshape(len(grid), size).astype(float)
    log_rate = log_rates(found[..., :-1])[:, 0].reshape(len(grid), size, -1).mean(axis=1)
    mean, (low, high) = risk.mean(axis=1), np.quantile(risk, [0.25, 0.75], axis=1)
    if is_category := name in coding.levels:
        values, pair = (
            coding.levels[name][grid.astype(int)].to_numpy(),
            (mean.argmin(), mean.argmax()),
        )
    else:
        values, pair = (
            grid,
            tuple(np.abs(grid - q).argmin() for q in np.quantile(known, [0.25, 0.75])),
        )
    contrasted = (int(pair[0]), int(pair[1])) if pair[0] != pair[1] else (0, len(grid) - 1)
    return EffectCurve(name, values, mean, low, high, is_category, periods, log_rate, contrasted)
