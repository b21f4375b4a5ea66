"""The one look of every figure, and the axis that every figure of time shares."""

from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from consurv.present.escaping import plot_label
from consurv.words import per_year

INK = "#1f2933"
MUTED = "#6b7785"
GRID = "#e8edf2"

# After Okabe and Ito's palette for colour-blind readers, with its yellow darkened for white paper.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c7a00")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "star", "cross")
SEQUENTIAL = "Viridis"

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


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def dash(index: int) -> str:
    return DASHES[index % len(DASHES)]


def symbol(index: int) -> str:
    return SYMBOLS[index % len(SYMBOLS)]


def translucent(hex_colour: str, opacity: float = 0.15) -> str:
    red, green, blue = hex_to_rgb(hex_colour)
    return f"rgba({red},{green},{blue},{opacity})"


@dataclass(frozen=True)
class TimeAxis:
    """How a cohort's times are drawn: `axis.scale(times)` is in `axis.unit`."""

    unit: str | None
    divisor: float = 1.0

    def scale(self, times: Any) -> Any:
        return times / self.divisor

    @property
    def label(self) -> str:
        """The unit, escaped for plotly."""
        return plot_label(self.unit or "time units")

    @property
    def title(self) -> str:
        return f"Time ({self.label})" if self.unit else "Time (in the file's unit)"


def time_axis(unit: str | None, longest: float) -> TimeAxis:
    """Follow-up of over two years in days or weeks, or over five in months, is drawn in years."""
    year = per_year(unit)
    if year and longest > year * (5 if unit == "months" else 2):
        return TimeAxis("years", year)
    return TimeAxis(unit)
