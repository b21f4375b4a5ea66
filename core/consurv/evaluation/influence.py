"""How far each patient moves an observed risk: the infinitesimal jackknife of Aalen-Johansen.

Summed within groups of related patients, these give standard errors that allow for the groups.
"""

import numpy as np

from consurv.observed import Observed, observed_risk
from consurv.outcome import Outcome


def risk_influence(outcome: Outcome, times: np.ndarray, block: np.ndarray) -> np.ndarray:
    """On the risk at each of the rising `times`, summed by `block` (from 0): (blocks, times)."""
    curve = observed_risk(outcome)
    rows, shape = curve.row_at(times), (int(block.max()) + 1, len(times) + 1)
    cell = np.ravel_multi_index((block, np.searchsorted(times, outcome.time)), shape)

    def so_far(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(cell, values, np.prod(shape)).reshape(shape).cumsum(axis=1)

    left = so_far(None)

    def until_each_time(on_event: np.ndarray, on_any: np.ndarray) -> np.ndarray:
        own, expected = _surprise(curve, outcome, on_event, on_any)
        return so_far(own)[:, :-1] - (left[:, -1:] - left[:, :-1]) * expected[rows]

    step, spared = _levers(curve)
    fading = until_each_time(0 * step, spared)
    return until_each_time(step, curve.risk * spared) - curve.risk[rows] * fading


def time_lost(outcome: Outcome, horizon: float) -> tuple[float, np.ndarray]:
    """The area under the observed risk up to `horizon`, and each patient's influence on it."""
    curve = observed_risk(outcome)
    remaining = np.maximum(horizon - curve.times, 0)
    area_after = np.cumsum((curve.risk * -np.diff(remaining, append=0))[::-1])[::-1]
    step, spared = _levers(curve)
    on_any = (remaining * curve.risk - area_after) * spared
    return float(area_after[0]), _surprise(curve, outcome, remaining * step, on_any)[0]


def _levers(curve: Observed) -> tuple[np.ndarray, np.ndarray]:
    """At each time: what one event adds to the risk, and its share of those left event-free."""
    before = np.r_[1.0, curve.event_free[:-1]]
    return before / curve.at_risk, 1 / np.maximum(curve.at_risk - curve.events - curve.competing, 1)


def _surprise(
    curve: Observed, outcome: Outcome, on_event: np.ndarray, on_any: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each patient's weighted events less those expected of them, and the running expectation."""
    weighted = on_event * curve.events + on_any * (curve.events + curve.competing)
    expected, row = np.cumsum(weighted / curve.at_risk), curve.row_at(outcome.time)
    return on_event[row] * outcome.event + on_any[row] * ~outcome.censored - expected[row], expected
