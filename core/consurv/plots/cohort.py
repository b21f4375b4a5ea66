"""The whole cohort's observed curve."""

import plotly.graph_objects as go

from consurv.cohort.records import Cohort
from consurv.observed import observed_risk
from consurv.plots.survival import observed_traces, survival_figure
from consurv.present.axes import time_axis


def cohort_figure(cohort: Cohort) -> go.Figure:
    """Survival with its 95% band and censoring marks."""
    curve, endpoint = observed_risk(cohort.outcome), cohort.reading.endpoint
    axis = time_axis(endpoint.unit, float(curve.times[-1]))
    title = "Alive" if endpoint.all_cause_death else f"Free of {endpoint.event_name}"
    figure = survival_figure(axis, title, height=360)
    return figure.add_traces(observed_traces(curve, axis)).update_layout(showlegend=False)
