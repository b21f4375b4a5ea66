"""Who a model was made from and how well it did, in figures that describe no one patient."""

from dataclasses import dataclass, replace

import numpy as np

from consurv.estimate import Estimate
from consurv.evaluation.comparison import MethodScores
from consurv.evaluation.horizon import latest_horizon
from consurv.evaluation.scores import HorizonScores
from consurv.notices import Notice
from consurv.outcome import Outcome


@dataclass(frozen=True)
class Origin:
    created: str  # the day, ISO 8601
    patients: int
    events: int
    competing_events: int
    c_index: Estimate  # held out, as it leads the study's results
    ibs: Estimate
    scores: HorizonScores  # held out, at the horizon, without their curves and histogram
    latest_horizon: float  # about the last time with enough patients at risk
    typical_times: tuple[float, float | None]  # see `typical_times`
    notices: tuple[Notice, ...] = ()  # what training found
    rounded: bool = True  # False for format 1, whose knots and ranges are patients' own values


def origin_of(
    outcome: Outcome, created: str, leading: MethodScores, scores: HorizonScores
) -> Origin:
    latest = latest_horizon(outcome)
    step = 10.0 ** np.floor(np.log10(latest) - 1)
    return Origin(
        created=created[:10],
        patients=len(outcome),
        events=outcome.events,
        competing_events=int(outcome.competing.sum()),
        c_index=leading.c_index,
        ibs=leading.ibs,
        scores=replace(scores, calibration=None, decision=None, risk_edges=(), risk_counts=()),
        latest_horizon=max(float(f"{latest // step * step:.2g}"), scores.horizon),
        typical_times=typical_times(outcome),
    )


def typical_times(outcome: Outcome) -> tuple[float, float | None]:
    """The 90th percentile of follow-up and the median time of the events after 0, to two digits."""
    events = outcome.time[outcome.event & (outcome.time > 0)]
    follow_up = float(f"{np.quantile(outcome.time, 0.9):.2g}")
    return follow_up, float(f"{np.median(events):.2g}") if len(events) else None
