"""One patient's curve, the reasons for their risk, and the patients around them."""

import textwrap
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from consurv.cohort.records import Endpoint
from consurv.explain.reference import reference_of
from consurv.methods import MAIN
from consurv.patient.peers import Peers
from consurv.patient.prognosis import Prognosis, WhatIf, population_of, prognosis_of
from consurv.patient.records import RiskCurve, Value, find_patient, hazard, new_patient
from consurv.patient.times import read_time
from consurv.plots import theme
from consurv.plots.colourings import short_label
from consurv.plots.icons import COLOURS, STACK_OPACITY
from consurv.plots.importance import labelled_rows
from consurv.plots.maps import Marks, map_figure
from consurv.plots.survival import observed_traces, survival_figure
from consurv.present import patient as words
from consurv.present.axes import TimeAxis, time_axis
from consurv.present.escaping import plot_label
from consurv.present.risk import NO_OTHER, value_text
from consurv.study.records import Study
from consurv.words import counted

Scale = Literal["Survival", "Risk", "Hazard"]

PATIENT, CONTRAST = theme.colour(0), theme.colour(1)
COHORT = "Whole cohort, observed"
TITLE_WIDTH = 90
HAZARD_STEPS = 12
MOST_STEPS = 10
# Room for two rows: where plotly must make it, it draws twice, and can leave the legend on a curve.
_LEGEND: dict[str, Any] = {"legend_traceorder": "reversed", "margin_t": 68}


def patient(
    study: Study,
    who: str | int | Mapping[str, Value] | pd.Series,
    at: float | None = None,
    scale: Scale = "Survival",
    method: str = MAIN,
) -> go.Figure:
    """The curve of a patient of the cohort, by identifier, or of a new one, by their values.

    Its title is the answer at the time `at`, by default the horizon, with any flags and warnings.
    """
    if isinstance(who, Mapping | pd.Series):
        person = new_patient(study, dict(who))
    else:
        person = find_patient(study, who)
    population = population_of(study, reference_of(study, method))
    time = study.horizon if at is None else read_time(str(at), study.cohort.reading.endpoint.unit)
    case = prognosis_of(study, population, person, time)
    said = [words.headline(case), *map(str, study.notices)]
    said += [f"Read with care: {case.flags}."] * bool(case.flags)
    lines = [plot_label(line) for text in said for line in textwrap.wrap(text, TITLE_WIDTH)]
    title = {"text": "<br>".join(lines), "font_size": 14, "y": 0.96, "yanchor": "top"}
    top = 70 + 20 * len(lines)
    return curve_figure(case, scale, 350 + top).update_layout(title=title, margin_t=top)


def axis_of(case: Prognosis) -> TimeAxis:
    return time_axis(case.endpoint.unit, case.population.end, case.endpoint.entry is not None)


def scales(endpoint: Endpoint) -> dict[Scale, str]:
    """The ways to draw a patient's curve, with their labels."""
    first = "All outcomes" if endpoint.competing_name else "Survival"
    return {"Survival": first, "Risk": "Risk", "Hazard": "Hazard"}


