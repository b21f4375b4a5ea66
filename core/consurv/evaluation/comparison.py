"""Several methods' held-out curves on the same patients: the paper's measures and a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from consurv.estimate import Estimate, distance, proportion, standard_error
from consurv.evaluation.brier import brier_terms, brier_times, time_shares
from consurv.evaluation.censoring import Censoring, fit_censoring
from consurv.evaluation.concordance import NO_PAIRS, concordance_estimate, count_pairs
from consurv.evaluation.d_calibration import BINS, bin_shares, ddc, uniformity_p
from consurv.evaluation.measures import COMPARISON_MEASURES
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.verdict import Verdict, judge, paired_interval
from consurv.observed import observed_risk
from consurv.outcome import Outcome

MIN_EVENTS = 5
MIN_FOR_HISTOGRAM = 2 * BINS


@dataclass(frozen=True)
class MethodScores:
    name: str
    c_index: Estimate  # Harrell's, of the time lost up to the horizon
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
    predictions: Mapping[str, Predictions],
    horizon: float,
    seed: int = 0,
    main: str = "ConSurv",
    references: Sequence[str] = ("CoxPH", "Spline Cox"),
) -> Comparison:
    """Score every method, and judge `main` against the better reference on each measure.

    A method's figures do not depend on which others are given. `predictions` is read one method at
    a time, so it may be a mapping that loads them on demand.
    """
    outcome = next(iter(predictions.values())).outcome
    cohort = _Cohort(outcome, horizon, fit_censoring(outcome), seed)
    scored = {name: cohort.score(name, own) for name, own in predictions.items()}
    times = brier_times(horizon)
    observed = observed_risk(outcome).at(times)
    null_brier = observed * (1 - observed)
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
    influence: dict[str, np.ndarray]  # each patient's, on each measure that has a value


@dataclass(frozen=True, eq=False)
class _Cohort:
    outcome: Outcome
    horizon: float
    censoring: Censoring
    seed: int

    def score(self, name: str, predictions: Predictions) -> _Scored:
        outcome, curves, fold, reason = self.outcome, predictions.curves, predictions.fold, None
        if outcome.events < MIN_EVENTS:
            reason = f"too few events ({outcome.events}; {MIN_EVENTS} are needed)"
        elif not np.isfinite(curves.incidence.sum()):
            reason = f"{name} gave no usable prediction for some patients"
        if reason:
            unknown = Estimate(reason=reason)
            return _Scored(MethodScores(name, unknown, unknown, unknown, unknown), {})

        influence = {}
        c_index = Estimate(reason=NO_PAIRS)
        pairs = count_pairs(outcome, curves.time_lost(self.horizon), fold)
        if pairs.total > 0:
            influence["c_index"] = np.add(*pairs.influence())
            c_index = concordance_estimate(
                pairs.concordance, standard_error(influence["c_index"]), fold
            )

        brier: tuple[float, ...] = ()
        if self.censoring.weight(self.horizon) == 0:
            ibs = Estimate(reason="nobody was followed to the horizon")
        elif not outcome.status_at(self.horizon).event.any():
            ibs = Estimate(reason="there are no events by the horizon")
        else:
            terms = brier_terms(outcome, curves, brier_times(self.horizon), self.censoring)
            influence["ibs"] = terms.influence(outcome, self.censoring)
            ibs = proportion(terms.integrated, standard_error(influence["ibs"]))
            brier = tuple(terms.scores.tolist())

        scores = MethodScores(name, c_index, ibs, *self._d_calibration(predictions), brier)
        return _Scored(scores, influence)

    def _d_calibration(self, own: Predictions) -> tuple[Estimate, Estimate, tuple[float, ...]]:
        shares = bin_shares(own.curves.event_free_at_own(own.outcome.time), ~own.outcome.censored)
        histogram = shares.mean(axis=0)
        divergence = p_value = Estimate(reason=f"it takes at least {MIN_FOR_HISTOGRAM} patients")
        if len(shares) >= MIN_FOR_HISTOGRAM:
            spread, rng = np.cov(shares.T) / len(shares), np.random.default_rng(self.seed)
            redrawn = np.maximum(rng.multivariate_normal(histogram, spread, 1000), 0)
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
    error = standard_error(scored[main].influence[measure] - scored[best].influence[measure])
    lowest = min(estimates[name].low or values[name] for name in (main, best))
    near_chance = measure == "c_index" and lowest <= 0.5
    difference = paired_interval(values[main] - values[best], error, near_chance)
    finding = judge(difference, higher_is_better, values[best])
    return Verdict(measure, main, best, finding, difference)
