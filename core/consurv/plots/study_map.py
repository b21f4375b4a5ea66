"""A study's own map: what it can be coloured by, and what its points say on hover."""

from collections.abc import Callable
from functools import partial

import numpy as np

from consurv.cohort.columns import column_names, column_of
from consurv.evaluation.censoring import status_at
from consurv.evaluation.residuals import deviance_residuals
from consurv.evaluation.splits import split_column, splits_into_ranges
from consurv.methods import MAIN
from consurv.plots import colourings, theme
from consurv.plots.colourings import Colouring
from consurv.study.records import Study
from consurv.words import duration, number

EVENT_TIME = "Event time"
RESIDUAL = "Where the model is wrong (residual)"


def colouring_choices(study: Study) -> dict[str, Callable[[], Colouring]]:
    """Every colouring of ConSurv's map by its label. None is worked out until it is called."""
    drawn, cohort = study.maps[MAIN], study.cohort
    unit = cohort.reading.endpoint.unit
    when = duration(study.horizon, unit)
    risk = f"Predicted risk at {when}"

    def by_status() -> Colouring:
        return colourings.by_status(*status_at(drawn.time, drawn.event, study.horizon), when)

    def by_residual() -> Colouring:
        residuals = deviance_residuals(cohort.time, cohort.event, study.methods[MAIN].curves)
        return colourings.by_residual(residuals[drawn.rows])

    def by_column(name: str) -> Colouring:
        values = column_of(cohort, name).take(drawn.rows)
        if splits_into_ranges(values):
            return colourings.by_number(values.to_numpy(float), name)
        return colourings.by_group(split_column(values), name)

    choices: dict[str, Callable[[], Colouring]] = {
        EVENT_TIME: lambda: colourings.by_event_time(drawn.time, drawn.event, unit),
        f"Status at {when}": by_status,
        risk: lambda: colourings.by_risk(study.held_out_risk()[drawn.rows], risk),
        RESIDUAL: by_residual,
    }
    for name in column_names(cohort):
        choices[f"{name} (column)" if name in choices else name] = partial(by_column, name)
    return choices


def patient_lines(study: Study, rows: np.ndarray) -> list[str]:
    """For each of these patients, such as "Event at 3.2 years; 41% risk at 5 years"."""
    cohort = study.cohort
    unit = cohort.reading.endpoint.unit
    axis, when = theme.time_axis(unit, float(cohort.time.max())), duration(study.horizon, unit)
    times, risks = axis.scale(cohort.time[rows]).tolist(), study.held_out_risk()[rows].tolist()
    return [
        f"{'Event' if event else 'Censored'} at {number(time)} {axis.unit or 'time units'}; "
        f"{_percent(risk)} risk at {when}"
        for event, time, risk in zip(cohort.event[rows], times, risks, strict=True)
    ]


def _percent(risk: float) -> str:
    """No prediction is a certainty."""
    return "under 1%" if risk < 0.005 else "over 99%" if risk >= 0.995 else f"{risk:.0%}"
