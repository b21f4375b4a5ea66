"""How good a column of risks is at one horizon: the measures of McLernon et al. (2023)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from consurv.curves import Curves
from consurv.errors import InputError
from consurv.estimate import Estimate, proportion, ratio, standard_error
from consurv.evaluation.calibration import (
    CalibrationCurve,
    SmoothCalibration,
    calibration_slope,
    smooth_calibration,
)
from consurv.evaluation.censoring import Censoring, fit_censoring
from consurv.evaluation.concordance import NO_PAIRS, concordance_estimate, count_pairs
from consurv.evaluation.measures import HORIZON_MEASURES
from consurv.evaluation.net_benefit import DecisionCurve, decision_curve
from consurv.evaluation.predictions import Predictions
from consurv.outcome import Outcome

MIN_PATIENTS = 5  # with the event, and without it: below this no interval can be trusted
HISTOGRAM_BINS = 50


@dataclass(frozen=True)
class HorizonScores:
    """Plain values with no patient rows, fit for JSON and for a report."""

    horizon: float
    patients: int
    events: int  # by the horizon
    event_free: int  # known to be so at the horizon
    observed: Estimate  # Kaplan-Meier risk
    expected: float | None  # mean predicted risk
    harrell_c: Estimate
    uno_c: Estimate
    auc: Estimate
    observed_expected: Estimate
    slope: Estimate
    ici: Estimate
    e50: Estimate
    e90: Estimate
    brier: Estimate
    ipa: Estimate
    calibration: CalibrationCurve | None  # without one, `ici.reason` says why
    decision: DecisionCurve | None  # without one, `observed.reason` says why
    risk_edges: tuple[float, ...]
    risk_counts: tuple[int, ...]  # patients between each pair of edges

    @property
    def measures(self) -> dict[str, Estimate]:
        """The ten measures by key, in the order of a table."""
        return {key: getattr(self, key) for key in HORIZON_MEASURES}


def score_at(
    time: ArrayLike,
    event: ArrayLike,
    risk: ArrayLike,
    horizon: float,
    fold: ArrayLike | None = None,
    seed: int = 0,
) -> HorizonScores:
    """Score each patient's predicted risk of the event by the horizon, from 0 to 1.

    Give `fold` for cross-validated risks. A group too small or too briefly followed for a
    measure gets a reason; `check_horizon` is the call that refuses a horizon outright.
    """
    outcome = Outcome.of(time, event)
    curves = Curves.of_risk(_as_risks(risk, len(outcome)), horizon)
    return score(
        Predictions(outcome, curves, None if fold is None else np.asarray(fold)), horizon, seed
    )


def score(predictions: Predictions, horizon: float, seed: int = 0) -> HorizonScores:
    outcome, risk, folds = predictions.outcome, predictions.risk(horizon), predictions.fold
    cohort = _Cohort.at(outcome, horizon)
    by_horizon = Outcome(outcome.time, cohort.had_event.astype(np.int8))
    events, event_free = int(cohort.had_event.sum()), int(cohort.event_free.sum())
    observed, observed_influence = cohort.weighted_mean(1.0, 0.0)

    few_events = few_free = unsupported = None
    if events < MIN_PATIENTS:
        few_events = f"too few events by the horizon ({events}; {MIN_PATIENTS} are needed)"
    if event_free < MIN_PATIENTS:
        few_free = f"too few patients followed to the horizon ({event_free})"
        # Few survivors are no obstacle where nearly all had the event, or nobody was lost.
        if observed < 0.95 and (events + event_free < len(outcome) or len(outcome) == 0):
            unsupported = few_free

    harrell_c = slope = Estimate(reason=few_events)
    if not few_events:
        harrell_c = cohort.concordance(outcome.time, risk, folds, weight_power=0)
        slope = calibration_slope(by_horizon, risk, folds)
    if reason := few_events or unsupported:
        uno_c, smooth = Estimate(reason=reason), SmoothCalibration.missing(reason)
    else:
        uno_c = cohort.concordance(outcome.time, risk, folds, weight_power=2)
        smooth = smooth_calibration(by_horizon, risk, seed)
    reason = few_events or few_free
    auc = Estimate(reason=reason) if reason else cohort.auc(risk, folds)
    overall = observed_expected = brier = ipa = Estimate(reason=unsupported)
    if not unsupported:
        overall = proportion(observed, standard_error(observed_influence))
        observed_expected = _observed_expected(observed, observed_influence, risk)
        error, error_influence = cohort.weighted_mean((1 - risk) ** 2, risk**2)
        brier = proportion(error, standard_error(error_influence))
        ipa = Estimate(reason=few_events)
        if not few_events:
            ipa = _ipa(error, error_influence, observed, observed_influence)

    counts, edges = np.histogram(risk, HISTOGRAM_BINS, (0, 1))
    return HorizonScores(
        horizon=float(horizon),
        patients=len(outcome),
        events=events,
        event_free=event_free,
        observed=overall,
        expected=float(risk.mean()) if len(risk) else None,
        harrell_c=harrell_c,
        uno_c=uno_c,
        auc=auc,
        observed_expected=observed_expected,
        slope=slope,
        ici=smooth.ici,
        e50=smooth.e50,
        e90=smooth.e90,
        brier=brier,
        ipa=ipa,
        calibration=smooth.curve,
        decision=None if unsupported else decision_curve(outcome, risk, horizon),
        risk_edges=tuple(edges.tolist()),
        risk_counts=tuple(counts.tolist()),
    )


@dataclass(frozen=True, eq=False)
class _Cohort:
    """The outcome as seen at the horizon. Patients censored before it have a weight of 0."""

    outcome: Outcome
    had_event: np.ndarray
    event_free: np.ndarray
    censoring: Censoring
    known_at: np.ndarray
    weight: np.ndarray

    @staticmethod
    def at(outcome: Outcome, horizon: float) -> "_Cohort":
        status = outcome.status_at(horizon)
        censoring, known_at = fit_censoring(outcome), np.minimum(outcome.time, horizon)
        weight = censoring.weight(known_at) * (status.event | status.event_free)
        return _Cohort(outcome, status.event, status.event_free, censoring, known_at, weight)

    def weighted_mean(self, if_event: ArrayLike, if_free: ArrayLike) -> tuple[float, np.ndarray]:
        """A mean over the whole cohort, and each patient's influence on it."""
        size = max(len(self.outcome), 1)
        terms = self.weight * np.where(self.had_event, if_event, if_free) / size
        mean = float(terms.sum())
        return mean, terms - mean / size + self._through_weights(terms)

    def concordance(
        self, order: np.ndarray, risk: np.ndarray, fold: np.ndarray | None, weight_power: int
    ) -> Estimate:
        """Of the risks with `order`; a pair has its event's censoring weight to this power."""
        pairs = count_pairs(
            Outcome(order, self.had_event.astype(np.int8)), risk, fold, self.weight**weight_power
        )
        if pairs.total == 0:
            return Estimate(reason=NO_PAIRS)
        first, second = pairs.influence()
        influence = first + second + weight_power * self._through_weights(first)
        return concordance_estimate(pairs.concordance, standard_error(influence), fold)

    def auc(self, risk: np.ndarray, fold: np.ndarray | None) -> Estimate:
        """A concordance in which the lost come first, then all events at once, then the rest."""
        stage = self.had_event + 2 * self.event_free
        return self.concordance(stage, risk, fold, weight_power=1)

    def _through_weights(self, terms: np.ndarray) -> np.ndarray:
        return self.censoring.influence(self.outcome, self.known_at, terms)


