"""Each group's observed curve against its mean predicted curves, with an at-risk table.

They fall, as survival. With competing events they rise, as risk: one minus that is no survival.
"""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from consurv.evaluation.subgroups import Subgroup
from consurv.methods import MAIN
from consurv.plots import theme
from consurv.plots.colourings import group_glyph, group_symbol, short_label
from consurv.present.axes import TimeAxis
from consurv.present.escaping import plot_label
from consurv.present.subgroups import (
    DrawnGroups,
    drawn_groups,
    estimator_name,
    risk_label,
    study_split,
)
from consurv.study.records import Study
from consurv.words import counted

PLOT_HEIGHT = 380
PANEL_HEIGHT = 290
ROW_HEIGHT = 22


def subgroups(study: Study, by: str | None = None, cuts: Sequence[float] = ()) -> go.Figure:
    """Observed against predicted curves by a column, or else by predicted risk (cuts in %)."""
    split = study_split(study, by, cuts)
    drawn = drawn_groups(study.cohort, split, {MAIN: study.methods[MAIN].curves}, study.horizon)
    return subgroup_figure(drawn, by or risk_label(study.cohort, study.horizon))


def subgroup_figure(drawn: DrawnGroups, title: str = "", *, bands: bool = True) -> go.Figure:
    """All groups on one pair of axes: a colour and a shape for each, a dash for each method."""
    groups, ticks = drawn.subgroups.groups, drawn.subgroups.at_risk_times
    table = ROW_HEIGHT * len(groups)
    # Room for the legend is kept at the top, since a long one would squeeze the table's rows.
    above = 70 + 16 * len(groups) * (sum(len(group.label) for group in groups) > 60)
    inside, longest = PLOT_HEIGHT + 85 + table, max(len(group.label[:18]) for group in groups)
    figure = theme.new_figure(
        inside + above + 10,
        xaxis=_time_axis(drawn) | {"title": {"text": drawn.axis.title}},
        yaxis=_share_axis(drawn) | {"domain": [1 - PLOT_HEIGHT / inside, 1]},
        yaxis2={
            "domain": [0, table / inside],
            "range": [len(groups) - 0.5, -0.5],
            "tickvals": list(range(len(groups))),
            "ticktext": [
                f"{short_label(g.label, 18)} {group_glyph(i)} " for i, g in enumerate(groups)
            ],
            "ticks": "",
            "showgrid": False,
            "showline": False,
            "fixedrange": True,
        },
        legend={
            "title": {"text": short_label(title, 48), "side": "top"},
            "y": 1.0,
            "tracegroupgap": 0,
        },
        legend2=_line_legend(drawn, inside),
        margin={"t": above, "b": 20, "l": max(35 + 7 * longest, 80)},
    )
    traces = []
    for index, group in enumerate(groups):
        colour, symbol = theme.colour(index), group_symbol(index)
        shared = {"legendgroup": str(index), "showlegend": False}
        traces += _observed(group, drawn, colour, bands, shared)
        for order, method in enumerate(drawn.methods):
            traces.append(_predicted(group, method, drawn, colour, order, shared))
        traces.append(_shapes(group, drawn, index / len(groups), colour, symbol, shared))
        traces.append(
            go.Scatter(
                x=[None],
                y=[None],
                name=short_label(group.label, 42) + (" (tiny)" if group.tiny else ""),
                legendgroup=str(index),
                line={"color": colour},
                marker={"symbol": symbol, "size": 8},
                mode="lines+markers",
            )
        )
        traces.append(_at_risk(group, ticks, index, {"yaxis": "y2"}))
    keys = _line_keys(drawn, [theme.INK] * len(drawn.methods))
    figure.add_traces(traces + [key.update(legend="legend2") for key in keys])
    _mark_horizon(figure, drawn)
    return figure.add_annotation(
        text="<b>Number at risk</b>",
        **theme.above_left("paper", "paper", table / inside),
    )


