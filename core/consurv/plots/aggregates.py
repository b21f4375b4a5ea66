"""Figures that hold no patient's own values: curves on a time grid, and the binned map."""

from collections.abc import Sequence

import plotly.graph_objects as go

from consurv.evaluation.aggregates import BinnedMap, GridCurve
from consurv.plots import theme
from consurv.plots.survival import survival_figure
from consurv.present.axes import time_axis
from consurv.present.escaping import plot_label

GRID_CURVES_HELP = (
    "Solid lines join Kaplan-Meier estimates at round times, with 95% bands. Dashed lines are "
    "ConSurv's mean predicted curves, and should stay inside their bands."
)


def grid_curves_figure(groups: Sequence[GridCurve], unit: str | None) -> go.Figure:
    axis = time_axis(unit, max(group.times[-1] for group in groups))
    figure = survival_figure(axis, "Patients without the event", 400)
    hover = f"%{{y:.1%}} at %{{x:,.3~r}} {axis.label}"
    for index, group in enumerate(groups):
        label, colour = plot_label(group.label), theme.colour(index)
        x = [axis.scale(time) for time in group.observed_times]
        figure.add_scatter(
            x=[*x, *reversed(x)],
            y=_turned([*group.high, *reversed(group.low)]),
            mode="none",
            fill="toself",
            fillcolor=theme.translucent(colour),
            hoverinfo="skip",
            legendgroup=label,
            showlegend=False,
        )
        figure.add_scatter(
            x=x,
            y=_turned(group.observed),
            mode="lines+markers",
            line={"color": colour, "width": 2},
            marker={"symbol": theme.symbol(index), "size": 7, "maxdisplayed": 10},
            name=label,
            legendgroup=label,
            hovertemplate=f"Observed {hover}",
        )
        figure.add_scatter(
            x=[axis.scale(time) for time in group.times],
            y=_turned(group.predicted),
            mode="lines",
            line={"color": colour, "width": 2, "dash": "dash"},
            name=label,
            legendgroup=label,
            showlegend=False,
            hovertemplate=f"Predicted {hover}",
        )
    return figure


def _turned(risks: Sequence[float]) -> list[float]:
    return [round(1 - risk, 4) for risk in risks]


def binned_map_figure(binned: BinnedMap, when: str) -> go.Figure:
    """Cells coloured by their patients' mean predicted risk."""
    at, side = {(cell.column, cell.row): cell for cell in binned.cells}, range(binned.across)
    grid = [[at.get((column, row)) for column in side] for row in side]
    bare = {"showticklabels": False, "ticks": "", "showgrid": False}
    figure = theme.new_figure(
        400,
        xaxis={**bare, "title": {"text": "UMAP 1"}},
        yaxis={**bare, "title": {"text": "UMAP 2"}},
    )
    return figure.add_heatmap(
        z=[[cell and cell.risk for cell in row] for row in grid],
        customdata=[[cell and cell.patients for cell in row] for row in grid],
        colorscale=f"{theme.SEQUENTIAL}_r",
        colorbar={
            "title": {"text": f"Mean predicted risk by {plot_label(when)}", "side": "right"},
            "tickformat": ".0%",
            "thickness": 14,
            "outlinewidth": 0,
        },
        xgap=1,
        ygap=1,
        hoverongaps=False,
        hovertemplate="%{customdata:,} patients, mean risk %{z:.0%}<extra></extra>",
    )
