"""A region of the map: who is there, how they fared, and keeping it with the study."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from consurv.embedding.regions import Outline
from consurv.errors import InputError
from consurv.plots.groups import subgroup_figure
from consurv.present import regions as words
from consurv.present.escaping import markdown
from consurv.present.regions import NamedRegion, RegionAccount
from consurv.present.spreadsheets import spreadsheet_bytes
from consurv.study.records import Study
from consurv.study.store import selections
from consurv.study.store.selections import Selection
from consurv_dashboard.views.parts.map_drawing import drawn_once
from consurv_dashboard.views.parts.subgroup_view import (
    show_distances,
    show_finding,
    split_by_selection,
)
from consurv_dashboard.widgets import bound, download, kept, show_error, show_figure, show_table
from consurv_dashboard.workspace import memory, session

THIS_REGION = "This region"
_REGION, _TURN = "map.region", "map.turn"


@dataclass(frozen=True)
class OpenRegion:
    outline: Outline
    name: str = THIS_REGION
    saved: bool = False

    @property
    def selection(self) -> Selection:
        return Selection(self.name, self.outline)


def current() -> OpenRegion | None:
    return memory.recall(_REGION)


def choose(region: OpenRegion | None, *, redraw: bool = True) -> None:
    memory.remember(_REGION, region)
    st.session_state[_TURN] = turn() + redraw


def turn() -> int:
    """Part of the map's key: a new one makes the browser forget its own lasso or click."""
    return st.session_state.get(_TURN, 0)


def offer_named(regions: Sequence[NamedRegion]) -> None:
    """The cards again, for the keyboard and for screen readers."""
    by_label = {
        f"{n}. {one}": OpenRegion(one.outline, one.name) for n, one in enumerate(regions, 1)
    }
    shown = next((label for label, one in by_label.items() if one == current()), None)
    if regions:
        choice = bound("map-named", shown, lambda label: choose(by_label.get(label)))
        hint = "From left to right"
        st.selectbox("Open a region", list(by_label), None, placeholder=hint, **choice)


def show_region(study: Study) -> None:
    if (region := current()) is None:
        return
    label = region.name if region.saved else THIS_REGION
    if (found := _account(session.study_key(), study, label, region.outline)) is None:
        st.info("No patient is in this region. Draw around some points of the map.")
        return
    account, figure = found
    st.subheader(markdown(region.name), anchor=False)
    show_finding(account.finding)
    st.caption(words.EXPLORATORY)
    _offer_keeping(study, region)
    show_figure(figure, "region-curves")
    if account.differences:
        show_finding(words.differences_help(account.differences))
        whole = pd.DataFrame(map(vars, account.differences))
        show_table(
            words.differences_in_words(account.differences), "region-differences", download=whole
        )
    show_distances(account.groups, "region")


def show_saved(study: Study) -> None:
    saved, problems = selections.load_selections(session.study_folder(), study)
    for problem in problems:
        st.warning(markdown(problem))
    if not saved:
        return
    st.subheader("Saved selections", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by_name = {one.name: one for one in saved}
        choice = kept("map-saved", saved[0].name, among=by_name)
        one = by_name[st.selectbox("Selection", list(by_name), width=260, **choice)]
        st.button(
            "Show on the map",
            on_click=choose,
            args=(OpenRegion(one.outline, one.name, True),),
        )
        _offer_subgroups(one.name, "saved")
        visitor, entry = session.visitor(), session.current()
        if entry and (visitor.manages(entry) or one.owner == visitor.signature):
            with st.popover("Delete", key=f"map-delete-{turn()}"):
                st.markdown(f"Delete **{markdown(one.name)}** from this study?")
                st.button("Delete the selection", on_click=_delete, args=(study, one))


def _offer_keeping(study: Study, region: OpenRegion) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    if region.saved:
        with row:
            st.markdown(":material/check: Saved with the study.", width="content")
            _offer_subgroups(region.name, "region")
    else:
        with (
            row.form("map-save", border=False, width=400),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            name = st.text_input("Name this selection", max_chars=selections.LONGEST_NAME)
            wanted = st.form_submit_button("Save", icon=":material/bookmark:")
        if wanted:
            _save(study, name, region.outline)
    with row:
        download(
            "Download these patients",
            lambda: spreadsheet_bytes(words.patients_table(study, region.selection.rows(study))),
            region.name,
            ".csv",
        )


def _offer_subgroups(name: str, where: str) -> None:
    if st.button("Use on Subgroups", key=f"map-subgroups-{where}"):
        split_by_selection("subgroups", name)
        st.switch_page("views/subgroups.py")


def _save(study: Study, name: str, outline: Outline) -> None:
    folder, owner = session.study_folder(), session.visitor().signature
    try:
        saved = selections.save_selection(folder, study, name, outline, owner)
    except (InputError, OSError) as error:
        show_error(error)
    else:
        choose(OpenRegion(outline, saved.name, True))
        st.rerun()


def _delete(study: Study, selection: Selection) -> None:
    try:
        selections.delete_selection(session.study_folder(), study, selection.name)
    except OSError as error:
        show_error(error)
    else:
        gone = current() == OpenRegion(selection.outline, selection.name, True)
        choose(None if gone else current())


@st.cache_resource(max_entries=16, show_spinner=False)
def _account(
    study_key: str, _study: Study, name: str, outline: Outline
) -> tuple[RegionAccount, go.Figure] | None:
    if not (account := words.region_account(_study, outline, name)):
        return None
    figure = subgroup_figure(account.groups)
    figure.layout.yaxis.automargin = False  # it fits, and widening it would cost a second drawing
    return account, drawn_once(figure)
