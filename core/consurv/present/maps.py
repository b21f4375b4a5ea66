"""A study's map in words."""

import numpy as np

from consurv.present.axes import time_axis
from consurv.study.records import Study
from consurv.words import duration, number


def patient_lines(study: Study, rows: np.ndarray) -> list[str]:
    """For each of these patients, such as "Event at 3.2 years; 41% risk at 5 years"."""
    cohort = study.cohort
    unit = cohort.reading.endpoint.unit
    axis, when = time_axis(unit, float(cohort.outcome.time.max())), duration(study.horizon, unit)
    times, risks = (
        axis.scale(cohort.outcome.time[rows]).tolist(),
        study.held_out_risk()[rows].tolist(),
    )
    return [
        f"{'Event' if event else 'Censored'} at {number(time)} {axis.unit or 'time units'}; "
        f"{_percent(risk)} risk at {when}"
        for event, time, risk in zip(cohort.outcome.event[rows], times, risks, strict=True)
    ]


def _percent(risk: float) -> str:
    """No prediction is a certainty."""
    return "under 1%" if risk < 0.005 else "over 99%" if risk >= 0.995 else f"{risk:.0%}"
