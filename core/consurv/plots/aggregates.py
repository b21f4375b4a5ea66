"""Figures that hold no patient's own values: curves on a time grid, and the binned map."""

from collections.abc import Sequence

import plotly.graph_objects as go

from consurv.evaluation.aggregates import SMALLEST_CELL, BinnedMap, GridCurve
from consurv.plots import theme
from consurv.plots.colourings import short_label
from consurv.plots.importance import labelled_rows
from consurv.plots.survival import survival_figure
from consurv.present.axes import TimeAxis, time_axis
from consurv.present.cohort_tables import SMALL
from consurv.present.escaping import plot_label

_ROW = 18  # pixels for each group's numbers at risk


def grid_curves_help(competing: bool = False) -> str:
    return (
        f"Solid lines join {'Aalen-Johansen' if competing else 'Kaplan-Meier'} estimates at round "
        "times, with 95% bands. Dashed lines are ConSurv's mean predicted curves, and should stay "
        "inside their bands."
    )


def grid_curves_figure(
    groups: Sequence[GridCurve],
    unit: str | None,
    competing: bool = False,
    exact: bool = False,
    from_entry: bool = False,
) -> go.Figure:
    """With competing events the risk rises. `exact` gives even small numbers at risk."""
    axis = time_axis(unit, max(group.times[-1] for group in groups), from_entry)
    title = "Risk of the event" if competing else "Patients without the event"
    figure = survival_figure(axis, title, 370)

    def drawn(risks: Sequence[float]) -> list[float]:
        return list(risks) if competing else [round(1 - risk, 4) for risk in risks]

    if competing:
        highest = max(max(*group.high, *group.predicted) for group in groups)
        figure.update_yaxes(range=[0, min(1.1 * highest, 1.02)])
    hover = f"%{{y:.1%}} at %{{x:,.3~r}} {axis.label}"
    for index, group in enumerate(groups):
        label, colour = plot_label(group.label), theme.colour(index)
        x = [axis.scale(time) for time in group.observed_times]
        figure.add_scatter(
            x=[*x, *reversed(x)],
            y=drawn([*group.high, *reversed(group.low)]),
            mode="none",
            fill="toself",
            fillcolor=theme.translucent(colour),
            hoverinfo="skip",
            legendgroup=label,
            showlegend=False,
        )
        figure.add_scatter(
            x=x,
            y=drawn(group.observed),
            mode="lines+markers",
            line={"color": colour, "width": 2},
            marker={"symbol": theme.symbol(index), "size": 7, "maxdisplayed": 10},
            name=label,
            legendgroup=label,
            hovertemplate=f"Observed {hover}",
        )
        figure.add_scatter(
            x=[axis.scale(time) for time in group.times],
            y=drawn(group.predicted),
            mode="lines",
            line={"color": colour, "width": 2, "dash": "dash"},
            name=label,
            legendgroup=label,
            showlegend=False,
            hovertemplate=f"Predicted {hover}",
        )
    if groups[0].at_risk:
        _add_at_risk(figure, groups, axis, exact)
    return figure


def _add_at_risk(
    figure: go.Figure, groups: Sequence[GridCurve], axis: TimeAxis, exact: bool
) -> None:
    ticks = [axis.scale(time) for time in groups[0].at_risk_times]
    end = max(ticks[-1], *(axis.scale(group.times[-1]) for group in groups)) or 1
    rows = _ROW * (len(groups) + 1)
    height = figure.layout.height + rows
    share = rows / (height - 70)
    labels = [short_label(group.label.split(" (n = ")[0], 22) for group in groups]
    figure.update_layout(
        height=height,
        margin_b=10,
        xaxis={"range": [-0.05 * end, 1.04 * end], "tickvals": ticks, "tickformat": ",~g"},
        yaxis={"domain": [share + 55 / (height - 70), 1], "automargin": False},
        yaxis2=labelled_rows(["<b>At risk</b>", *labels])
        | {"domain": [0, share], "showline": False},
    )
    for row, group in enumerate(groups, 1):
        figure.add_scatter(
            x=ticks,
            y=[row] * len(ticks),
            yaxis="y2",
            text=[
                plot_label(SMALL) if 0 < n < SMALLEST_CELL and not exact else f"{n:,}"
                for n in group.at_risk
            ],
            mode="text",
            hoverinfo="skip",
            showlegend=False,
            cliponaxis=False,
        )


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
