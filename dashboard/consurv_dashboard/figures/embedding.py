"""The map of patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from consurv_dashboard.figures import theme
from consurv_dashboard.figures.colourings import Colouring, Layer, plain, short_label
from consurv_dashboard.text import plot_label

MOST_NAMED = 20_000  # past this, identifiers would outweigh the rest of the figure
MOST_IN_ONE_COAT = 5_000
COATS = 4


@dataclass(frozen=True, eq=False)
class Marks:
    """Extra points over a map: one patient, their similar patients, an external cohort."""

    name: str
    xy: np.ndarray  # (points, 2)
    symbol: str = "star"
    colour: str = theme.PALETTE[1]
    size: float = 20


def map_figure(
    xy: np.ndarray,
    colouring: Colouring | None = None,
    marks: Sequence[Marks] = (),
    *,
    ids: np.ndarray | None = None,
    hover: bool = False,
    height: int = 560,
    webgl: bool = True,
) -> go.Figure:
    """Patients at `xy`, in one quiet colour unless a `colouring` is given, under any `marks`.

    With `hover`, a point shows its colour's value and its entry of `ids`, and its `customdata` is
    its position in `xy`. Without, the figure holds nothing of a patient but place and colour.
    """
    colouring = colouring or plain(len(xy))
    scatter = go.Scattergl if webgl else go.Scatter
    size = float(np.clip(48 / len(xy) ** 0.26, 2.5, 10))
    ids = ids if hover and len(xy) <= MOST_NAMED else None
    layers = [layer for layer in colouring.layers if layer.members.any()]
    traces = []
    for layer, points in _coats(layers):
        marker = {"size": size, "symbol": layer.symbol, "opacity": 0.85, "color": layer.colour}
        if colouring.scale and not layer.colour:
            values = colouring.scale.values[points].astype(np.float32)
            marker |= {"color": values, "coloraxis": "coloraxis"}
        traces.append(
            scatter(
                **_at(xy[points]),
                marker=marker,
                unselected={"marker": {"opacity": 0.2}},
                showlegend=False,
                **(_hover(colouring, layer, points, ids) if hover else {"hoverinfo": "skip"}),
            )
        )
    if len(layers) > 1 or marks:
        traces += [legend_key(one.name, one.symbol, one.colour or theme.INK) for one in layers]
    for mark in marks:
        outline = {"color": "white", "width": 1.5 if mark.size > 8 else 0}
        traces.append(
            scatter(
                **_at(np.reshape(mark.xy, (-1, 2))),
                name=plot_label(mark.name),
                marker={"size": mark.size, "symbol": mark.symbol, "color": mark.colour}
                | ({} if mark.symbol.endswith("open") else {"line": outline}),
                unselected={"marker": {"opacity": 1}},
                showlegend=True,
                hoverinfo="skip",
            )
        )
    return _frame(colouring, height).add_traces(traces)


def legend_key(name: str, symbol: str, colour: str) -> go.Scatter:
    """An entry of the legend that stays legible however small the points are."""
    return go.Scatter(
        x=[None],
        y=[None],
        mode="markers",
        name=short_label(name),
        marker={"symbol": symbol, "color": colour, "size": 9},
        showlegend=True,
    )


def _frame(colouring: Colouring, height: int) -> go.Figure:
    # UMAP's coordinates have no unit, so the axes carry no numbers.
    axis = {"showticklabels": False, "ticks": "", "showgrid": False, "mirror": True}
    figure = theme.new_figure(
        height,
        xaxis=axis | {"title": {"text": "UMAP 1", "standoff": 4}},
        yaxis=axis | {"title": {"text": "UMAP 2", "standoff": 4}},
        margin={"l": 30, "r": 10, "t": 56, "b": 30},
        legend={"itemclick": False, "itemdoubleclick": False, "y": 1.0},
        hovermode="closest",
    )
    if scale := colouring.scale:
        bar = {"title": {"text": colouring.title, "side": "right"}, "tickformat": scale.format}
        figure.layout.coloraxis = {
            "colorscale": scale.colours,
            "cmin": scale.low,
            "cmax": scale.high,
            "colorbar": bar | {"thickness": 12, "outlinewidth": 0},
        }
    else:
        figure.layout.legend.title = {"text": colouring.title}
    return figure


def _coats(layers: list[Layer]) -> list[tuple[Layer, np.ndarray]]:
    """The points in drawing order. A crowded map takes turns, so that no group buries another."""
    points = {layer: np.flatnonzero(layer.members) for layer in layers}
    front = sorted((one for one in layers if not one.backdrop), key=lambda one: -len(points[one]))
    crowded = len(front) > 1 and sum(map(len, points.values())) > MOST_IN_ONE_COAT
    coats = COATS if crowded else 1
    # Shuffled, so that a file sorted by outcome does not put its last rows on top.
    random = np.random.default_rng(0)
    mixed = {layer: random.permutation(points[layer]) for layer in front}
    return [(layer, points[layer]) for layer in layers if layer.backdrop] + [
        (layer, mixed[layer][coat::coats]) for coat in range(coats) for layer in front
    ]


def _at(xy: np.ndarray) -> dict[str, Any]:
    return {"x": xy[:, 0].astype(np.float32), "y": xy[:, 1].astype(np.float32), "mode": "markers"}


def _hover(
    colouring: Colouring, layer: Layer, points: np.ndarray, ids: np.ndarray | None
) -> dict[str, Any]:
    lines = [] if ids is None else ["<b>Patient %{text}</b>"]
    if colouring.scale and not layer.colour:
        lines.append(f"{colouring.title}: %{{marker.color:{colouring.scale.format}}}")
    else:
        lines.append(short_label(layer.name))
    return {
        "customdata": points.astype(np.int32),
        "text": None if ids is None else np.array([plot_label(one) for one in ids[points]]),
        "hovertemplate": "<br>".join(lines) + "<extra></extra>",
    }
