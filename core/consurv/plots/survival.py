"""Observed curves that are as light for a million patients as for a thousand."""

import numpy as np
import plotly.graph_objects as go

from consurv.observed import Observed
from consurv.plots import theme
from consurv.present.axes import TimeAxis
from consurv.present.escaping import plot_label

RESOLUTION = 1000  # steps closer than this share of both axes are drawn as one
MOST_MARKS = 250


def survival_figure(axis: TimeAxis, title: str, height: int = 420) -> go.Figure:
    """Empty axes of time against a share of patients. `title`, of the latter, is escaped here."""
    return theme.new_figure(
        height,
        xaxis={"title": {"text": axis.title}, "rangemode": "tozero"},
        yaxis={"title": {"text": plot_label(title)}, "range": [0, 1.02], "tickformat": ".0%"},
    )


def observed_traces(
    curve: Observed,
    axis: TimeAxis,
    name: str = "Observed",
    colour: str = theme.PALETTE[0],
    *,
    dash: str = "solid",
    until: float | None = None,
    band: bool = True,
    marks: bool = True,
    risk: bool = False,
) -> list[go.Scatter]:
    """The 95% band, the step curve and the censoring marks, in the legend group `name`.

    `name` is escaped here. `until`, in the cohort's unit, ends the curve early; `risk` draws the
    rising risk, and not the share who are spared.
    """
    end = curve.times[-1] if until is None else min(until, curve.times[-1])
    rows = _visible_steps(curve, end)
    times = np.append(curve.times[rows], end)
    rows = np.append(rows, rows[-1])
    x = axis.scale(times)
    y, low, high = curve.risk, curve.low[rows], curve.high[rows]
    if not risk:
        y, low, high = 1 - y, 1 - high, 1 - low
    label = plot_label(name)
    silent = {"legendgroup": label, "showlegend": False, "hoverinfo": "skip"}

    traces = []
    if band:
        edge = {"x": x, "mode": "lines", "line": {"width": 0, "shape": "hv"}, **silent}
        traces += [
            go.Scatter(y=high, **edge),
            go.Scatter(y=low, fill="tonexty", fillcolor=theme.translucent(colour), **edge),
        ]
    traces.append(
        go.Scatter(
            x=x,
            y=y[rows],
            name=label,
            legendgroup=label,
            mode="lines",
            line={"color": colour, "width": 2.2, "shape": "hv", "dash": dash},
            customdata=np.column_stack([low, high, curve.at_risk_at(times)]),
            hovertemplate=(
                f"<b>{label}</b><br>%{{y:.1%}} at %{{x:,.4~r}} {axis.label}<br>"
                "95% interval %{customdata[0]:.1%} to %{customdata[1]:.1%}<br>"
                "%{customdata[2]:,} at risk<extra></extra>"
            ),
        )
    )
    if marks:
        at = _visible_marks(curve, end)
        traces.append(
            go.Scatter(
                x=axis.scale(curve.times[at]),
                y=y[at],
                mode="markers",
                marker={"symbol": "line-ns", "size": 6, "line": {"color": colour, "width": 1}},
                **silent,
            )
        )
    return traces


def _visible_steps(curve: Observed, end: float) -> np.ndarray:
    """The rows to draw: of each run of steps within one cell of a fine grid, the last."""
    rows = np.flatnonzero((curve.events > 0) & (curve.times <= end))
    across = np.floor(curve.times[rows] / (end or 1) * RESOLUTION)
    down = np.floor(curve.risk[rows] * RESOLUTION)
    last = (np.diff(across, append=np.inf) != 0) | (np.diff(down, append=np.inf) != 0)
    return np.append(0, rows[last])


def _visible_marks(curve: Observed, end: float) -> np.ndarray:
    rows = np.flatnonzero((curve.censored > 0) & (curve.times <= end))
    if len(rows) <= MOST_MARKS:
        return rows
    across = np.floor(curve.times[rows] / (end or 1) * MOST_MARKS)
    return rows[np.unique(across, return_index=True)[1]]
