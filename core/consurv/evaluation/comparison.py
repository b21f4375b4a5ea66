"""Several methods' held-out curves on the same patients: the paper's measures and a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from consurv.curves import Curves
from consurv.estimate import Estimate, distance, proportion
from consurv.evaluation.bootstrap import Bootstrap, draw_bootstrap
from consurv.evaluation.brier import brier_terms, brier_times, time_shares
from consurv.evaluation.censoring import Censoring, fit_censoring
from consurv.evaluation.concordance import NO_PAIRS, concordance_estimate, count_pairs
from consurv.evaluation.d_calibration import BINS, bin_shares, ddc, uniformity_p
from consurv.evaluation.measures import COMPARISON_MEASURES
from consurv.evaluation.verdict import Verdict, judge, paired_interval
from consurv.observed import as_outcome, kaplan_meier

MIN_EVENTS = 5
MIN_FOR_HISTOGRAM = 2 * BINS


@dataclass(frozen=True)
class MethodScores:
    name: str
    c_index: Estimate  # Harrell's, of the restricted mean survival up to the horizon
    ibs: Estimate
    ddc: Estimate
    d_calibration_p: Estimate  # a test, so it has no interval
    histogram: tuple[float, ...] = ()  # D-calibration shares, from survival 0-10% to 90-100%
    brier: tuple[float, ...] = ()  # at `Comparison.brier_times`; empty where there is no IBS

    @property
    def measures(self) -> dict[str, Estimate]:
        return {key: getattr(self, key) for key in COMPARISON_MEASURES}


@dataclass(frozen=True)
class Comparison:
    """Plain values with no patient rows, fit for JSON and for a report."""

    horizon: float
    methods: tuple[MethodScores, ...]
    brier_times: tuple[float, ...]
    kaplan_meier_brier: tuple[float, ...]  # the error of giving everyone the cohort's curve
    kaplan_meier_ibs: float
    discrimination: Verdict
    prediction_error: Verdict

    def method(self, name: str) -> MethodScores:
        return {scores.name: scores for scores in self.methods}[name]


def verdict_text(comparison: Comparison) -> str:
    """Both verdicts, each as a sentence with its figures."""
    return f"{comparison.discrimination.sentence} {comparison.prediction_error.sentence}"


def compare(
    time: ArrayLike,
    event: ArrayLike,
    fold: ArrayLike | None,
    curves: Mapping[str, Curves],
    horizon: float,
    seed: int = 0,
    main: str = "ConSurv",
    references: Sequence[str] = ("CoxPH", "Spline Cox"),
) -> Comparison:
    """Score every method, and judge `main` against the better reference on each measure.

    A method's figures do not depend on which others are given. `curves` is read one method at
    a time, so it may be a mapping that loads them on demand.
    """
    time, event = as_outcome(time, event)
    cohort = _Cohort(
        time, event, fold, horizon, fit_censoring(time, event), draw_bootstrap(len(time), seed)
    )
    scored = {name: cohort.score(name, curves[name]) for name in curves}
    times = brier_times(horizon)
    survival = kaplan_meier(time, event).at(times)
    null_brier = survival * (1 - survival)
    return Comparison(
        horizon=float(horizon),
        methods=tuple(method.scores for method in scored.values()),
        brier_times=tuple(times.tolist()),
        kaplan_meier_brier=tuple(null_brier.tolist()),
        kaplan_meier_ibs=float(time_shares(times) @ null_brier),
        discrimination=_verdict("c_index", scored, main, references),
        prediction_error=_verdict("ibs", scored, main, references),
    )


@dataclass(frozen=True, eq=False)
class _Scored:
    scores: MethodScores
    resampled: dict[str, np.ndarray]  # for each measure that has a value, its change by resample


@dataclass(frozen=True, eq=False)
class _Cohort:
    time: np.ndarray
    event: np.ndarray
    fold: ArrayLike | None
    horizon: float
    censoring: Censoring
    bootstrap: Bootstrap

    def score(self, name: str, curves: Curves) -> _Scored:
        time, event, reason = self.time, self.event, None
        if event.sum() < MIN_EVENTS:
            reason = f"too few events ({event.sum()}; {MIN_EVENTS} are needed)"
        elif not np.isfinite(curves.survival.sum()):
            reason = f"{name} gave no usable prediction for some patients"
        if reason:
            unknown = Estimate(reason=reason)
            return _Scored(MethodScores(name, unknown, unknown, unknown, unknown), {})

        resampled = {}
        c_index = Estimate(reason=NO_PAIRS)
        pairs = count_pairs(time, event, -curves.restricted_mean(self.horizon), self.fold)
        if pairs.total > 0:
            resampled["c_index"] = self.bootstrap.sums(np.add(*pairs.influence()))
            c_index = concordance_estimate(pairs.concordance, resampled["c_index"].std(), self.fold)

        brier: tuple[float, ...] = ()
        if self.censoring.weight(self.horizon) == 0:
            ibs = Estimate(reason="nobody was followed to the horizon")
        elif not np.any(event & (time <= self.horizon)):
            ibs = Estimate(reason="there are no events by the horizon")
        else:
            terms = brier_terms(time, event, curves, brier_times(self.horizon), self.censoring)
            resampled["ibs"] = self.bootstrap.sums(terms.influence(time, event, self.censoring))
            ibs = proportion(terms.integrated, resampled["ibs"].std())
            brier = tuple(terms.scores.tolist())

        scores = MethodScores(name, c_index, ibs, *self._d_calibration(curves), brier)
        return _Scored(scores, resampled)

    def _d_calibration(self, curves: Curves) -> tuple[Estimate, Estimate, tuple[float, ...]]:
        shares = bin_shares(curves.at_own(self.time), self.event)
        histogram = shares.mean(axis=0)
        divergence = p_value = Estimate(reason=f"it takes at least {MIN_FOR_HISTOGRAM} patients")
        if len(shares) >= MIN_FOR_HISTOGRAM:
            redrawn = np.column_stack([self.bootstrap.sums(column) for column in shares.T])
            redrawn /= redrawn.sum(axis=1, keepdims=True)
            # DDC is close to a squared distance, so its interval is made on the root scale.
            noise = ddc(redrawn, against=histogram)
            root = distance(ddc(histogram) ** 0.5, ddc(redrawn) ** 0.5, noise**0.5)
            value, low, high = (n and n**2 for n in (root.value, root.low, root.high))
            divergence = Estimate(value, low, high, root.reason)
            p_value = Estimate(uniformity_p(histogram, len(shares)))
        return divergence, p_value, tuple(histogram.tolist())


def _verdict(
    measure: Literal["c_index", "ibs"],
    scored: dict[str, _Scored],
    main: str,
    references: Sequence[str],
) -> Verdict:
    estimates = {name: method.scores.measures[measure] for name, method in scored.items()}
    values = {name: e.value for name, e in estimates.items() if e.value is not None}
    rivals = [name for name in references if name in values]
    if main not in values or not rivals:
        reason = estimates[main].reason if main in estimates else f"{main} has not been run"
        if main in values:
            reason = f"there is no result for {' or '.join(references) or 'another method'}"
        return Verdict(measure, main, None, "not estimable", Estimate(reason=reason))
    higher_is_better = COMPARISON_MEASURES[measure].best == "high"
    best = sorted(rivals, key=lambda name: values[name], reverse=higher_is_better)[0]
    error = float((scored[main].resampled[measure] - scored[best].resampled[measure]).std())
    lowest = min(estimates[name].low or values[name] for name in (main, best))
    near_chance = measure == "c_index" and lowest <= 0.5
    difference = paired_interval(values[main] - values[best], error, near_chance)
    finding = judge(difference, higher_is_better, values[best])
    return Verdict(measure, main, best, finding, difference)
