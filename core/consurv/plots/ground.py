"""What lies under and around a map's points: the shading, and the regions with their names."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import plotly.graph_objects as go

from consurv.embedding.framing import View
from consurv.embedding.regions import Outline
from consurv.embedding.shading import Shading
from consurv.plots import theme
from consurv.present.escaping import plot_label
from consurv.present.regions import NamedRegion

CARD_HEIGHT = 62  # with up to three lines
LINE_HEIGHT = 16
LINE_LENGTH = 29  # a longer one would shrink the card's text in a narrow window
CARD_GAP = 10
LOWER, HIGHER = ("#d6e9f6", "#7db9e3"), ("#fcd9bd", "#ee7f4f")  # pale, and at the scale's end
_TINTS = {-1: ("#e3f0f9", LOWER[1]), 0: ("#f5f7fa", "#cbd3dc"), 1: ("#fde8d8", HIGHER[1])}


def add_ground(
    figure: go.Figure,
    shadings: Mapping[str, Shading],
    when: str,
    bar: dict[str, Any],
    opacity: float = 1,
) -> None:
    """Shade the maps whose axes have these suffixes, on one scale that is white at the cohort's."""
    grounds = {
        n: one.cohort_risk + (one.risk - one.cohort_risk) * one.strength
        for n, one in shadings.items()
        if not one.is_empty
    }
    if not grounds:
        return
    usual = next(iter(shadings.values())).cohort_risk
    values = np.stack(list(grounds.values()))
    reach = float(np.abs(values - usual).max())
    # A side with no shading keeps a short stretch of the scale.
    low = max(min(float(values.min()), usual - reach / 2), 0)
    high = min(max(float(values.max()), usual + reach / 2), 1)
    stops = np.array([low, (2 * usual + low) / 3, usual, (2 * usual + high) / 3, high])
    colours = [*LOWER[::-1], "#ffffff", *HIGHER]
    ticks = [f"{low:.0%}", f"{usual:.0%}<br>(all)", f"{high:.0%}"]
    figure.layout.coloraxis2 = {
        "colorscale": list(zip(((stops - low) / (high - low)).tolist(), colours, strict=True)),
        "cmin": low,
        "cmax": high,
        "colorbar": theme.colour_bar(f"Shading: observed risk by {plot_label(when)}")
        | {"tickvals": [low, usual, high], "ticktext": ticks}
        | bar,
    }
    for n, z in grounds.items():
        figure.add_heatmap(
            x=shadings[n].x,
            y=shadings[n].y,
            z=z.T.astype(float).round(3),
            xaxis=f"x{n}",
            yaxis=f"y{n}",
            coloraxis="coloraxis2",
            zsmooth="fast",
            opacity=opacity,
            hoverinfo="skip",
        )


def add_cards(figure: go.Figure, regions: Sequence[NamedRegion], view: View) -> None:
    """Name the regions in a row above the map and a row below, each with a line to its place.

    A card is a one-tile treemap: its text shrinks to fit, and it takes a click under any tool.
    """
    if not regions:
        return
    layout = figure.layout
    taller = LINE_HEIGHT * max(max(len(_card_lines(one)) for one in regions) - 3, 0)
    layout.height += 2 * taller
    inside = layout.height - layout.margin.t - layout.margin.b
    room = (view.top - view.bottom) * CARD_GAP / inside
    edges = layout.yaxis.range = view.bottom - room, view.top + room
    card = (CARD_HEIGHT + taller) / inside
    layout.yaxis.domain = card, 1 - card
    reach = 0.49 / max(-(-len(regions) // 2), 2)
    pointers, cards = [], []
    for index, (region, (middle, top)) in enumerate(zip(regions, _slots(regions), strict=True)):
        domain = {"x": [middle - reach, middle + reach], "y": [1 - card, 1] if top else [0, card]}
        cards.append(_card(region) | {"ids": [str(index)], "domain": domain})
        if view.holds(np.array(region.centre)):
            start = view.left + middle * (view.right - view.left), edges[top]
            pointers.append((start, region.centre))
    borders = [region.outline for region in regions]
    line = {"color": "#52606d", "width": 1.2}
    rings = {
        "size": [0, 11, 0] * len(pointers),
        "color": "white",
        "opacity": 1,
        "line": line | {"width": 2},
    }
    figure.add_traces(
        [
            outline_trace(borders, {"color": "#aab4bf", "width": 1, "dash": "dot"}),
            _lines(pointers, line) | {"mode": "lines+markers", "marker": rings} | theme.UNDIMMED,
            *cards,
        ]
    )


def outline_trace(outlines: Sequence[Outline], line: dict[str, Any]) -> dict[str, Any]:
    return _lines([(*outline, outline[0]) for outline in outlines], line)


def _lines(paths: Sequence[Outline], line: dict[str, Any]) -> dict[str, Any]:
    # A trace, not shapes: after a shape that is sized in pixels, plotly's lasso reports pixels.
    x, y = np.reshape([xy for path in paths for xy in (*path, (np.nan, np.nan))], (-1, 2)).T
    quiet = {"showlegend": False, "hoverinfo": "skip"}
    return {"type": "scatter", "x": x, "y": y, "mode": "lines", "line": line} | quiet


def _slots(regions: Sequence[NamedRegion]) -> list[tuple[float, int]]:
    """Each card's middle, from 0 to 1, and row (1 is the top), so that the lines are shortest."""
    rows = len(regions) // 2, len(regions) - len(regions) // 2
    slots = [((slot + 0.5) / size, top) for top, size in enumerate(rows) for slot in range(size)]
    corners = np.vstack([region.outline for region in regions])
    centres = (np.array([one.centre for one in regions]) - corners.min(axis=0)) / np.ptp(
        corners, axis=0
    )
    lengths = np.linalg.norm((centres[:, None] - np.array(slots)) * (2, 1), axis=2)
    orders = np.array(list(permutations(range(len(slots)))))
    best = orders[lengths[np.arange(len(slots)), orders].sum(axis=1).argmin()]
    return [slots[index] for index in best]


def _card_lines(region: NamedRegion) -> list[str]:
    joined = (re.sub(r"(?<=[<≥=]) ", "\u00a0", line) for line in region.lines)
    traits = (part for line in joined for part in textwrap.wrap(line, LINE_LENGTH))
    return [f"<b>{plot_label(region.risk)}</b> · {region.size}", *map(plot_label, traits)]


def _card(region: NamedRegion) -> dict[str, Any]:
    fill, edge = _TINTS[region.side]
    border = {"color": edge, "width": 1}
    return {
        "type": "treemap",
        "labels": [plot_label(region.name)],
        "parents": [""],
        "text": ["<br>".join(_card_lines(region))],
        "textinfo": "text",
        "textposition": "middle center",
        "textfont": {"size": 14, "color": theme.INK},
        "hovertemplate": f"{plot_label(region.name)}<br>{plot_label(region.detail)}<extra></extra>",
        # A tile without a pattern, however empty, makes plotly draw the whole figure twice.
        "marker": {"colors": [fill], "cornerradius": 6, "line": border}
        | {"pattern": {"shape": ["-"], "solidity": 0, "bgcolor": fill}},
        "pathbar": {"visible": False},
        "tiling": {"pad": 0},
    }
