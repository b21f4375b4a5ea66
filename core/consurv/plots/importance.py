"""Held-out importance, and one predictor's effect curve."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from consurv.explain.importance import EffectCurve, Importance
from consurv.plots import theme
from consurv.plots.colourings import short_label
from consurv.present.axes import TimeAxis
from consurv.present.escaping import plot_label


def labelled_rows(labels: Sequence[str]) -> dict:
    """An axis with a row for each escaped label, from the top. Equal labels stay apart."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": list(labels),
        "range": [len(labels) - 0.4, -0.6],
        "showgrid": False,
        "ticks": "",
        "ticklabelstandoff": 6,
        "fixedrange": True,
    }


def importance_figure(results: Sequence[Importance]) -> go.Figure:
    figure = theme.new_figure(
        max(110 + 28 * len(results), 260),
        margin={"t": 20},
        xaxis={"title": {"text": "Fall in concordance (C)"}, "zeroline": True},
        yaxis=labelled_rows([short_label(result.name) for result in results]),
    )
    falls = [result.fall for result in results]
    return figure.add_bar(
        x=[fall.value for fall in falls],
        orientation="h",
        marker_color=theme.translucent(theme.colour(0), 0.6),
        error_x={
            "array": [0 if f.high is None else f.high - (f.value or 0) for f in falls],
            "color": theme.INK,
            "thickness": 1.2,
        },
        hovertext=[f"{plot_label(result.name)}: {result.fall.text()}" for result in results],
        hoverinfo="text",
    )


def effect_figure(curve: EffectCurve, title: str, height: int = 360) -> go.Figure:
    """`title`, of the risk axis, is escaped here."""
    risk_axis = {"title": {"text": plot_label(title)}, "tickformat": ".0%", "rangemode": "tozero"}
    line = {"color": theme.colour(0), "width": 2.5}
    if curve.is_category:
        levels = labelled_rows([short_label(level) for level in curve.values])
        figure = theme.new_figure(
            max(height, 110 + 24 * len(curve.values)), xaxis=risk_axis, yaxis=levels
        )
        figure.add_scatter(
            x=curve.risk,
            name="Average, with the middle half of patients",
            mode="markers",
            marker={"size": 11, "color": line["color"]},
            error_x={"array": curve.high - curve.risk, "arrayminus": curve.risk - curve.low},
            hovertemplate="%{x:.1%}<extra></extra>",
        )
        return figure.update_layout(showlegend=True)
    figure = theme.new_figure(
        height, xaxis={"title": {"text": short_label(curve.name, 50)}}, yaxis=risk_axis
    )
    edge = {"x": curve.values, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
    figure.add_scatter(y=curve.high, showlegend=False, **edge)
    fill = theme.translucent(theme.colour(0))
    figure.add_scatter(
        y=curve.low, name="Middle half of patients", fill="tonexty", fillcolor=fill, **edge
    )
    return figure.add_scatter(
        x=curve.values,
        y=curve.risk,
        name="Average",
        mode="lines+markers",
        line=line,
        hovertemplate="%{y:.1%} at %{x:,.4~r}<extra></extra>",
    )


def over_time_figure(curve: EffectCurve, axis: TimeAxis, cox: float | None = None) -> go.Figure:
    """ConSurv's hazard ratio in each period. `cox` is Cox's one ratio for the same two values."""
    ratios = curve.ratio_over_time
    reach = np.log10([min(*ratios, cox or 1, 0.9) / 1.15, max(*ratios, cox or 1, 1.1) * 1.15])
    figure = theme.new_figure(
        360,
        xaxis={"title": {"text": axis.title}, "rangemode": "tozero"},
        yaxis={"title": {"text": "Hazard ratio"}, "type": "log", "range": reach.tolist()},
        showlegend=True,
    )
    edges = axis.scale(curve.periods)
    hover = {"mode": "lines", "hovertemplate": "%{y:.2f}"}
    line = {"color": theme.colour(0), "width": 2.5, "shape": "hv"}
    figure.add_scatter(x=edges, y=[*ratios, ratios[-1]], name="ConSurv", line=line, **hover)
    if cox:
        line = {"color": theme.colour(1), "dash": "dash"}
        figure.add_scatter(x=edges[[0, -1]], y=[cox] * 2, name="Cox, adjusted", line=line, **hover)
    none = {"color": theme.MUTED, "width": 1, "dash": "dot"}
    return figure.add_scatter(x=edges[[0, -1]], y=[1, 1], name="No effect", line=none, **hover)