def panel_figure(drawn: DrawnGroups, columns: int = 2) -> go.Figure:
    """A panel a group, with a colour and a dash for each method: for comparing methods."""
    groups, ticks = drawn.subgroups.groups, drawn.subgroups.at_risk_times
    columns = min(columns, len(groups))
    rows = math.ceil(len(groups) / columns)
    names = [textwrap.wrap(group.label, 24, max_lines=2, placeholder="…") for group in groups]
    above = 30 + 19 * max(map(len, names))
    inside = rows * (PANEL_HEIGHT + above + 60)
    figure = theme.new_figure(inside + 60, margin={"t": 50, "b": 10}, legend={"y": 1.0})
    colours = [theme.colour(order) for order in range(len(drawn.methods))]
    traces = _line_keys(drawn, colours)
    for index, group in enumerate(groups):
        row, column = divmod(index, columns)
        n = str(index + 1) if index else ""
        top, left = 1 - row / rows - above / inside, column * 1.04 / columns
        figure.layout[f"xaxis{n}"] = _time_axis(drawn) | {
            "anchor": f"y{n}",
            "domain": [left, min(left + 1.04 / columns - 0.04, 1)],
            "title": {"text": drawn.axis.title},
        }
        figure.layout[f"yaxis{n}"] = _share_axis(drawn) | {
            "anchor": f"x{n}",
            "domain": [top - PANEL_HEIGHT / inside, top],
            "range": [-0.2 * _top(drawn), 1.02 * _top(drawn)],
            **({"title": None, "showticklabels": False} if column else {}),
        }
        shared = {"xaxis": f"x{n}", "yaxis": f"y{n}", "showlegend": False}
        traces += _observed(group, drawn, theme.INK, True, shared)
        for order, method in enumerate(drawn.methods):
            linked = shared | {"legendgroup": method}
            traces.append(_predicted(group, method, drawn, colours[order], order, linked))
        traces.append(_at_risk(group, ticks, -0.145 * _top(drawn), shared))
        size = counted(group.patients, "patient") + (", a tiny group" if group.tiny else "")
        panel = (f"x{n} domain", f"y{n} domain")
        heading = f"<b>{'<br>'.join(map(plot_label, names[index]))}</b><br>{size}"
        figure.add_annotation(text=heading, align="left", **theme.above_left(*panel, 1))
        figure.add_annotation(
            text="Number at risk", font={"size": 11}, **theme.above_left(*panel, 0.08)
        )
    return figure.add_traces(traces)


def _time_axis(drawn: DrawnGroups) -> dict[str, Any]:
    end = max(group.end for group in drawn.subgroups.groups) or 1.0
    ticks = drawn.subgroups.at_risk_times
    return {"range": [-0.05 * end, 1.04 * end], "tickvals": ticks, "tickformat": ",~g"}


def _share_axis(drawn: DrawnGroups) -> dict[str, Any]:
    endpoint, top = drawn.endpoint, _top(drawn)
    title = "Alive" if endpoint.all_cause_death else f"Free of {endpoint.event_name}"
    if drawn.causes > 1:
        title = f"Risk of {endpoint.event_name}"
    return {
        "title": {"text": short_label(title, 44)},
        "range": [0, 1.02 * top],
        "tickvals": np.arange(6) / 5 * top,
        "tickformat": ".0%",
    }


def _height(drawn: DrawnGroups, risk: np.ndarray) -> np.ndarray:
    return risk if drawn.causes > 1 else 1 - risk


def _top(drawn: DrawnGroups) -> float:
    """A risk axis ends at a round figure above the curves, so that low risks can be read."""
    lines = (one for g in drawn.subgroups.groups for one in (g.high, *g.predicted.values()))
    highest = max(_height(drawn, line).max() for line in lines)
    return next((top for top in (0.05, 0.1, 0.25, 0.5, 0.75) if highest <= top), 1.0)


def _line_legend(drawn: DrawnGroups, inside: int) -> dict[str, Any]:
    """In the corner that the curves reach last."""
    down, anchor = (4, "top") if drawn.causes > 1 else (PLOT_HEIGHT - 4, "bottom")
    place = {"x": 0.01, "y": 1 - down / inside, "yanchor": anchor}
    still = {"itemclick": False, "itemdoubleclick": False}
    return place | still | {"bgcolor": "rgba(255,255,255,0.7)", "orientation": "v"}


def _mark_horizon(figure: go.Figure, drawn: DrawnGroups) -> None:
    at = drawn.subgroups.horizon
    line = {"color": theme.MUTED, "width": 1}
    figure.add_shape(type="line", x0=at, x1=at, y0=0, y1=_top(drawn), line=line, layer="between")
    font = {"size": 12, "color": theme.MUTED}
    y, anchor = (0, "bottom") if drawn.causes > 1 else (1, "top")  # away from the legend
    place = {"x": at, "y": y, "xanchor": "left", "yanchor": anchor}
    figure.add_annotation(text="Horizon", showarrow=False, font=font, **place)


