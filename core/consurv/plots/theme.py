"""The one look of every figure."""

from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

INK = "#1f2933"
MUTED = "#6b7785"
GRID = "#e8edf2"

# Okabe and Ito's palette for colour-blind readers, with its yellow darkened for white paper, and
# four more. Past eight, the shapes do much of the work.
PALETTE = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c7a00"),
    *("#6a3d9a", "#a6143c", "#86c440", "#8a949e"),
)
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "star", "cross")
SEQUENTIAL = "Viridis"
UNDIMMED = {"unselected": {"marker": {"opacity": 1}}}  # by a lasso around other points

_AXIS = {
    "gridcolor": GRID,
    "linecolor": "#b8c2cc",
    "tickcolor": "#b8c2cc",
    "showline": True,
    "ticks": "outside",
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 10, "font": {"size": 14}},
}
TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": '"Source Sans", Helvetica, Arial, sans-serif', "size": 14, "color": INK},
        "colorway": PALETTE,
        "colorscale": {"sequential": SEQUENTIAL},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "margin": {"l": 60, "r": 20, "t": 40, "b": 50},
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}, "namelength": -1},
    }
)


def new_figure(height: int = 420, **layout: Any) -> go.Figure:
    """An empty figure in ConSurv's look."""
    # Streamlit fills in its own backgrounds unless the figure itself names them.
    paper = {"paper_bgcolor": "white", "plot_bgcolor": "white"}
    return go.Figure(layout={"template": TEMPLATE, "height": height, **paper, **layout})


def plot_config(name: str = "figure") -> dict[str, Any]:
    """Plotly's toolbar, for pages and the report: no link out, and a picture fit for print."""
    return {
        "displaylogo": False,
        "showSendToCloud": False,
        "toImageButtonOptions": {"format": "png", "filename": name, "scale": 4},
    }


def colour_bar(title: str) -> dict[str, Any]:
    """`title` must be escaped."""
    heading = {"text": title, "side": "right", "font": {"size": 13}}
    return {"title": heading, "thickness": 12, "outlinewidth": 0, "tickfont": {"size": 12}}


def above_left(xref: str, yref: str, y: float) -> dict[str, Any]:
    """The place of an annotation that starts at the left edge and sits on `y`."""
    place = {"xref": xref, "yref": yref, "x": 0, "y": y}
    return place | {"xanchor": "left", "yanchor": "bottom", "showarrow": False}


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def dash(index: int) -> str:
    return DASHES[index % len(DASHES)]


def symbol(index: int) -> str:
    return SYMBOLS[index % len(SYMBOLS)]


def translucent(hex_colour: str, opacity: float = 0.15) -> str:
    red, green, blue = hex_to_rgb(hex_colour)
    return f"rgba({red},{green},{blue},{opacity})"
