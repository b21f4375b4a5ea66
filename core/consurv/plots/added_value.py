"""What added columns are worth for decisions."""

import plotly.graph_objects as go

from consurv.inference.added_value import WITH, WITHOUT, Gain
from consurv.plots.calibration import decision_curves_figure


def added_value_figure(gain: Gain, when: str) -> go.Figure:
    """One method's decision curves, with and without. `when` is the horizon in words."""
    curves = {"With the addition": gain.decision[WITH], "Reference alone": gain.decision[WITHOUT]}
    return decision_curves_figure(curves, when)
