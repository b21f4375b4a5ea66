"""The whole cohort's observed curve."""

import plotly.graph_objects as go

from consurv.cohort.names import names_age
from consurv.cohort.origin import from_origin
from consurv.cohort.records import Cohort
from consurv.observed import Observed, observed_risk
from consurv.plots import theme
from consurv.plots.survival import observed_traces, survival_figure
from consurv.present.axes import TimeAxis, time_axis
from consurv.words import capitalised


def cohort_figure(cohort: Cohort) -> go.Figure:
    """Survival, or with competing events each one's risk, with 95% bands and censoring marks."""
    curve, endpoint = observed_risk(cohort.outcome), cohort.reading.endpoint
    figure, axis = _figure(cohort, curve)
    if endpoint.competing_name:
        other, name = observed_risk(cohort.outcome, cause=2), capitalised(endpoint.competing_name)
        traces = observed_traces(
            other, axis, name, theme.PALETTE[1], dash="dash", marks=False, risk=True
        )
        figure.add_traces(traces).update_layout(showlegend=True, yaxis_title_text="Risk")
    if endpoint.entry:
        figure.update_layout(xaxis_title_text=axis.title.replace("Time", "Time from entry", 1))
    return figure


def origin_figure(cohort: Cohort) -> go.Figure | None:
    """With delayed entry, the curve on the file's own time scale. Otherwise None."""
    if not (found := from_origin(cohort)):
        return None
    figure, axis = _figure(cohort, found.curve)
    start, end = axis.scale(found.start), axis.scale(float(found.curve.times[-1]))
    scale = "Age" if names_age(cohort.reading.choices.time or "") else "Time from the origin"
    return figure.update_xaxes(range=[start, end], title_text=axis.title.replace("Time", scale, 1))


def _figure(cohort: Cohort, curve: Observed) -> tuple[go.Figure, TimeAxis]:
    endpoint, competing = cohort.reading.endpoint, cohort.outcome.causes > 1
    axis, name = time_axis(endpoint.unit, float(curve.times[-1])), endpoint.event_name
    title = "Alive" if endpoint.all_cause_death else f"Free of {name}"
    figure = survival_figure(axis, f"Risk of {name}" if competing else title, height=360)
    traces = observed_traces(curve, axis, capitalised(name) if competing else title, risk=competing)
    return figure.add_traces(traces).update_layout(showlegend=False), axis
