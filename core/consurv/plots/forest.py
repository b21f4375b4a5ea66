"""Hazard ratios as a forest plot, with what ConSurv makes of each predictor beside them."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from consurv.explain.importance import EffectCurve, Importance
from consurv.inference.hazard_ratios import HazardRatio, HazardRatios
from consurv.inference.hazard_ratios import hazard_ratios as fit_ratios
from consurv.inference.terms import Adjustment
from consurv.plots import theme
from consurv.plots.colourings import short_label
from consurv.plots.importance import labelled_rows
from consurv.present.escaping import plot_label
from consurv.present.hazard_ratios import contrast, paired, ratio_text
from consurv.study.records import Study

MOST_IN_VIEW = 20
# By how many times the axis's upper end exceeds its lower, at most.
_TICKS = {4: (0.5, 0.67, 0.8, 1, 1.25, 1.5, 2), 40: (0.1, 0.2, 0.5, 1, 2, 5, 10)}
_FEW_TICKS = (0.1, 0.3, 1, 3, 10)


def hazard_ratios(study: Study, predictors: Sequence[str] = (), **options: Mapping) -> go.Figure:
    """The forest plot of `consurv.hazard_ratios`, which takes the same arguments."""
    return forest_figure(fit_ratios(study.cohort, Adjustment(tuple(predictors), **options)))


def forest_figure(
    ratios: HazardRatios,
    importance: Sequence[Importance] = (),
    effects: Mapping[str, EffectCurve] | None = None,
) -> go.Figure:
    """A row a ratio. With `effects`, two more panels show ConSurv's curve and `importance`."""
    rows = paired(ratios)
    labels = [
        f"<b>{short_label(a.predictor, 40)}</b><br>{short_label(contrast(a), 44)}" for a, _ in rows
    ]
    estimated = [one for pair in rows for one in pair if one and one.low and one.high]
    low = max(min((one.low or 1 for one in estimated), default=1) / 1.1, 0.05)
    high = min(max((one.high or 1 for one in estimated), default=1) * 1.1, 20)
    low, high = min(low, 0.75), max(high, 1.35)
    ticks = next((own for span, own in _TICKS.items() if high / low <= span), _FEW_TICKS)
    figure = theme.new_figure(
        130 + 40 * len(rows),
        xaxis={
            "type": "log",
            "range": np.log10([low, high]).tolist(),
            "tickvals": ticks,
            "tickangle": 0,
            "title": {"text": "Hazard ratio (95% interval)"},
            "domain": [0, 0.6 if effects else 1],
        },
        yaxis=labelled_rows(labels) | {"tickfont": {"size": 13}},
        showlegend=True,
    )
    figure.add_vline(1, line={"color": theme.MUTED, "width": 1, "dash": "dot"})
    _add_ratios(figure, [pair[0] for pair in rows], "Unadjusted", -0.15, theme.MUTED, "circle-open")
    _add_ratios(figure, [pair[1] for pair in rows], "Adjusted", 0.15, theme.colour(0), "square")
    if effects:
        _add_effects(figure, [alone for alone, _ in rows], effects)
        _add_importance(figure, [alone.predictor for alone, _ in rows], importance)
    if len(rows) > MOST_IN_VIEW:  # a scale below the rows would be out of sight
        above = 1 + 75 / (40 * len(rows))
        figure.update_xaxes(side="top").update_layout(legend_y=above, margin_t=110)
    return figure


def _add_ratios(
    figure: go.Figure,
    ratios: list[HazardRatio | None],
    name: str,
    shift: float,
    colour: str,
    symbol: str,
) -> None:
    shown = {row: one for row, one in enumerate(ratios) if one and one.ratio}
    value, low, high = np.array([(r.ratio, r.low, r.high) for r in shown.values()]).reshape(-1, 3).T
    figure.add_scatter(
        x=value.tolist(),
        y=[row + shift for row in shown],
        name=name,
        mode="markers",
        marker={"color": colour, "symbol": symbol, "size": 8},
        error_x={
            "array": (high - value).tolist(),
            "arrayminus": (value - low).tolist(),
            "color": colour,
            "thickness": 1.3,
            "width": 0,
        },
        text=[f"{plot_label(one.predictor)}: {ratio_text(one)}" for one in shown.values()],
        hovertemplate="%{text}",
    )


def _add_effects(
    figure: go.Figure, rows: list[HazardRatio], effects: Mapping[str, EffectCurve]
) -> None:
    """Small curves on one scale of risk, so that a flat one means little effect."""
    span = max(max(np.ptp(curve.risk) for curve in effects.values()), 0.1)
    x, y, text = [], [], []
    for row, ratio in enumerate(rows):
        if (curve := effects.get(ratio.predictor)) is None:
            continue
        shown = np.arange(len(curve.values))
        if curve.is_category:
            at = {level: place for place, level in enumerate(curve.values)}
            shown = np.array([at[n] for n in (ratio.reference, ratio.level) if n in at], int)
        if len(shown) < 2:
            continue
        risk, values = curve.risk[shown], curve.values[shown]
        along = np.array([0.0, 1.0]) if curve.is_category else (values - values[0]) / np.ptp(values)
        x += [*along.round(3).tolist(), None]
        y += [*(row - 0.85 * (risk - (risk.min() + risk.max()) / 2) / span).round(3).tolist(), None]
        words = map(plot_label, values) if curve.is_category else (f"{v:,.3g}" for v in values)
        text += [*(f"{r:.0%} at {w}" for r, w in zip(risk, words, strict=True)), ""]
    bare = {"showticklabels": False, "showgrid": False, "ticks": "", "fixedrange": True}
    title = {"text": "ConSurv's<br>risk", "font": {"size": 12}}
    figure.update_layout(xaxis2={"domain": [0.65, 0.8], "title": title, "anchor": "y", **bare})
    line = {"color": theme.colour(1), "width": 2}
    figure.add_scatter(
        x=x, y=y, xaxis="x2", mode="lines", line=line, text=text, hoverinfo="text", showlegend=False
    )


def _add_importance(figure: go.Figure, names: list[str], importance: Sequence[Importance]) -> None:
    shown = {names.index(one.name): one.fall for one in importance if one.name in names}
    title = {"text": "Importance<br>(fall in C)", "font": {"size": 12}}
    most = max((fall.value or 0 for fall in shown.values()), default=0)
    ticks = [0, float(f"{0.7 * most:.1g}")]  # a narrow window has room for no more
    axis = {"domain": [0.85, 1], "title": title, "anchor": "y", "tickvals": ticks, "tickangle": 0}
    figure.update_layout(xaxis3=axis | {"rangemode": "tozero"})
    figure.add_bar(
        x=[fall.value for fall in shown.values()],
        y=list(shown),
        width=0.5,
        xaxis="x3",
        orientation="h",
        marker_color=theme.translucent(theme.colour(1), 0.7),
        hovertext=[fall.text() for fall in shown.values()],
        hoverinfo="text",
        showlegend=False,
    )
