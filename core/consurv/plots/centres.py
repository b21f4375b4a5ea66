"""The forest plot of centres, each left out in turn."""

import plotly.graph_objects as go

from consurv.plots import theme
from consurv.plots.calibration import forest_figure
from consurv.present.centres import CentresAccount


def centres_figure(account: CentresAccount) -> go.Figure:
    """A row a centre, then the pooled estimate as a diamond and the range at a new centre."""
    centres, pooled = len(account.centres), len(account.pooled)
    figure = forest_figure([*account.centres, *account.pooled])
    figure.update_traces(
        selector={"mode": "markers"},
        marker={
            "symbol": ["circle"] * centres + ["diamond", "line-ns"][:pooled],
            "size": [9] * centres + [15, 1][:pooled],
            "color": [theme.colour(0)] * centres + [theme.INK] * pooled,
        },
    )
    if pooled:
        band = {"y0": centres - 0.5, "y1": centres + pooled - 0.5, "fillcolor": theme.GRID}
        figure.add_shape(
            type="rect", xref="paper", x0=0, x1=1, layer="below", line_width=0, opacity=0.6, **band
        )
    return figure
