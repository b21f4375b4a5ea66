"""Figures that the browser draws once, not twice.

Streamlit hands plotly a figure and at once a copy of it. Plotly draws the copy again unless it can
tell that nothing changed, which takes a data revision, plain lists for arrays, and no template.
"""

from typing import Any

import numpy as np
import plotly.graph_objects as go


class Finished(go.Figure):
    """A figure that is only sent. Plotly's own `to_dict` would copy each number on every click."""

    def __init__(self, parts: dict[str, Any]) -> None:
        super().__init__()
        self._parts = parts

    def to_dict(self) -> dict[str, Any]:
        return self._parts


def drawn_once(figure: go.Figure) -> Finished:
    """A copy that looks the same."""
    layout = figure.layout.to_plotly_json()
    usual = layout.pop("template")["layout"]
    usual |= {key: usual[key[:5]] for key in layout if key[1:5] == "axis"}
    traces = [_with_lists(trace.to_plotly_json()) for trace in figure.data]
    layout = _merged(usual, _with_lists(layout)) | {"datarevision": 1}
    return Finished({"data": traces, "layout": layout})


def _with_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_lists(one) for key, one in value.items()}
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.kind == "f":  # six figures are more than is drawn, and a third as much to send
        size = np.log10(np.nan_to_num(np.abs(value), nan=1).clip(1e-15, 1e5), dtype=float)
        scale = 10 ** (5 - np.floor(size))
        value = np.round(value * scale) / scale
    return value.tolist()


def _merged(usual: Any, own: Any) -> Any:
    if isinstance(usual, dict) and isinstance(own, dict):
        return usual | {key: _merged(usual.get(key), one) for key, one in own.items()}
    return own
