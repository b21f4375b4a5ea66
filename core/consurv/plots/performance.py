"""The methods side by side, in the paper's measures."""

import plotly.graph_objects as go

from consurv.evaluation.comparison import Comparison, MethodScores
from consurv.evaluation.d_calibration import BINS
from consurv.methods import MAIN, METHODS
from consurv.plots import theme
from consurv.plots.calibration import REFERENCE, error_bars, model_line
from consurv.present.axes import TimeAxis

_PLACE = {name: index for index, name in enumerate(METHODS)}  # a method keeps its look everywhere


def trade_off_figure(comparison: Comparison) -> go.Figure:
    """Discrimination against calibration, with 95% intervals: the best corner is top left."""
    figure = theme.new_figure(
        440,
        xaxis={"title": {"text": "Miscalibration (DDC): lower is better"}, "rangemode": "tozero"},
        yaxis={"title": {"text": "C-index, whole follow-up: higher is better"}},
    )
    figure.update_xaxes(exponentformat="none")
    outline = {"color": "white", "width": 1}
    for method in comparison.methods:
        place, colour = _PLACE[method.name], theme.colour(_PLACE[method.name])
        faint = theme.translucent(colour, 0.45)
        figure.add_scatter(
            x=[method.ddc.value],
            y=[method.c_index.value],
            error_x=error_bars([method.ddc], faint),
            error_y=error_bars([method.c_index], faint),
            mode="markers",
            marker={"color": colour, "symbol": theme.symbol(place), "size": 12, "line": outline},
            name=method.name,
            zorder=int(method.name == MAIN),
            hovertemplate=f"C-index {method.c_index.text()}<br>DDC {method.ddc.text(4)}",
        )
    return figure


def brier_figure(comparison: Comparison, axis: TimeAxis) -> go.Figure:
    """Prediction error up to the horizon, beside that of giving everyone the cohort's curve."""
    figure = theme.new_figure(
        440,
        xaxis={"title": {"text": axis.title}, "rangemode": "tozero"},
        yaxis={"title": {"text": "Prediction error (Brier score)"}, "rangemode": "tozero"},
    )
    shared = {
        "x": [axis.scale(time) for time in comparison.brier_times],
        "mode": "lines",
        "hovertemplate": f"%{{y:.4f}} at %{{x:,.3~r}} {axis.label}",
    }
    for method in comparison.methods:
        if method.brier:
            line = model_line(_PLACE[method.name])
            figure.add_scatter(
                y=method.brier,
                name=method.name,
                line=line,
                zorder=int(method.name == MAIN),
                **shared,
            )
    return figure.add_scatter(
        y=comparison.kaplan_meier_brier, name="No predictors", line=REFERENCE, **shared
    )


def d_calibration_figure(method: MethodScores) -> go.Figure:
    """Where on their own predicted curves the patients' events fall. Flat is calibrated."""
    figure = theme.new_figure(
        340,
        xaxis={
            "title": {
                "text": "Predicted chance of being event-free at the patient's own event time"
            },
            "tickformat": ".0%",
            "dtick": 1 / BINS,
            "range": [0, 1],
        },
        yaxis={"title": {"text": "Share of patients"}, "tickformat": ".0%"},
        bargap=0.08,
    )
    figure.add_bar(
        x=[(index + 0.5) / BINS for index in range(BINS)],
        y=method.histogram,
        name=method.name,
        marker_color=theme.translucent(theme.colour(_PLACE[method.name]), 0.7),
        hovertemplate="%{y:.1%} of patients",
    )
    even = {"color": theme.INK, "width": 1.5, "dash": "dash"}
    return figure.add_scatter(
        x=[0, 1], y=[1 / BINS] * 2, mode="lines", line=even, name="Calibrated", hoverinfo="skip"
    )
