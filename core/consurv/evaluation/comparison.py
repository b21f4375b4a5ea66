"""Several methods' held-out curves on the same patients: the paper's measures and a verdict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from consurv.estimate import Estimate, proportion, standard_error
from consurv.evaluation.brier import brier_terms, brier_times, time_shares
from consurv.evaluation.censoring import Censoring, fit_censoring
from consurv.evaluation.concordance import NO_PAIRS, concordance_estimate, count_pairs
from consurv.evaluation.d_calibration import d_calibration_estimates
from consurv.evaluation.measures import COMPARISON_MEASURES
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.verdict import JUDGED, Judged, Runs, Verdict, judge
from consurv.observed import observed_risk
from consurv.outcome import Outcome

MIN_EVENTS = 5
MAIN, REFERENCES = "ConSurv", ("CoxPH", "Spline Cox")
# Up to this many events, this many cross-validations. docs/measures.md has the evidence.
REPEATS = {500: 4, 1500: 3, 3000: 2}


@dataclass(frozen=True)
class MethodScores:
    name: str
    c_index: Estimate  # Harrell's over the whole follow-up, of the time lost up to the horizon
    ibs: Estimate
    ddc: Estimate
    d_calibration_p: Estimate  # a test, so it has no interval
    histogram: tuple[float, ...] = ()  # D-calibration shares, from survival 0-10% to 90-100%
    brier: tuple[float, ...] = ()  # at `Comparison.brier_times`; empty where there is no IBS
    repeats: int = 1  # cross-validations averaged in `c_index` and `ibs`; the rest is the first's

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

    @property
    def verdicts(self) -> tuple[Verdict, Verdict]:
        return self.discrimination, self.prediction_error

    @property
    def better_cox(self) -> str | None:
        """The Cox model that clearly won on one measure and did not clearly lose on the other."""
        winners = [verdict.reference for verdict in self.verdicts if verdict.finding == "worse"]
        lost = any(verdict.finding == "better" for verdict in self.verdicts)
        return winners[-1] if winners and not lost else None


def verdict_text(comparison: Comparison) -> str:
    """Both verdicts, each as a sentence with its figures."""
    return " ".join(verdict.sentence for verdict in comparison.verdicts)


def repeat_count(events: int) -> int:
    """How often to cross-validate, the first time included. It is fixed before any result."""
    return next((count for most, count in REPEATS.items() if events <= most), 1)


def compare(
    predictions: Mapping[str, Predictions],
    horizon: float,
    seed: int = 0,
    main: str = MAIN,
    references: Sequence[str] = REFERENCES,
    repeats: Iterable[Mapping[str, Predictions]] = (),
    nested: bool = False,
) -> Comparison:
    """Score every method, and judge `main` against the better reference on each measure.

    A method's figures do not depend on which others are given. `repeats` are further
    cross-validations of the same patients: each is scored and let go, and one that lacks a judged
    method is skipped for all. `nested` says that `main` is its reference with columns added.
    """
    first = next(iter(predictions.values()))
    outcome, times = first.outcome, brier_times(first.outcome, horizon)
    scorer = _Scorer(outcome, horizon, times, fit_censoring(outcome))
    runs = {name: [scorer.run(name, own)] for name, own in predictions.items()}
    judged = [name for name in (main, *references) if name in runs and runs[name][0].values]
    for repeat in repeats:
        again = {name: scorer.run(name, repeat[name]) for name in judged if name in repeat}
        alike = [run.values.keys() == runs[name][0].values.keys() for name, run in again.items()]
        if sum(alike) == len(judged):
            for name, run in again.items():
                runs[name].append(run)

    methods = {name: _method_scores(name, predictions[name], runs[name], seed) for name in runs}
    observed = observed_risk(outcome).at(times)
    null_brier = observed * (1 - observed)
    return Comparison(
        float(horizon),
        tuple(methods.values()),
        tuple(times.tolist()),
        tuple(null_brier.tolist()),
        float(time_shares(times) @ null_brier),
        *(_verdict(key, methods, runs, first, main, references, nested) for key in JUDGED),
    )


def extended(
    comparison: Comparison, predictions: Mapping[str, Predictions], seed: int = 0
) -> Comparison:
    """With methods that were run later. `predictions` holds all, the earlier ones too."""
    fresh = compare(predictions, comparison.horizon, seed)
    earlier = {scores.name: scores for scores in comparison.methods}
    new_rival = any(name in predictions and name not in earlier for name in REFERENCES)
    if new_rival or fresh.brier_times != comparison.brier_times:
        return fresh  # old and new figures would not belong together
    return replace(comparison, methods=tuple(earlier.get(one.name, one) for one in fresh.methods))


@dataclass(frozen=True, eq=False)
class _Run:
    """One method in one cross-validation. A measure has a value and an influence, or a reason."""

    values: dict[str, float]
    influence: dict[str, np.ndarray]
    reasons: dict[str, str]
    brier: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class _Scorer:
    outcome: Outcome
    horizon: float
    times: np.ndarray
    censoring: Censoring

    def run(self, name: str, predictions: Predictions) -> _Run:
        outcome, curves, reason = self.outcome, predictions.curves, None
        if outcome.events < MIN_EVENTS:
            reason = f"too few events ({outcome.events}; {MIN_EVENTS} are needed)"
        elif not np.isfinite(curves.incidence.sum()):
            reason = f"{name} gave no usable prediction for some patients"
        if reason:
            return _Run({}, {}, dict.fromkeys(COMPARISON_MEASURES, reason))

        run = _Run({}, {}, {})
        pairs = count_pairs(outcome, curves.time_lost(self.horizon), predictions.fold)
        if pairs.total > 0:
            run.values["c_index"] = pairs.concordance
            run.influence["c_index"] = np.add(*pairs.influence())
        else:
            run.reasons["c_index"] = NO_PAIRS
        if self.censoring.weight(self.horizon) == 0:
            run.reasons["ibs"] = "nobody was followed to the horizon"
        elif not outcome.status_at(self.horizon).event.any():
            run.reasons["ibs"] = "there are no events by the horizon"
        else:
            terms = brier_terms(outcome, curves, self.times, self.censoring)
            run.values["ibs"] = terms.integrated
            run.influence["ibs"] = terms.influence(outcome, self.censoring)
            return replace(run, brier=tuple(terms.scores.tolist()))
        return run


def _method_scores(name: str, first: Predictions, runs: list[_Run], seed: int) -> MethodScores:
    found = {key: Estimate(reason=reason) for key, reason in runs[0].reasons.items()}
    for key in runs[0].values:
        own = _over_runs(key, runs, first)
        if key == "c_index":
            found[key] = concordance_estimate(own.mean, own.error, first.fold)
        else:
            found[key] = proportion(own.mean, own.error)
    histogram: tuple[float, ...] = ()
    if "ddc" not in found:
        found["ddc"], found["d_calibration_p"], histogram = d_calibration_estimates(first, seed)
    return MethodScores(name, **found, histogram=histogram, brier=runs[0].brier, repeats=len(runs))


def _over_runs(
    key: str, runs: list[_Run], first: Predictions, minus: list[_Run] | None = None
) -> Runs:
    values = np.array([run.values[key] for run in runs])
    influences = np.array([run.influence[key] for run in runs])
    if minus:
        values -= [run.values[key] for run in minus]
        influences -= [run.influence[key] for run in minus]
    return Runs(values, np.array([standard_error(one, first.group) for one in influences]))


def _verdict(
    key: Judged,
    methods: dict[str, MethodScores],
    runs: dict[str, list[_Run]],
    first: Predictions,
    main: str,
    references: Sequence[str],
    nested: bool,
) -> Verdict:
    estimates = {name: scores.measures[key] for name, scores in methods.items()}
    values = {name: e.value for name, e in estimates.items() if e.value is not None}
    rivals = [name for name in references if name in values]
    if main not in values or not rivals:
        reason = estimates[main].reason if main in estimates else f"{main} has not been run"
        if main in values:
            reason = f"there is no result for {' or '.join(references) or 'another method'}"
        return Verdict(key, main, None, "not estimable", Estimate(reason=reason))
    best = sorted(rivals, key=lambda name: values[name], reverse=key == "c_index")[0]
    lowest = min(estimates[name].low or values[name] for name in (main, best))
    difference, finding = judge(
        key,
        _over_runs(key, runs[main], first, minus=runs[best]),
        values[best],
        near_chance=key == "c_index" and lowest <= 0.5,
        seeded=first.fold is not None,
        nested=nested,
    )
    return Verdict(key, main, best, finding, difference, (values[main], values[best]))
