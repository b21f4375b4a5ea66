"""The observed risk of an event when other events can come first (Aalen-Johansen)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from consurv.evaluation.estimate import Estimate, with_interval
from consurv.evaluation.kaplan_meier import as_outcome, kaplan_meier, log_log_band


@dataclass(frozen=True, eq=False)
class CumulativeIncidence:
    """A step curve. Row 0 is the start, then a row an observed time."""

    times: np.ndarray
    risk: np.ndarray
    error: np.ndarray
    low: np.ndarray  # pointwise 95% band, log-log
    high: np.ndarray
    event_free: np.ndarray  # the share with no event of any kind

    def at(self, times: ArrayLike) -> np.ndarray:
        """The risk by these times. The last value is carried forward."""
        return self.risk[np.searchsorted(self.times, np.asarray(times, float), side="right") - 1]

    def estimate_at(self, time: float) -> Estimate:
        if time > self.times[-1] and self.event_free[-1] > 0:
            return Estimate(reason="nobody was followed for this long")
        row = np.searchsorted(self.times, time, side="right") - 1
        return with_interval(self.risk[row], self.low[row], self.high[row])


def aalen_johansen(
    time: ArrayLike, event: ArrayLike, other_event: ArrayLike
) -> CumulativeIncidence:
    """`other_event` marks the patients whose follow-up ended in a competing event."""
    time, event = as_outcome(time, event)
    either = kaplan_meier(time, event | np.asarray(other_event, bool))
    at_risk = np.maximum(either.at_risk, 1)
    hazard = kaplan_meier(time, event).events / at_risk
    before = np.r_[1.0, either.survival[:-1]]
    risk = np.minimum(np.cumsum(before * hazard), 1)

    # The delta method, with its sums over (risk now - risk then) multiplied out.
    greenwood, cross = np.diff(either.variance, prepend=0), before * hazard / at_risk
    variance = (
        risk**2 * either.variance
        - 2 * risk * np.cumsum(risk * greenwood + cross)
        + np.cumsum(risk**2 * greenwood + 2 * risk * cross + before * cross * (1 - hazard))
    )
    error = np.sqrt(np.maximum(variance, 0))
    low, high = log_log_band(risk, error)
    return CumulativeIncidence(either.times, risk, error, low, high, either.survival)
