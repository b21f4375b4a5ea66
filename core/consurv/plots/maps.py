"""The map of patients, alone or beside others."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from consurv.embedding.patient_map import MOST_LAID_OUT, PatientMap
from consurv.embedding.regions import Outline
from consurv.plots import theme
from consurv.plots.colourings import Colouring, Layer, by_event_time, plain, short_label
from consurv.present.escaping import plot_label

MOST_NAMED = 20_000  # past this, identifiers would outweigh the rest of the figure
MOST_IN_ONE_COAT = 5_000
COATS = 4
# UMAP's coordinates have no unit, so the axes carry no numbers.
_AXIS = {"showticklabels": False, "ticks": "", "showgrid": False, "mirror": True}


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
    details: Sequence[str] | None = None,
    hover: bool = False,
    height: int = 560,
    webgl: bool = True,
) -> go.Figure:
    """Patients at `xy`, in one quiet colour unless a `colouring` is given, under any `marks`.

    With `hover`, a point shows its colour's value and its entries of `ids` and `details`, and its
    `customdata` is its position in `xy`. Without, the figure holds only places and colours.
    """
    colouring = colouring or plain(len(xy))
    scatter = go.Scattergl if webgl else go.Scatter
    size = float(np.clip(48 / len(xy) ** 0.26 * math.sqrt(height / 560), 2.5, 10))
    names = _names(ids, details) if hover and ids is not None and len(xy) <= MOST_NAMED else None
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
                **(_hover(colouring, layer, points, names) if hover else {"hoverinfo": "skip"}),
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


def clicked_point(figure: go.Figure, trace: int, index: int) -> int | None:
    """The position in `xy` of a point of a map that was made with `hover`. None for a mark."""
    points = figure.data[trace].customdata
    return None if points is None else int(points[index])


def outline_region(figure: go.Figure, outline: Outline) -> None:
    path = "M" + "L".join(f"{x:.5f},{y:.5f}" for x, y in outline) + "Z"
    line = {"color": theme.INK, "width": 2}
    figure.add_shape(
        type="path", path=path, line=line, fillcolor=theme.translucent(theme.INK, 0.06)
    )


def lasso_over_glass(figure: go.Figure) -> None:
    """Lay empty axes over a crowded map, to take the lasso and the hover in its place.

    The browser then neither tests every point as the pointer moves nor sends them all back.
    """
    figure.update_layout(
        xaxis2={"matches": "x", "anchor": "y2", "visible": False},
        yaxis2={"matches": "y", "anchor": "x2", "visible": False},
        plot_bgcolor="rgba(0,0,0,0)",
    )
    figure.add_scatter(x=[None], y=[None], mode="markers", xaxis="x2", yaxis="y2", showlegend=False)


def maps_figure(maps: Mapping[str, PatientMap], unit: str | None) -> go.Figure:
    """Maps two abreast, coloured by event time on one scale, each under its concordance."""
    rows, panel, heading = math.ceil(len(maps) / 2), 340, 62
    inside = rows * (panel + heading)
    figure = go.Figure()
    for index, (name, one) in enumerate(maps.items()):
        some = slice(None, None, -(-len(one.rows) // MOST_LAID_OUT))
        colouring = by_event_time(one.outcome.take(some), unit)
        alone = map_figure(one.xy[some], colouring, height=panel)
        if not index:  # the first map's scale and legend serve all
            figure.update_layout(
                alone.layout, height=inside + 70, margin={"t": 60, "b": 10, "l": 5}
            )
            figure.layout.legend.y = 1 - 15 / inside
            figure.layout.coloraxis.colorbar.update(lenmode="pixels", len=panel)
        n = str(index + 1) if index else ""
        row, column = divmod(index, 2)
        bottom, bare = 1 - (row + 1) / rows, {"title": {"text": ""}}
        across = {"domain": [0.51 * column, 0.51 * column + 0.49], "anchor": f"y{n}"}
        down = {"domain": [bottom, bottom + panel / inside], "anchor": f"x{n}"}
        figure.layout[f"xaxis{n}"] = _AXIS | bare | across
        figure.layout[f"yaxis{n}"] = _AXIS | bare | down
        traces = [trace for trace in alone.data if not (index and trace.showlegend)]
        figure.add_traces([trace.update(xaxis=f"x{n}", yaxis=f"y{n}") for trace in traces])
        figure.add_annotation(
            text=f"<b>{plot_label(name)}</b><br>Concordance {one.concordance.value:.3f}",
            align="left",
            **above_left(f"x{n} domain", f"y{n} domain", 1),
        )
    return figure


def above_left(xref: str, yref: str, y: float) -> dict[str, Any]:
    """The place of an annotation that starts at the left edge and sits on `y`."""
    place = {"xref": xref, "yref": yref, "x": 0, "y": y}
    return place | {"xanchor": "left", "yanchor": "bottom", "showarrow": False}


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
    figure = theme.new_figure(
        height,
        xaxis=_AXIS | {"title": {"text": "UMAP 1", "standoff": 4}},
        yaxis=_AXIS | {"title": {"text": "UMAP 2", "standoff": 4}},
        margin={"l": 30, "r": 10, "t": 56, "b": 30},
        legend={"itemclick": False, "itemdoubleclick": False, "y": 1.005},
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
        figure.layout.legend.title = {"text": colouring.title, "side": "top"}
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


def _names(ids: np.ndarray, details: Sequence[str] | None) -> np.ndarray:
    names = [f"<b>Patient {short_label(one)}</b>" for one in ids]
    if details is not None:
        names = [f"{name}<br>{plot_label(line)}" for name, line in zip(names, details, strict=True)]
    return np.array(names, object)


def _hover(
    colouring: Colouring, layer: Layer, points: np.ndarray, names: np.ndarray | None
) -> dict[str, Any]:
    lines = [] if names is None else ["%{text}"]
    if colouring.scale and not layer.colour:
        lines.append(f"{colouring.title}: %{{marker.color:{colouring.scale.format}}}")
    else:
        lines.append(": ".join(filter(None, [colouring.title, short_label(layer.name)])))
    return {
        "customdata": points.astype(np.int32),
        "text": None if names is None else names[points],
        "hovertemplate": "<br>".join(lines) + "<extra></extra>",
    }
