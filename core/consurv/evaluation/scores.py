"""How good a column of risks is at one horizon: the measures of McLernon et al. (2023)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from consurv.curves import Curves
from consurv.errors import InputError
from consurv.estimate import Estimate, proportion, ratio
from consurv.evaluation.calibration import (
    CalibrationCurve,
    SmoothCalibration,
    calibration_slope,
    smooth_calibration,
)
from consurv.evaluation.measures import HORIZON_MEASURES
from consurv.evaluation.net_benefit import DecisionCurve, decision_curve
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.weighted import AtHorizon
from consurv.observed import observed_risk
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
    observed: Estimate  # the risk by Aalen-Johansen, which with one cause is Kaplan-Meier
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
    competing_events: int = 0  # by the horizon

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
    group: ArrayLike | None = None,
) -> HorizonScores:
    """Score each patient's predicted risk of the event by the horizon, from 0 to 1.

    `event` is 0 for censoring, 1 for the event, and 2 and up for competing events. Give `fold`
    for cross-validated risks, and `group` where patients who share a value are not independent.
    A cohort too small or too briefly followed for a measure gets a reason; `check_horizon` is
    the call that refuses a horizon outright.
    """
    outcome = Outcome.of(time, event)
    if not 0 < horizon < np.inf:
        raise InputError(f"The horizon must be a time above 0, not {horizon:g}.")
    curves = Curves.of_risk(_as_risks(risk, len(outcome)), horizon)
    fold, group = _as_codes("fold", fold, len(outcome)), _as_codes("group", group, len(outcome))
    return score(Predictions(outcome, curves, fold, group), horizon, seed)


def score(predictions: Predictions, horizon: float, seed: int = 0) -> HorizonScores:
    """Held-out, external and other models' risks are all scored here."""
    seen, patients = AtHorizon.of(predictions, horizon), len(predictions)
    status, risk = seen.status, seen.risk
    events, competing, event_free = (
        int(mask.sum()) for mask in (status.event, status.competing, status.event_free)
    )
    observed, observed_influence = seen.mean(status.event)

    few_events = few_controls = unsupported = None
    if events < MIN_PATIENTS:
        few_events = f"too few events by the horizon ({events}; {MIN_PATIENTS} are needed)"
    if event_free < MIN_PATIENTS:
        few_free = f"too few patients followed to the horizon ({event_free})"
        few_controls = few_free if event_free + competing < MIN_PATIENTS else None
        # Few survivors are no obstacle where nearly all had an event, or nobody was lost.
        some_lost = events + competing + event_free < patients or patients == 0
        if some_lost and observed + seen.mean(status.competing)[0] < 0.95:
            unsupported = few_free

    harrell_c = slope = Estimate(reason=few_events)
    if not few_events:
        harrell_c, slope = seen.harrell_c(), calibration_slope(seen)
    if reason := few_events or unsupported:
        uno_c, smooth = Estimate(reason=reason), SmoothCalibration.missing(reason)
    else:
        uno_c, smooth = seen.uno_c(), smooth_calibration(seen, seed)
    reason = few_events or few_controls or unsupported
    auc = Estimate(reason=reason) if reason else seen.auc()
    overall = observed_expected = brier = ipa = Estimate(reason=unsupported)
    if not unsupported:
        curve = observed_risk(predictions.outcome, group=predictions.group)
        overall = curve.estimate_at(min(horizon, curve.times[-1]))
        observed_expected = _observed_expected(seen, observed, observed_influence)
        error, error_influence = seen.mean((status.event - risk) ** 2)
        brier = proportion(error, seen.error(error_influence))
        ipa = Estimate(reason=few_events)
        if not few_events:
            ipa = _ipa(seen, error, error_influence, observed, observed_influence)

    counts, edges = np.histogram(risk, HISTOGRAM_BINS, (0, 1))
    return HorizonScores(
        horizon=float(horizon),
        patients=patients,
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
        decision=None if unsupported else decision_curve(predictions.outcome, risk, horizon),
        risk_edges=tuple(edges.tolist()),
        risk_counts=tuple(counts.tolist()),
        competing_events=competing,
    )


def _observed_expected(seen: AtHorizon, observed: float, influence: np.ndarray) -> Estimate:
    risk, expected = seen.risk, float(seen.risk.mean())
    if expected < 1e-100:
        return Estimate(reason="every predicted risk is 0")
    value = observed / expected
    influence = (influence - value * (risk - expected) / len(risk)) / expected
    return ratio(value, seen.error(influence))


def _ipa(
    seen: AtHorizon,
    brier: float,
    brier_influence: np.ndarray,
    observed: float,
    observed_influence: np.ndarray,
) -> Estimate:
    """Giving everyone the observed risk has a Brier score of that risk times one minus it."""
    null = observed * (1 - observed)
    if null < 1e-9:
        return Estimate(reason="every patient who was followed had the event by the horizon")
    share = brier / null
    influence = (brier_influence - share * (1 - 2 * observed) * observed_influence) / null
    left = ratio(share, seen.error(influence))
    if left.low is None or left.high is None:
        return Estimate(1 - share, reason=left.reason)
    return Estimate(1 - share, 1 - left.high, 1 - left.low)


def _as_codes(name: str, labels: ArrayLike | None, patients: int) -> np.ndarray | None:
    if labels is None:
        return None
    if np.shape(labels) != (patients,) or pd.isna(np.asarray(labels, object)).any():
        raise InputError(f"Give a {name} for each of the {patients:,} patients, or for none.")
    return pd.factorize(np.asarray(labels, object))[0]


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
