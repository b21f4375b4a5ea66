"""The open region's outline, as a style sheet over the map.

Streamlit draws a figure afresh at any change, and the map is the slowest thing on its page. So the
map carries an unseen sheet of its own size, from which the style cuts the outline.
"""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from consurv.embedding.regions import Outline
from consurv.plots.theme import INK
from consurv.present.regions import NamedRegion

_UNSEEN = "rgba(0,0,0,0)"
_USUAL_SHAPE = (2, 1)  # of the map on screen, which only sways the line's thickness


def add_sheet(figure: go.Figure) -> None:
    whole = {"xref": "x domain", "yref": "y domain", "x0": 0, "x1": 1, "y0": 0, "y1": 1}
    figure.add_shape(type="rect", fillcolor=_UNSEEN, line={"width": 0}, **whole)
    figure.layout.newselection.line.color = _UNSEEN  # or an old lasso would be in the picture


def show_outline(
    key: str, figure: go.Figure, outline: Outline | None, named: Sequence[NamedRegion]
) -> None:
    """On the map with this key, and around the region's card if it has one."""
    inked = f"stroke: {INK} !important; stroke-width: 2px !important; stroke-opacity: 1 !important"
    rules = {
        ":is(.selectionlayer, .outline-controllers)": "display: none",
        ".select-outline": inked,
    }
    if outline:
        fill = f"fill: {INK} !important; fill-opacity: 1 !important"
        rules[".shapelayer path"] = f"{fill}; clip-path: {_band(figure, outline)} fill-box"
    for nth, region in enumerate(named, 1):
        if region.outline == outline:
            rules[f".treemap:nth-child({nth}) .surface"] = inked
    sheet = "".join(f".st-key-{key} {part} {{{rule}}}" for part, rule in rules.items())
    st.html(f"<style>{sheet}</style>")


def _band(figure: go.Figure, outline: Outline) -> str:
    """A CSS polygon that runs out along one side of the outline, and back along the other."""
    layout = figure.to_dict()["layout"]
    (left, right), (bottom, top) = layout["xaxis"]["range"], layout["yaxis"]["range"]
    corners = 100 * (np.array([*outline, outline[0]]) - (left, top)) / (right - left, bottom - top)
    turn = np.arctan2(*(np.diff(corners, axis=0) * _USUAL_SHAPE).T).repeat(2)
    ends, aside = corners.repeat(2, axis=0)[1:-1], np.column_stack([np.cos(turn), -np.sin(turn)])
    points = np.vstack([np.hstack([ends, aside]), np.hstack([ends, -aside])[::-1]])
    places = (f"calc({x:.2f}% + {dx:.1f}px) calc({y:.2f}% + {dy:.1f}px)" for x, y, dx, dy in points)
    return f"polygon({','.join(places)})"
