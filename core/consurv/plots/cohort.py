"""The whole cohort's Kaplan-Meier curve."""

import plotly.graph_objects as go

from consurv.cohort.records import Endpoint
from consurv.observed import KaplanMeier
from consurv.plots.survival import kaplan_meier_traces, survival_figure
from consurv.plots.theme import time_axis


def cohort_figure(curve: KaplanMeier, outcome: Endpoint) -> go.Figure:
    """Survival with its 95% band and censoring marks."""
    axis = time_axis(outcome.unit, float(curve.times[-1]))
    title = "Alive" if outcome.all_cause_death else f"Free of {outcome.event_name}"
    figure = survival_figure(axis, title, height=360)
    return figure.add_traces(kaplan_meier_traces(curve, axis)).update_layout(showlegend=False)
