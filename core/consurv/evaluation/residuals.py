"""How far each patient's outcome was from their predicted curve."""

import numpy as np

from consurv.curves import Curves
from consurv.outcome import Outcome

SMALLEST = 1e-4  # an event at time 0, or a curve at 0, would otherwise be infinitely surprising


def deviance_residuals(outcome: Outcome, curves: Curves) -> np.ndarray:
    """As R's `residuals(type = "deviance")`: above 0, the event came sooner than expected."""
    spared = _without_competition(curves).event_free_at_own(outcome.time)
    expected = -np.log(np.clip(spared, SMALLEST, 1 - SMALLEST))
    martingale = outcome.event - expected
    deviance = -2 * (martingale + outcome.event * np.log(expected))
    return np.sign(martingale) * np.sqrt(np.maximum(deviance, 0))


def _without_competition(curves: Curves) -> Curves:
    """Curves with the same rate of the event and no other cause."""
    if curves.causes == 1:
        return curves
    risk, any_risk = curves.incidence[:, 0], curves.incidence.sum(axis=1)
    hazard = np.diff(-np.log(np.maximum(1 - any_risk, SMALLEST)), prepend=np.float32(0))
    steps, any_steps = (np.diff(one, prepend=np.float32(0)) for one in (risk, any_risk))
    own = np.cumsum(hazard * steps / np.maximum(any_steps, 1e-12), axis=1)
    return Curves.of_survival(curves.times, np.exp(-own))
