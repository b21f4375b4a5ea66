"""A study's own map: what it can be coloured by."""

from collections.abc import Callable
from functools import partial

import plotly.graph_objects as go

from consurv.cohort.columns import column_names, column_of
from consurv.errors import InputError
from consurv.evaluation.residuals import deviance_residuals
from consurv.evaluation.splits import split_column, splits_into_ranges
from consurv.methods import MAIN
from consurv.plots import colourings
from consurv.plots.colourings import Colouring
from consurv.plots.maps import map_figure
from consurv.study.records import Study
from consurv.words import duration, listed, quoted

EVENT_TIME = "Event time"
RESIDUAL = "Where the model is wrong (residual)"


def colouring_choices(study: Study) -> dict[str, Callable[[], Colouring]]:
    """Every colouring of ConSurv's map by its label. None is worked out until it is called."""
    drawn, cohort = study.maps[MAIN], study.cohort
    unit = cohort.reading.endpoint.unit
    when = duration(study.horizon, unit)
    risk = f"Predicted risk at {when}"

    def by_status() -> Colouring:
        return colourings.by_status(drawn.outcome.status_at(study.horizon), when)

    def by_residual() -> Colouring:
        residuals = deviance_residuals(cohort.outcome, study.methods[MAIN].curves)
        return colourings.by_residual(residuals[drawn.rows])

    def by_column(name: str) -> Colouring:
        values = column_of(cohort, name).take(drawn.rows)
        if splits_into_ranges(values):
            return colourings.by_number(values.to_numpy(float), name)
        return colourings.by_group(split_column(values), name)

    choices: dict[str, Callable[[], Colouring]] = {
        EVENT_TIME: lambda: colourings.by_event_time(drawn.outcome, unit),
        f"Status at {when}": by_status,
        risk: lambda: colourings.by_risk(study.held_out_risk()[drawn.rows], risk),
        RESIDUAL: by_residual,
    }
    for name in column_names(cohort):
        choices[f"{name} (column)" if name in choices else name] = partial(by_column, name)
    return choices


def embedding(study: Study, colour: str = EVENT_TIME) -> go.Figure:
    """The map of patients, coloured by a column or by one of the page's other choices."""
    choices, drawn = colouring_choices(study), study.maps[MAIN]
    if colour not in choices:
        raise InputError(f"Nothing is called {quoted(colour)}. Colour by {listed(choices, 'or')}.")
    return map_figure(drawn.xy, choices[colour](), ids=study.cohort.ids[drawn.rows], hover=True)
