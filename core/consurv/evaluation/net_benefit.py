"""Decision curves for a censored outcome (Vickers et al., 2008)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from consurv.outcome import Outcome

THRESHOLDS = tuple(percent / 100 for percent in range(1, 100))


@dataclass(frozen=True)
class DecisionCurve:
    """Net benefit, in true positives per patient. Treating nobody has 0 at every threshold.

    A value is None where none of the patients who would be treated was followed to the horizon.
    """

    thresholds: tuple[float, ...]
    model: tuple[float | None, ...]
    treat_all: tuple[float | None, ...]


def decision_curve(
    outcome: Outcome, risk: np.ndarray, horizon: float, thresholds: Sequence[float] = THRESHOLDS
) -> DecisionCurve:
    """Treat those whose risk is above the threshold; their Kaplan-Meier risk gives the benefit."""
    thresholds, patients = sorted(thresholds), len(outcome)
    order = np.lexsort((outcome.censored, outcome.time))
    status = outcome.take(order).status_at(horizon)
    risk, had_event, event_free = risk[order], status.event, status.event_free
    overall = _observed_risk(had_event, event_free)
    model: list[float | None] = []
    for threshold in thresholds:
        treated = risk > threshold
        risk, had_event, event_free = risk[treated], had_event[treated], event_free[treated]
        observed = _observed_risk(had_event, event_free)
        model.append(_net_benefit(observed, len(risk) / patients, threshold))
    treat_all = tuple(_net_benefit(overall, 1.0, threshold) for threshold in thresholds)
    return DecisionCurve(tuple(thresholds), tuple(model), treat_all)


def _net_benefit(observed: float | None, treated: float, threshold: float) -> float | None:
    if treated == 0:
        return 0.0
    if observed is None:
        return None
    return treated * (observed - (1 - observed) * threshold / (1 - threshold))


def _observed_risk(had_event: np.ndarray, event_free: np.ndarray) -> float | None:
    """Kaplan-Meier for patients who are already in order, which saves a sort a threshold."""
    survival = float(np.prod(1 - 1 / (len(had_event) - np.flatnonzero(had_event))))
    return 1 - survival if survival == 0 or event_free.any() else None
