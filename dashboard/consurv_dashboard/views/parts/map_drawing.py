"""Figures that the browser draws once, not twice.

Streamlit hands plotly a figure and at once a copy of it. Plotly draws the copy again unless it can
tell that nothing changed, which takes a data revision, plain lists for arrays, and no template.
"""

from typing import Any

import numpy as np
import plotly.graph_objects as go


def drawn_once(figure: go.Figure) -> go.Figure:
    """A copy that looks the same."""
    layout = figure.layout.to_plotly_json()
    usual = layout.pop("template")["layout"]
    usual |= {key: usual[key[:5]] for key in layout if key[1:5] == "axis"}
    traces = [_with_lists(trace.to_plotly_json()) for trace in figure.data]
    layout = _merged(usual, _with_lists(layout)) | {"datarevision": 1}
    copy = go.Figure({"data": traces, "layout": layout}, _validate=False)
    copy.layout.template = None
    return copy


def _with_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_lists(one) for key, one in value.items()}
    return value.tolist() if isinstance(value, np.ndarray) else value


def _merged(usual: Any, own: Any) -> Any:
    if isinstance(usual, dict) and isinstance(own, dict):
        return usual | {key: _merged(usual.get(key), one) for key, one in own.items()}
    return own