def _line_keys(drawn: DrawnGroups, colours: list[str]) -> list[go.Scatter]:
    key = {"x": [None], "y": [None], "mode": "lines"}
    return [
        go.Scatter(
            name=f"Observed ({estimator_name(drawn.causes)})", line={"color": theme.INK}, **key
        )
    ] + [
        go.Scatter(
            name=f"Predicted by {plot_label(method)}",
            legendgroup=method,
            line={"color": colours[order], "dash": _dash(order)},
            **key,
        )
        for order, method in enumerate(drawn.methods)
    ]


def _dash(order: int) -> str:
    return theme.DASHES[1 + order % (len(theme.DASHES) - 1)]  # solid is the observed curve's


def _observed(
    group: Subgroup, drawn: DrawnGroups, colour: str, band: bool, shared: dict[str, Any]
) -> list[go.Scatter]:
    silent = {"hoverinfo": "skip", **shared}
    edge = {"x": group.times, "mode": "lines", "line": {"width": 0, "shape": "hv"}, **silent}
    fill = theme.translucent(colour, 0.13)
    limits = np.sort(_height(drawn, np.column_stack([group.low, group.high])))
    traces = [
        go.Scatter(y=limits[:, 1], **edge),
        go.Scatter(y=limits[:, 0], fill="tonexty", fillcolor=fill, **edge),
    ]
    curve = go.Scatter(
        x=group.times,
        y=_height(drawn, group.observed),
        mode="lines",
        line={"color": colour, "width": 1.8, "shape": "hv"},
        customdata=limits,
        hovertemplate=_hover(group, "Observed", drawn.axis)
        + "<br>95% interval %{customdata[0]:.1%} to %{customdata[1]:.1%}<extra></extra>",
        **shared,
    )
    marks = go.Scatter(
        x=group.censor_times,
        y=_height(drawn, group.censor_risk),
        mode="markers",
        marker={"symbol": "line-ns", "size": 5, "line": {"color": colour, "width": 0.7}},
        **silent,
    )
    return [*(traces if band else []), curve, *([marks] if len(group.censor_times) else [])]


def _predicted(
    group: Subgroup,
    method: str,
    drawn: DrawnGroups,
    colour: str,
    order: int,
    shared: dict[str, Any],
) -> go.Scatter:
    return go.Scatter(
        x=group.times,
        y=_height(drawn, group.predicted[method]),
        mode="lines",
        line={"color": colour, "width": 2.2, "dash": _dash(order)},
        hovertemplate=_hover(group, f"Predicted by {plot_label(method)}", drawn.axis)
        + "<extra></extra>",
        **shared,
    )


def _shapes(
    group: Subgroup,
    drawn: DrawnGroups,
    offset: float,
    colour: str,
    symbol: str,
    shared: dict[str, Any],
) -> go.Scatter:
    """The group's shape along its observed curve and at the end of each predicted one."""
    at = np.searchsorted(group.times, (np.arange(4) + 0.3 + 0.6 * offset) / 4 * group.end)
    ends = [curve[-1] for curve in group.predicted.values()]
    return go.Scatter(
        x=np.r_[group.times[at], [group.end] * len(ends)],
        y=_height(drawn, np.r_[group.observed[at], ends]),
        mode="markers",
        marker={
            "symbol": symbol,
            "size": 9,
            "color": colour,
            "line": {"color": "white", "width": 1},
        },
        hoverinfo="skip",
        **shared,
    )


def _at_risk(
    group: Subgroup, ticks: tuple[float, ...], y: float, where: dict[str, Any]
) -> go.Scatter:
    return go.Scatter(
        x=ticks,
        y=[y] * len(ticks),
        text=[f"{patients:,}" for patients in group.at_risk],
        mode="text",
        textfont={"size": 12},
        hoverinfo="skip",
        cliponaxis=False,
        **(where | {"showlegend": False}),
    )


def _hover(group: Subgroup, what: str, axis: TimeAxis) -> str:
    return (
        f"<b>{short_label(group.label, 70)}</b><br>{what}: %{{y:.1%}} at %{{x:,.3~r}} {axis.label}"
    )