def curve_figure(case: Prognosis, scale: Scale = "Survival", height: int = 380) -> go.Figure:
    """The patient's curve, with the range of the ensemble's members, against the cohort's."""
    if scale == "Hazard":
        return _hazard_figure(case, height)
    if scale == "Survival" and case.endpoint.competing_name:
        return _stacked_figure(case, height)
    risk, axis, end = scale == "Risk", axis_of(case), _end(case)
    figure, times = _axes(case, risk, height), _times(case)
    if case.curve.members is not None:
        edge = {"x": axis.scale(times), "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
        low, high = (side if risk else 1 - side for side in case.curve.spread(times))
        figure.add_scatter(y=low, showlegend=False, **edge)
        fill = theme.translucent(PATIENT)
        figure.add_scatter(y=high, name="Networks' range", fill="tonexty", fillcolor=fill, **edge)
    cohort = case.population.observed
    plain: dict[str, Any] = {
        "band": False,
        "marks": False,
        "dash": "dot",
        "until": end,
        "risk": risk,
    }
    figure.add_traces(observed_traces(cohort, axis, COHORT, theme.MUTED, **plain))
    return _add_curve(figure, case, case.curve, "This patient", risk=risk)


def what_if_figure(case: Prognosis, other: WhatIf | None, scale: Scale) -> go.Figure:
    risk = scale == "Risk" or bool(case.endpoint.competing_name)
    figure = _axes(case, risk, 360)
    if other:
        _add_curve(figure, case, other.curve, "With the changes", risk=risk, second=True)
    return _add_curve(figure, case, case.curve, "This patient", risk=risk)


def neighbours_figure(case: Prognosis, near: Peers) -> go.Figure:
    curve, risk = near.curve, bool(case.endpoint.competing_name)
    # Below five patients at risk a step says little.
    end = min(_end(case), curve.times[curve.at_risk >= min(5, curve.at_risk[0])][-1])
    name = "Similar patients, observed (95% band)"
    traces = observed_traces(curve, axis_of(case), name, CONTRAST, until=end, risk=risk)
    figure = _axes(case, risk, 380).add_traces(traces)
    return _add_curve(figure, case, case.curve, "This patient", risk=risk)


def place_figure(case: Prognosis, near: Peers) -> go.Figure:
    patient_map = case.study.maps[MAIN]
    theirs = patient_map.xy[np.isin(patient_map.rows, near.rows)]
    marks = [
        Marks("Similar patients", theirs, "diamond", CONTRAST, 7),
        Marks("This patient", np.asarray(near.place), "star", PATIENT, 20),
    ]
    return map_figure(patient_map.xy, marks=marks, height=380)


def waterfall_figure(case: Prognosis, most: int = MOST_STEPS, row: int = 30) -> go.Figure:
    """From the average predicted risk to the patient's, the largest contribution first."""
    shown = case.effects if len(case.effects) <= most else case.effects[: most - 1]
    labels = [
        f"{short_label(name, 28)} = {short_label(value_text(case.patient.value(name)), 18)}"
        for name in shown.index
    ]
    steps = list(shown)
    if rest := len(case.effects) - len(shown):
        labels.append(counted(rest, "other predictor"))
        steps.append(case.effects[len(shown) :].sum())
    levels = case.baseline + np.cumsum([0, *steps])
    margin = max(0.22 * np.ptp(levels), 0.03)
    figure = theme.new_figure(
        80 + row * (len(steps) + 2),
        margin={"t": 10},
        showlegend=False,
        xaxis={
            "title": {"text": plot_label(f"Risk by {words.when(case)}")},
            "tickformat": ".0%",
            "range": [levels.min() - margin, levels.max() + margin],
        },
        yaxis=labelled_rows(["<b>Average prediction</b>", *labels, "<b>This patient</b>"]),
    )
    rows = np.arange(len(levels))
    figure.add_scatter(
        x=np.column_stack([levels, levels, levels]).ravel(),
        y=np.column_stack([rows, rows + 1, rows + np.nan]).ravel(),
        mode="lines",
        line={"color": theme.MUTED, "width": 1},
        hoverinfo="skip",
    )
    figure.add_bar(
        x=steps,
        y=rows[1:],
        base=levels[:-1],
        orientation="h",
        width=0.62,
        marker_color=[CONTRAST if step > 0 else PATIENT for step in steps],
        text=[f"{100 * step:+z.1f}".replace("-", "−").replace("+0.0", "0.0") for step in steps],
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
        hoverinfo="skip",
    )
    return figure.add_scatter(
        x=levels[[0, -1]],
        y=[0, len(levels)],
        mode="markers+text",
        marker={"symbol": "diamond", "size": 11, "color": theme.INK},
        text=[f"<b>{level:.1%}</b>" for level in levels[[0, -1]]],
        textposition="middle right",
        cliponaxis=False,
        hoverinfo="skip",
    )


def _end(case: Prognosis) -> float:
    return max(case.population.end, case.time)


def _times(case: Prognosis) -> np.ndarray:
    return case.curve.times[case.curve.times <= _end(case)]


def _axes(case: Prognosis, risk: bool, height: int) -> go.Figure:
    title = words.wording(case).terms["risk_title" if risk else "free_title"]
    figure = survival_figure(axis_of(case), title, height)
    if case.endpoint.other_events:
        figure.layout.yaxis.title.text += f",<br>{NO_OTHER}"
    return figure.update_layout(showlegend=True, **_LEGEND)


def _stacked_figure(case: Prognosis, height: int) -> go.Figure:
    """At each time, how the patients like this one divide among the three kinds."""
    axis, times, curve, wording = axis_of(case), _times(case), case.curve, words.wording(case)
    figure, top = survival_figure(axis, wording.say("stack_title"), height), np.zeros(len(times))
    parts = {"event": curve.risk, "competing": curve.competing_risk, "free": curve.event_free}
    for kind, share in parts.items():
        name, top = short_label(wording.say(kind, count="").strip(), 48), top + share(times)
        figure.add_scatter(
            x=axis.scale(times),
            y=top,
            name=name,
            mode="lines",
            line={"color": COLOURS[kind], "width": 0 if kind == "free" else 2},
            fill="tonexty",
            fillcolor=theme.translucent(COLOURS[kind], STACK_OPACITY[kind]),
            customdata=share(times),
            hovertemplate=f"%{{customdata:.1%}} {name}<extra></extra>",
        )
    line = {"color": theme.INK, "width": 1, "dash": "dot"}
    mark = {"mode": "lines", "line": line, "showlegend": False, "hoverinfo": "skip"}
    figure.add_scatter(x=[axis.scale(case.time)] * 2, y=[0, 1], **mark)
    return figure.update_layout(hovermode="x", **_LEGEND)


def _add_curve(
    figure: go.Figure,
    case: Prognosis,
    curve: RiskCurve,
    name: str,
    *,
    risk: bool = False,
    second: bool = False,
) -> go.Figure:
    """A predicted curve, with a mark at the time that the page speaks of."""
    axis, times, colour = axis_of(case), _times(case), CONTRAST if second else PATIENT
    shares = curve.risk([*times, case.time])
    shares = shares if risk else 1 - shares
    figure.add_scatter(
        x=axis.scale(times),
        y=shares[:-1],
        name=name,
        mode="lines",
        line={"color": colour, "width": 3, "dash": "dash" if second else "solid"},
        hovertemplate=f"<b>{name}</b><br>%{{y:.1%}} at %{{x:,.3~r}} {axis.label}<extra></extra>",
    )
    return figure.add_scatter(
        x=[axis.scale(case.time)],
        y=shares[-1:],
        mode="markers",
        marker={"color": colour, "size": 10, "symbol": "square" if second else "circle"},
        showlegend=False,
        hoverinfo="skip",
    )


def _hazard_figure(case: Prognosis, height: int) -> go.Figure:
    axis, times = axis_of(case), np.linspace(0, _end(case), HAZARD_STEPS + 1)
    per = axis.label.removesuffix("s")
    figure = theme.new_figure(
        height,
        xaxis={"title": {"text": axis.title}},
        yaxis={"title": {"text": f"Events per 100 at risk, per {per}"}, "rangemode": "tozero"},
    )
    own, cohort = case.curve, case.population.observed
    for name, risk, event_free, line in (
        ("This patient", own.risk, own.event_free, {"color": PATIENT, "width": 3}),
        (COHORT, cohort.at, cohort.event_free_at, {"color": theme.MUTED, "dash": "dot"}),
    ):
        # Events at time 0 belong to the first step.
        shares = np.r_[0, risk(times[1:])], np.r_[1, event_free(times[1:])]
        rates = 100 * hazard(axis.scale(times), *shares)
        figure.add_scatter(
            x=axis.scale(times),
            y=np.append(rates, rates[-1]),
            name=name,
            mode="lines",
            line={**line, "shape": "hv"},
            hovertemplate=f"%{{y:.3~r}} from %{{x:,.3~r}} {axis.label}<extra></extra>",
        )
    return figure
