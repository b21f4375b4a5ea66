"""Risks at a horizon: the calibration curve, the decision curve and measures by subgroup."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from consurv.estimate import Estimate
from consurv.evaluation.measures import HORIZON_MEASURES
from consurv.evaluation.net_benefit import DecisionCurve
from consurv.evaluation.scores import HorizonScores
from consurv.plots import theme
from consurv.present.escaping import plot_label

REFERENCE = {"color": theme.MUTED, "width": 1.2}
# The measure, its axis title, and the value to mark on that axis.
_FOREST = (
    ("observed_expected", "Observed / expected<br>(1 is right)", 1.0),
    ("slope", "Calibration slope<br>(1 is right)", 1.0),
    ("harrell_c", "C up to the horizon<br>(0.5 is chance)", 0.5),
)


def model_line(index: int) -> dict[str, object]:
    """The first model stands out; the others differ in dash as well as in colour."""
    return {"color": theme.colour(index), "dash": theme.dash(index), "width": 1.8 if index else 2.8}


def calibration_figure(models: Mapping[str, HorizonScores], when: str) -> go.Figure:
    """The band and the histogram are the first model's. `when` is the horizon in words."""
    first_name, first = next(iter(models.items()))
    curves = {name: scores.calibration for name, scores in models.items() if scores.calibration}
    highest = max((max(*c.predicted, *c.observed) for c in curves.values()), default=1.0)
    top = min(1.0, 1.15 * highest)
    share = {"range": [0, top], "tickformat": ".0%" if top > 0.1 else ".1%"}
    figure = theme.new_figure(
        480,
        xaxis={**share, "title": {"text": f"Predicted risk by {plot_label(when)}"}, "anchor": "y2"},
        yaxis={**share, "title": {"text": "Observed risk"}, "domain": [0.2, 1]},
        yaxis2={"title": {"text": "Patients"}, "domain": [0, 0.14], "nticks": 3, "showgrid": False},
        bargap=0.1,
    )
    figure.add_scatter(
        x=[0, 1],
        y=[0, 1],
        mode="lines",
        line=REFERENCE,
        name="Perfect",
        hoverinfo="skip",
        legendrank=2000,
    )
    if band := first.calibration:
        figure.add_scatter(
            x=[*band.predicted, *reversed(band.predicted)],
            y=[*band.high, *reversed(band.low)],
            mode="none",
            fill="toself",
            fillcolor=theme.translucent(theme.colour(0)),
            hoverinfo="skip",
            showlegend=False,
        )
    for index, name in enumerate(models):
        if curve := curves.get(name):
            figure.add_scatter(
                x=curve.predicted,
                y=curve.observed,
                mode="lines",
                line=model_line(index),
                name=plot_label(name),
                hovertemplate="Predicted %{x:.1%}, observed %{y:.1%}",
            )
    edges = np.array(first.risk_edges)
    figure.add_bar(
        x=((edges[:-1] + edges[1:]) / 2).round(6).tolist(),
        y=first.risk_counts,
        yaxis="y2",
        marker_color=theme.translucent(theme.colour(0), 0.55),
        name=plot_label(first_name),
        showlegend=False,
        hovertemplate="%{y:,} patients near %{x:.0%}",
    )
    return figure


def decision_figure(models: Mapping[str, HorizonScores], when: str) -> go.Figure:
    return decision_curves_figure({name: one.decision for name, one in models.items()}, when)


def decision_curves_figure(models: Mapping[str, DecisionCurve | None], when: str) -> go.Figure:
    """Each model against treating all and treating none, as far as any has a benefit."""
    curves = {name: curve for name, curve in models.items() if curve}
    points = [
        (threshold, benefit)
        for curve in curves.values()
        for line in (curve.model, curve.treat_all)
        for threshold, benefit in zip(curve.thresholds, line, strict=True)
        if benefit is not None
    ]
    top = max([0.01, *(benefit for _, benefit in points)])
    useful = max((threshold for threshold, benefit in points if benefit > top / 100), default=0.5)
    figure = theme.new_figure(
        480,
        xaxis={
            "title": {"text": f"Threshold risk by {plot_label(when)}"},
            "range": [0, min(1.0, 1.1 * useful + 0.02)],
            "tickformat": ".0%",
        },
        yaxis={"title": {"text": "Net benefit"}, "range": [-0.12 * top, 1.08 * top]},
    )
    hover = {"mode": "lines", "hovertemplate": "%{y:.3f} at a threshold of %{x:.0%}"}
    for index, name in enumerate(models):
        if curve := curves.get(name):
            line = model_line(index)
            figure.add_scatter(
                x=curve.thresholds, y=curve.model, name=plot_label(name), line=line, **hover
            )
    if curves:
        first = next(iter(curves.values()))
        figure.add_scatter(
            x=first.thresholds, y=first.treat_all, name="Treat all", line=REFERENCE, **hover
        )
    none = {"color": theme.INK, "width": 1.2, "dash": "longdash"}
    return figure.add_scatter(x=[0, 1], y=[0, 0], name="Treat none", line=none, **hover)


def group_figure(groups: Mapping[str, HorizonScores]) -> go.Figure:
    return forest_figure([(label, scores.measures) for label, scores in groups.items()])


def forest_figure(groups: Sequence[tuple[str, Mapping[str, Estimate]]]) -> go.Figure:
    """A row for each label and its measures, and a panel each for O/E, slope and C."""
    labels = [plot_label(label if len(label) <= 36 else f"{label[:35]}…") for label, _ in groups]
    rows = {"tickvals": list(range(len(groups))), "ticktext": labels, "ticks": ""}
    figure = theme.new_figure(
        126 + 34 * len(groups),
        yaxis={**rows, "range": [len(groups) - 0.5, -0.5]},
        showlegend=False,
        margin={"t": 24},
    )
    for panel, (key, title, mark) in enumerate(_FOREST, 1):
        start, axis = (panel - 1) * 0.35, "x" if panel == 1 else f"x{panel}"
        figure.layout[f"xaxis{panel}"] = {
            "domain": [start, start + 0.3],
            "title": {"text": title, "font": {"size": 12}},
            "anchor": "y",
            "nticks": 5,
            "tickangle": 0,
        }
        figure.add_scatter(
            x=[mark, mark],
            y=[-1, len(groups)],
            xaxis=axis,
            mode="lines",
            line=REFERENCE,
            hoverinfo="skip",
        )
        estimates = [measures[key] for _, measures in groups]
        figure.add_scatter(
            x=[estimate.value for estimate in estimates],
            y=rows["tickvals"],
            xaxis=axis,
            mode="markers",
            marker={"color": theme.colour(0), "size": 9},
            error_x=error_bars(estimates),
            text=[estimate.text() for estimate in estimates],
            name=HORIZON_MEASURES[key].name,
            hovertemplate="%{text}",
        )
    return figure


def error_bars(estimates: Sequence[Estimate], colour: str = theme.PALETTE[0]) -> dict[str, object]:
    """95% intervals in plotly's terms. An estimate without one gets no bar."""
    return {
        "array": [None if e.high is None else e.high - (e.value or 0) for e in estimates],
        "arrayminus": [None if e.low is None else (e.value or 0) - e.low for e in estimates],
        "color": colour,
        "thickness": 1.3,
        "width": 0,
    }
