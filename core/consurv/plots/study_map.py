"""A study's own map, and what it can be coloured by."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import plotly.graph_objects as go

from consurv.cohort.columns import column_names, column_of
from consurv.embedding.framing import View
from consurv.embedding.regions import Outline
from consurv.errors import InputError
from consurv.evaluation.residuals import deviance_residuals
from consurv.evaluation.splits import split_column, splits_into_ranges
from consurv.methods import MAIN
from consurv.plots import colourings, theme
from consurv.plots.colourings import Colouring, short_label
from consurv.plots.ground import add_cards, add_ground, outline_trace
from consurv.plots.maps import Marks, map_figure
from consurv.present.escaping import plot_label
from consurv.present.maps import MapGuide, map_guide, patient_lines
from consurv.study.records import Study
from consurv.words import duration, listed, quoted

EVENT_TIME = "Event time"
RESIDUAL = "Where the model is wrong (residual)"
SHORT_NAMES = ("time", "status", "risk", "residual")  # of the first choices, in their order
HEIGHT = 590


def embedding(study: Study, colour: str | None = None) -> go.Figure:
    """The map of patients, shaded by observed risk, with its regions named.

    `colour` is a column, or "time" (the default), "status" (at the horizon), "risk" or "residual".
    """
    guide, choices = map_guide(study), colouring_choices(study)
    named = dict(zip(SHORT_NAMES, choices.values(), strict=False))
    chosen = named["time"] if colour is None else (named | choices).get(colour)
    if chosen is None:
        offer = listed([*SHORT_NAMES, *column_names(study.cohort)], "or")
        raise InputError(f"The map cannot be coloured by {quoted(str(colour))}. Use {offer}.")
    return guided_map(study, guide, chosen())


def guided_map(
    study: Study,
    guide: MapGuide,
    colouring: Colouring,
    marks: Sequence[Marks] = (),
    view: View | None = None,
    outline: Outline | None = None,
) -> go.Figure:
    drawn, view = study.maps[MAIN], view or guide.view

    def describe(points: np.ndarray) -> list[str]:
        rows = drawn.rows[points]
        return [
            f"<b>Patient {short_label(name)}</b><br>{plot_label(line)}"
            for name, line in zip(study.cohort.ids[rows], patient_lines(study, rows), strict=True)
        ]

    figure = map_figure(drawn.xy, colouring, marks, view=view, describe=describe, height=HEIGHT)
    # Margins that already fit the legend and the scales spare plotly a second drawing.
    scales = colouring.scale is not None or not guide.shading.is_empty
    top = 64 if colouring.title and not colouring.scale else 40
    figure.layout.margin.update(t=top, b=30 if guide.risk_rises else 4, r=108 if scales else 4)
    halves = colouring.scale is not None and not guide.shading.is_empty
    bar = {"len": 0.48, "y": 0, "yanchor": "bottom"} if halves else {"len": 0.7}
    if halves:
        figure.layout.coloraxis.colorbar.update(len=0.48, y=1, yanchor="top")
    add_ground(figure, {"": guide.shading}, guide.when, bar, 1 if colouring.quiet else 0.45)
    add_cards(figure, guide.regions, view)
    if outline:
        figure.add_trace(outline_trace([outline], {"color": theme.INK, "width": 2}))
    if guide.risk_rises:
        text = "←  lower predicted risk  ·  higher predicted risk  →"
        place = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "yanchor": "top", "yshift": -4}
        figure.add_annotation(text=text, showarrow=False, font={"color": theme.MUTED}, **place)
    return figure


def colouring_choices(study: Study) -> dict[str, Callable[[], Colouring]]:
    """Every colouring of ConSurv's map by its label. None is worked out until it is called."""
    drawn, cohort = study.maps[MAIN], study.cohort
    endpoint = cohort.reading.endpoint
    when = duration(study.horizon, endpoint.unit)
    status, risk = f"Status at {when}", f"Predicted risk at {when}"

    def by_residual() -> Colouring:
        residuals = deviance_residuals(cohort.outcome, study.methods[MAIN].curves)
        return colourings.by_residual(residuals[drawn.rows])

    def by_column(name: str) -> Colouring:
        values = column_of(cohort, name).take(drawn.rows)
        if splits_into_ranges(values):
            return colourings.by_number(values.to_numpy(float), name)
        return colourings.by_group(split_column(values), name)

    choices: dict[str, Callable[[], Colouring]] = {
        EVENT_TIME: lambda: colourings.by_event_time(
            drawn.outcome, endpoint.unit, endpoint.competing_name
        ),
        status: lambda: colourings.by_status(
            drawn.outcome.status_at(study.horizon), when, endpoint
        ),
        risk: lambda: colourings.by_risk(study.held_out_risk()[drawn.rows], risk),
        RESIDUAL: by_residual,
    }
    for name in column_names(cohort):
        choices[f"{name} (column)" if name in choices else name] = partial(by_column, name)
    return choices
