"""Three checks on the map: against controls, against the method's claim, against its ablations."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st

from consurv.embedding.distances import DistanceByTime, distance_by_time
from consurv.errors import InputError
from consurv.methods import ABLATIONS, MAIN
from consurv.plots.distances import distance_figure
from consurv.plots.maps import maps_figure
from consurv.present import map_checks as words
from consurv.present.axes import cohort_axis
from consurv.present.escaping import markdown
from consurv.study.records import RAW_MAP, SHUFFLED_MAP, Study
from consurv.words import duration
from consurv_dashboard.views.parts.map_drawing import drawn_once
from consurv_dashboard.views.parts.progress import show_follow_up
from consurv_dashboard.views.parts.subgroup_view import show_finding
from consurv_dashboard.widgets import kept, show_error, show_figure, show_table
from consurv_dashboard.workspace import session

BOTH, ONE = "Both had the event", "One was censored later"


def show_controls(study: Study) -> None:
    if SHUFFLED_MAP not in study.maps:
        st.write(
            "UMAP draws shapes in anything, even noise. To see what noise looks like here, train "
            "the same study with the outcomes shuffled across patients. The same run maps the raw "
            "features, which shows what the model added. It takes about as long as training did."
        )
        _offer("Train on shuffled outcomes", "controls", session.add_controls)
        return
    show_finding(words.against_shuffled(study))
    show_figure(_maps(session.study_key(), study, (MAIN, SHUFFLED_MAP)), "map-against-shuffled")
    show_finding(words.against_raw(study))
    show_figure(_maps(session.study_key(), study, (MAIN, RAW_MAP)), "map-against-raw-features")
    table = words.concordance_table(study, (MAIN, SHUFFLED_MAP, RAW_MAP))
    show_table(table, "control-maps-concordance")


def show_ablations(study: Study) -> None:
    st.write(
        "What does ConSurv's contrastive term add? An ablation is the same network on the same "
        "folds, trained without that term or with another in its place."
    )
    for name in ABLATIONS:
        if name in study.failures:
            st.warning(f"{markdown(name)} gave no result. {markdown(study.failures[name])}")
    if missing := [name for name in ABLATIONS if name not in study.methods]:
        _offer("Train the ablations", "methods", lambda: session.add_methods(missing))
    if not (ready := [name for name in ABLATIONS if name in study.maps]):
        return
    show_finding(words.against_ablations(study, ready))
    show_figure(_maps(session.study_key(), study, (MAIN, *ready)), "ablation-maps")
    show_table(words.concordance_table(study, (MAIN, *ready)), "ablation-maps-concordance")


def show_distances(study: Study) -> None:
    st.write(
        "ConSurv's claim is that patients with similar outcomes lie close together. If so, the "
        "further apart two patients' event times, the further apart they are in the embedding."
    )
    kind = st.segmented_control(
        "Pairs of patients", [BOTH, ONE], required=True, **kept("map-pairs", BOTH)
    )
    trends = {}
    for name in (MAIN, *ABLATIONS, RAW_MAP):
        if name in study.maps:
            both = _distances(session.study_key(), study, name)
            trends[name] = both.both_events if kind == BOTH else both.one_censored
    show_finding(words.distance_claim(trends[MAIN]))
    if not len(trends[MAIN].gap):
        return
    show_figure(
        distance_figure(trends, cohort_axis(study.cohort), kind == ONE), "distance-against-time"
    )
    st.caption(
        "Each point is the median of a bin of pairs, and the band holds the middle half of "
        "ConSurv's pairs. Both patients of a pair were held out of the model that placed them. "
        "Distances are in the embedding itself, not on its two-dimensional map."
        + " One patient was still event-free when last seen, so the true gap is longer."
        * (kind == ONE)
    )
    show_table(words.correlation_table(trends), "distance-correlations")


def _offer(label: str, kind: str, start: Callable[[], None]) -> None:
    if not show_follow_up(kind) and st.button(label, type="primary"):
        try:
            start()
        except (InputError, OSError) as error:
            show_error(error)
        else:
            st.rerun()


@st.cache_resource(max_entries=6, show_spinner=False)
def _maps(study_key: str, _study: Study, names: tuple[str, ...]) -> go.Figure:
    when = duration(_study.horizon, _study.cohort.reading.endpoint.unit)
    maps = {name: _study.maps[name] for name in names}
    return drawn_once(maps_figure(maps, _study.horizon, when, _study.cohort.group))


@st.cache_resource(max_entries=20, show_spinner=False)
def _distances(study_key: str, _study: Study, name: str) -> DistanceByTime:
    return distance_by_time(
        _study.maps[name].embedding, _study.cohort.outcome, _study.fold, _study.cohort.group
    )