def _observed_expected(observed: float, influence: np.ndarray, risk: np.ndarray) -> Estimate:
    expected = float(risk.mean())
    if expected < 1e-100:
        return Estimate(reason="every predicted risk is 0")
    value = observed / expected
    influence = (influence - value * (risk - expected) / len(risk)) / expected
    return ratio(value, standard_error(influence))


def _ipa(
    brier: float, brier_influence: np.ndarray, observed: float, observed_influence: np.ndarray
) -> Estimate:
    """Kaplan-Meier's own Brier score is its risk times one minus its risk."""
    null = observed * (1 - observed)
    if null < 1e-9:
        return Estimate(reason="every patient who was followed had the event by the horizon")
    share = brier / null
    influence = (brier_influence - share * (1 - 2 * observed) * observed_influence) / null
    left = ratio(share, standard_error(influence))
    if left.low is None or left.high is None:
        return Estimate(1 - share, reason=left.reason)
    return Estimate(1 - share, 1 - left.high, 1 - left.low)


def _as_risks(risk: ArrayLike, patients: int) -> np.ndarray:
    risk = np.asarray(risk, float)
    if risk.shape != (patients,):
        raise InputError(f"There are {patients:,} patients but {risk.size:,} risks. Give one each.")
    if wrong := np.count_nonzero(~((risk >= 0) & (risk <= 1))):
        raise InputError(
            f"{wrong:,} of {patients:,} risks are blank or outside 0 to 1. Give each patient's "
            "probability of the event by the horizon, and divide percentages by 100."
        )
    return risk
