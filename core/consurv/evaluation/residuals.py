"""How far each patient's outcome was from their predicted curve."""

import numpy as np

from consurv.curves import Curves
from consurv.outcome import Outcome

SMALLEST = 1e-4  # an event at time 0, or a curve at 0, would otherwise be infinitely surprising


def deviance_residuals(outcome: Outcome, curves: Curves) -> np.ndarray:
    """As R's `residuals(type = "deviance")`: above 0, the event came sooner than expected."""
    expected = -np.log(np.clip(curves.event_free_at_own(outcome.time), SMALLEST, 1 - SMALLEST))
    martingale = outcome.event - expected
    deviance = -2 * (martingale + outcome.event * np.log(expected))
    return np.sign(martingale) * np.sqrt(np.maximum(deviance, 0))
