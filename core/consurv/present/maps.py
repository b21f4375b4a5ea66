"""A study's map in words."""

import numpy as np
import pandas as pd

from consurv.present.axes import time_axis
from consurv.present.export import patient_table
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


def patients_table(study: Study, rows: np.ndarray) -> pd.DataFrame:
    """A row a patient: the columns of `consurv export`, then the cohort's own."""
    results, cohort = patient_table(study).take(rows), study.cohort
    own = pd.concat([cohort.predictors.take(rows), cohort.descriptors.take(rows)], axis=1)
    return results.join(own, rsuffix=" (in the file)")


def _percent(risk: float) -> str:
    """No prediction is a certainty."""
    return "under 1%" if risk < 0.005 else "over 99%" if risk >= 0.995 else f"{risk:.0%}"
