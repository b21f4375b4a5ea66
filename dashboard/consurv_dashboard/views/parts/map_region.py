"""A region of the map: who is there, how they fared, and keeping it with the study."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from consurv.embedding.regions import Difference, Outline, differences
from consurv.errors import InputError
from consurv.methods import MAIN
from consurv.observed import observed_risk
from consurv.plots.groups import subgroup_figure
from consurv.present.escaping import markdown
from consurv.present.maps import patients_table
from consurv.present.spreadsheets import csv_bytes
from consurv.present.subgroups import DrawnGroups, drawn_groups
from consurv.study.records import Study
from consurv.study.store import selections
from consurv.study.store.selections import Selection
from consurv.words import counted, duration, number
from consurv_dashboard.views.parts.subgroup_view import show_distances, split_by_selection
from consurv_dashboard.widgets import file_name, show_error, show_figure, show_table
from consurv_dashboard.workspace import session

THIS_REGION = "This region"
MOST_COLUMNS = 10
_REGION, _TURN = "map.region", "map.turn"


@dataclass(frozen=True, eq=False)
class _Findings:
    rows: np.ndarray
    groups: DrawnGroups
    figure: go.Figure
    differences: list[Difference]


def current(study: Study) -> Selection | None:
    """The region on show. Its name is empty until it is saved."""
    study_id, region = st.session_state.get(_REGION, (None, None))
    return region if study_id == study.id else None


def choose(study: Study, region: Selection | None) -> None:
    st.session_state[_REGION] = (study.id, region)
    st.session_state[_TURN] = turn() + 1


def turn() -> int:
    """Part of the map's key: a new one makes the browser forget its own lasso."""
    return st.session_state.get(_TURN, 0)


def show_hint(study: Study, lasso: bool) -> None:
    """Beside the map: what the pointer does, or that there is a region to read about below."""
    if region := current(study):
        patients = counted(len(region.rows(study)), "patient")
        st.markdown(f"**{patients}** in the outlined region, described below.")
        st.button("Clear the region", on_click=choose, args=(study, None))
    elif lasso:
        st.markdown(":material/lasso_select: Draw around some points to see who is there.")
    if not lasso:
        st.markdown(":material/ads_click: Click a point to open that patient.")


def show_region(study: Study) -> None:
    region = current(study)
    if region is None:
        return
    found = _findings(session.study_key(), study, region.name or THIS_REGION, region.outline)
    if found is None:
        st.info("No patient is in this region. Draw around some points of the map.")
        return
    st.subheader(markdown(region.name or THIS_REGION), anchor=False)
    st.markdown(_in_words(study, found))
    st.caption(
        "A region chosen by eye is exploratory, so it gets no p-value: among many possible "
        "regions, some stand out by chance. Test what you find in other patients."
    )
    _offer_keeping(study, region)
    show_figure(found.figure, "region-curves")
    if found.differences:
        _show_differences(found.differences)
    show_distances(found.groups, "region")


