"""Distance in the embedding against difference in event time."""

from collections.abc import Mapping

import plotly.graph_objects as go

from consurv.embedding.distances import Trend
from consurv.plots import theme
from consurv.present.axes import TimeAxis
from consurv.present.escaping import plot_label


def distance_figure(trends: Mapping[str, Trend], axis: TimeAxis, at_least: bool) -> go.Figure:
    """A line an embedding; the first has its quartiles. `at_least`: the gaps are lower bounds."""
    gap = "Least possible difference" if at_least else "Difference"
    figure = theme.new_figure(
        400,
        xaxis={"title": {"text": f"{gap} in event time ({axis.label})"}, "rangemode": "tozero"},
        yaxis={"title": {"text": "Distance (1 is a typical pair)"}},
        showlegend=True,
    )
    for index, (name, trend) in enumerate(trends.items()):
        x, colour = axis.scale(trend.gap), theme.colour(index)
        if not index:
            edge = {"x": x, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip"}
            fill = {"fill": "tonexty", "fillcolor": theme.translucent(colour, 0.12)}
            figure.add_scatter(y=trend.high, showlegend=False, **edge)
            figure.add_scatter(y=trend.low, showlegend=False, **fill, **edge)
        figure.add_scatter(
            x=x,
            y=trend.distance,
            name=plot_label(name),
            mode="lines+markers",
            line={"color": colour, "dash": theme.dash(index)},
            marker={"symbol": theme.symbol(index), "size": 8},
            hovertemplate=f"%{{y:.2f}} at %{{x:,.3~r}} {axis.label} apart",
        )
    figure.layout.legend.traceorder = "normal"
    return figure.add_hline(1, line={"color": theme.MUTED, "width": 1}, layer="below")
