"""The map of patients, alone or beside others. It is plain SVG, so it needs no WebGL."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from consurv.embedding.framing import View, opening_view
from consurv.embedding.patient_map import PatientMap
from consurv.embedding.shading import shade
from consurv.plots import theme
from consurv.plots.colourings import Colouring, Layer, by_status, plain, short_label
from consurv.plots.ground import add_ground
from consurv.present.escaping import plot_label

MOST_POINTS = 2_600  # a browser draws these at once; of more, it gets a sample half this size
MOST_IN_A_PANEL = 2_000
FEWEST_POINTS = 20  # of each kind, however rare
COATS = 3
# UMAP's coordinates have no unit, so the axes carry no numbers.
_AXIS = {
    "showticklabels": False,
    "ticks": "",
    "showgrid": False,
    "showline": False,
    "automargin": False,
}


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
    view: View | None = None,
    describe: Callable[[np.ndarray], Sequence[str]] | None = None,
    height: int = 560,
    most: int = MOST_POINTS,
) -> go.Figure:
    """Patients at `xy`, in one quiet colour unless a `colouring` is given, under any `marks`.

    `describe` gives the escaped hover text of positions in `xy`, which then become the points'
    `customdata`. Without it, the figure holds only places and colours.
    """
    colouring = colouring or plain(len(xy))
    view = view or opening_view(xy, *(np.reshape(mark.xy, (-1, 2))[:1] for mark in marks))
    layers = [layer for layer in colouring.layers if layer.members.any()]
    coats = _coats(layers, view.holds(xy), most)
    drawn = max(sum(len(points) for _, points in coats), 1)
    size = float(np.clip(38 / drawn**0.26 * math.sqrt(height / 560), 3, 10))
    traces = []
    for layer, points in coats:
        marker = {"size": size * layer.size, "symbol": layer.symbol, "color": layer.colour}
        if colouring.scale and not layer.colour:
            if colouring.scale.lowest_on_top:
                points = points[np.argsort(-colouring.scale.values[points])]
            values = colouring.scale.values[points]
            marker |= {"color": values, "coloraxis": "coloraxis"}
        hover = _hover(colouring, layer, points, describe) if describe else {"hoverinfo": "skip"}
        traces.append(_scatter(xy[points], marker, showlegend=False, **hover))
    if len(layers) > 1 or marks:
        traces += [legend_key(one.name, one.symbol, one.colour or theme.INK) for one in layers]
    for mark in marks:
        marker = {"size": mark.size, "symbol": mark.symbol, "color": mark.colour}
        if not mark.symbol.endswith("open"):
            marker["line"] = {"color": "white", "width": 1.5 if mark.size > 8 else 0}
        places = np.reshape(mark.xy, (-1, 2))
        places = places[_shuffled(len(places))[:most]]
        name = plot_label(mark.name)
        traces.append(_scatter(places, marker, name=name, showlegend=True, hoverinfo="skip"))
    return _frame(colouring, view, height).add_traces(traces)


def maps_figure(
    maps: Mapping[str, PatientMap], horizon: float, when: str, group: np.ndarray | None = None
) -> go.Figure:
    """Maps two abreast, shaded by observed risk on one scale, each under its concordance."""
    rows, panel, heading = math.ceil(len(maps) / 2), 320, 62
    inside = rows * (panel + heading)
    figure, shadings = go.Figure(), {}
    for index, (name, one) in enumerate(maps.items()):
        colouring = by_status(one.outcome.status_at(horizon), when)
        alone = map_figure(one.xy, colouring, height=panel, most=MOST_IN_A_PANEL)
        if not index:  # the first map's legend serves all
            figure.update_layout(
                alone.layout, height=inside + 70, margin={"t": 60, "b": 10, "l": 5}
            )
            figure.layout.legend.y = 1 - 15 / inside
        n = str(index + 1) if index else ""
        row, column = divmod(index, 2)
        bottom, boxed = 1 - (row + 1) / rows, _AXIS | {"showline": True, "mirror": True}
        across = {"domain": [0.51 * column, 0.51 * column + 0.49], "anchor": f"y{n}"}
        down = {"domain": [bottom, bottom + panel / inside], "anchor": f"x{n}"}
        figure.layout[f"xaxis{n}"] = boxed | across | {"range": alone.layout.xaxis.range}
        figure.layout[f"yaxis{n}"] = boxed | down | {"range": alone.layout.yaxis.range}
        traces = [trace for trace in alone.data if not (index and trace.showlegend)]
        figure.add_traces([trace.update(xaxis=f"x{n}", yaxis=f"y{n}") for trace in traces])
        figure.add_annotation(
            text=f"<b>{plot_label(name)}</b><br>Concordance {one.concordance.value:.3f}",
            align="left",
            **theme.above_left(f"x{n} domain", f"y{n} domain", 1),
        )
        shadings[n] = shade(
            one.xy, one.outcome, horizon, None if group is None else group[one.rows]
        )
    add_ground(figure, shadings, when, {"lenmode": "pixels", "len": panel})
    return figure


def legend_key(name: str, symbol: str, colour: str) -> go.Scatter:
    """An entry of the legend that stays legible however small the points are."""
    return go.Scatter(
        x=[None],
        y=[None],
        mode="markers",
        name=short_label(name, 48),
        marker={"symbol": symbol, "color": colour, "size": 9},
        showlegend=True,
    )


def _frame(colouring: Colouring, view: View, height: int) -> go.Figure:
    figure = theme.new_figure(
        height,
        xaxis=_AXIS | {"range": [view.left, view.right]},
        yaxis=_AXIS | {"range": [view.bottom, view.top]},
        margin={"l": 4, "r": 4, "t": 56, "b": 4},
        legend={"itemclick": False, "itemdoubleclick": False, "y": 1.005},
        hovermode="closest",
    )
    if scale := colouring.scale:
        figure.layout.coloraxis = {
            "colorscale": scale.colours,
            "cmin": scale.low,
            "cmax": scale.high,
            "colorbar": theme.colour_bar(colouring.title) | {"tickformat": scale.format},
        }
    else:
        figure.layout.legend.title = {"text": colouring.title, "side": "top", "font": {"size": 14}}
    return figure


def _coats(layers: list[Layer], seen: np.ndarray, most: int) -> list[tuple[Layer, np.ndarray]]:
    """The points in drawing order. A few kinds take turns, so that none buries another."""
    order = _shuffled(len(seen))
    order = order[seen[order]]
    points, most = {}, most if len(order) <= most else most // 2
    for layer in layers:
        own = layer.members[order]
        points[layer] = order[own][: max(int(own[:most].sum()), FEWEST_POINTS)]
    front = sorted((one for one in layers if not one.backdrop), key=lambda one: -len(points[one]))
    coats = COATS if 1 < len(front) <= 4 else 1
    return [(layer, points[layer]) for layer in layers if layer.backdrop] + [
        (layer, points[layer][coat::coats]) for coat in range(coats) for layer in front
    ]


def _shuffled(size: int) -> np.ndarray:
    """Always alike, so that the same patients are drawn under every colouring."""
    return np.random.default_rng(0).permutation(size)


def _scatter(xy: np.ndarray, marker: dict[str, Any], **options: Any) -> dict[str, Any]:
    x, y = xy.astype(float).round(3).T
    points = {"type": "scatter", "x": x, "y": y, "mode": "markers", "marker": marker}
    return points | theme.UNDIMMED | options


def _hover(
    colouring: Colouring,
    layer: Layer,
    points: np.ndarray,
    describe: Callable[[np.ndarray], Sequence[str]],
) -> dict[str, Any]:
    if colouring.scale and not layer.colour:
        value = f"{colouring.title}: %{{marker.color:{colouring.scale.format}}}"
    else:  # "Censored" is no value of "Event time"
        title = "" if colouring.quiet else colouring.title
        value = ": ".join(filter(None, [title, short_label(layer.name)]))
    return {
        "customdata": points,
        "text": np.array(describe(points), object),
        "hovertemplate": f"%{{text}}<br>{value}<extra></extra>",
    }
