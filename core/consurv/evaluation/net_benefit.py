"""Decision curves for a censored outcome (Vickers et al., 2008)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from consurv.outcome import Outcome

THRESHOLDS = tuple(percent / 100 for percent in range(1, 100))
EVENT, COMPETING, EVENT_FREE = 1, 2, -1  # at the horizon; 0 is censored earlier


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
    """Treat those whose risk is above the threshold; their observed risk gives the benefit."""
    thresholds, patients = sorted(thresholds), len(outcome)
    order = np.lexsort((outcome.censored, outcome.time))
    status = outcome.take(order).status_at(horizon)
    state = status.event * EVENT + status.competing * COMPETING + status.event_free * EVENT_FREE
    risk, overall = risk[order], _observed_risk(state)
    model: list[float | None] = []
    for threshold in thresholds:
        treated = risk > threshold
        risk, state = risk[treated], state[treated]
        model.append(_net_benefit(_observed_risk(state), len(risk) / patients, threshold))
    treat_all = tuple(_net_benefit(overall, 1.0, threshold) for threshold in thresholds)
    return DecisionCurve(tuple(thresholds), tuple(model), treat_all)


def _net_benefit(observed: float | None, treated: float, threshold: float) -> float | None:
    if treated == 0:
        return 0.0
    if observed is None:
        return None
    return treated * (observed - (1 - observed) * threshold / (1 - threshold))


def _observed_risk(state: np.ndarray) -> float | None:
    """Aalen-Johansen for patients who are already in order, which saves a sort a threshold."""
    ended = np.flatnonzero(state > 0)
    left = np.r_[1.0, np.cumprod(1 - 1 / (len(state) - ended))]
    if left[-1] > 0 and EVENT_FREE not in state:
        return None
    return float(np.sum(-np.diff(left), where=state[ended] == EVENT))