def show_saved(study: Study) -> None:
    saved, problems = selections.load_selections(session.study_folder(), study)
    for problem in problems:
        st.warning(markdown(problem))
    if not saved:
        return
    st.subheader("Saved selections", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by_name = {one.name: one for one in saved}
        one = by_name[st.selectbox("Selection", list(by_name), key="map-saved", width=260)]
        st.button("Show on the map", on_click=choose, args=(study, one))
        _offer_subgroups(one, "saved")
        visitor, entry = session.visitor(), session.current()
        if entry and (visitor.manages(entry) or one.owner == visitor.signature):
            with st.popover("Delete", key=f"map-delete-{turn()}"):
                st.markdown(f"Delete **{markdown(one.name)}** from this study?")
                st.button("Delete the selection", on_click=_delete, args=(study, one))


def _in_words(study: Study, found: _Findings) -> str:
    cohort, rows, group = study.cohort, found.rows, found.groups.subgroups.groups[0]
    endpoint = cohort.reading.endpoint
    when = markdown(duration(study.horizon, endpoint.unit))
    predicted = 100 * study.held_out_risk()[rows].mean()
    text = (
        f"**{counted(group.patients, 'patient')}** with {counted(group.events, 'event')} in all. "
        f"The model predicts {markdown(endpoint.event_name)} by {when} for "
        f"**{predicted:.0f} in 100** of them."
    )
    if group.distance_until < found.groups.subgroups.horizon:
        return f"{text} Too few of them remain at risk then to say what happened."
    curve = observed_risk(cohort.outcome.take(rows))
    observed = 100 * curve.at(study.horizon)
    low, high = (100 * end for end in curve.band_at(study.horizon))
    interval = f", 95% interval {low:.0f} to {high:.0f}" if high > low else ""
    return f"{text} Observed: **{observed:.0f} in 100** (Kaplan-Meier{interval})."


def _offer_keeping(study: Study, region: Selection) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    if region.name:
        with row:
            st.markdown(":material/check: Saved with the study.", width="content")
            _offer_subgroups(region, "region")
    else:
        with (
            row.form("map-save", border=False, width=400),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            name = st.text_input("Name this selection", max_chars=selections.LONGEST_NAME)
            wanted = st.form_submit_button("Save", icon=":material/bookmark:")
        if wanted:
            _save(study, name, region.outline)
    row.download_button(
        "Download these patients",
        lambda: csv_bytes(patients_table(study, region.rows(study))),
        file_name(region.name or "region", ".csv"),
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )


def _offer_subgroups(selection: Selection, where: str) -> None:
    if st.button("Use on Subgroups", key=f"map-subgroups-{where}"):
        split_by_selection("subgroups", selection.name)
        st.switch_page("views/subgroups.py")


def _save(study: Study, name: str, outline: Outline) -> None:
    folder, owner = session.study_folder(), session.visitor().signature
    try:
        choose(study, selections.save_selection(folder, study, name, outline, owner))
    except (InputError, OSError) as error:
        show_error(error)
    else:
        st.rerun()


def _delete(study: Study, selection: Selection) -> None:
    try:
        selections.delete_selection(session.study_folder(), study, selection.name)
    except OSError as error:
        show_error(error)
    else:
        choose(study, None if current(study) == selection else current(study))


def _show_differences(found: list[Difference]) -> None:
    of_all = f" These are the top {MOST_COLUMNS} of {len(found):,}." * (len(found) > MOST_COLUMNS)
    st.markdown(
        "**What sets them apart** (standardised difference): how far the region is from everyone "
        f"else, in standard deviations. About 0.2 is small and 0.8 is large.{of_all}"
    )

    def value(one: Difference, amount: float) -> str:
        return number(amount) if one.level is None else f"{amount:.0%}"

    shown = [
        {
            "Column": one.column,
            "Compared by": "mean" if one.level is None else f"share: {one.level}",
            "In the region": value(one, one.inside),
            "Everyone else": value(one, one.outside),
            "Difference": f"{one.standardised:+z.2f}"
            if math.isfinite(one.standardised)
            else "no overlap",
        }
        for one in found[:MOST_COLUMNS]
    ]
    whole = pd.DataFrame([vars(one) for one in found])
    show_table(pd.DataFrame(shown), "region-differences", download=whole)


@st.cache_resource(max_entries=16, show_spinner=False)
def _findings(study_key: str, _study: Study, name: str, outline: Outline) -> _Findings | None:
    cohort, region = _study.cohort, Selection(name, outline)
    rows = region.rows(_study)
    if not len(rows):
        return None
    split = region.split(_study)
    groups = drawn_groups(cohort, split, {MAIN: _study.methods[MAIN].curves}, _study.horizon)
    others = np.flatnonzero(split.codes == 1)
    found = differences(cohort.predictors, rows, others)
    found += differences(cohort.descriptors, rows, others)
    found.sort(key=lambda one: -abs(one.standardised))
    return _Findings(rows, groups, subgroup_figure(groups), found)
