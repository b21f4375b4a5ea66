"""The map to explore: colour it, search it, zoom, open a region or click through to a patient.

Streamlit draws a changed figure afresh, which would undo a zoom made in the browser. So the view
is kept here, where it also decides which of a large cohort's points are drawn.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from consurv.embedding.finding import find_patients, places
from consurv.embedding.framing import View
from consurv.embedding.regions import Outline
from consurv.methods import MAIN
from consurv.plots.maps import MOST_POINTS, Marks
from consurv.plots.study_map import EVENT_TIME, RESIDUAL, colouring_choices, guided_map
from consurv.present import maps as words
from consurv.present.escaping import markdown
from consurv.present.maps import MapGuide
from consurv.study.records import Study
from consurv.words import counted
from consurv_dashboard.views.parts import chosen_patient, map_region
from consurv_dashboard.views.parts.map_drawing import drawn_once
from consurv_dashboard.views.parts.map_outline import add_sheet, show_outline
from consurv_dashboard.views.parts.map_region import OpenRegion
from consurv_dashboard.views.parts.subgroup_view import show_finding
from consurv_dashboard.widgets import kept, show_figure
from consurv_dashboard.workspace import memory, session

LASSO, CLICK, ZOOM = "Lasso a region", "Open a patient", "Zoom in"
MOST_FOUND = 25
_CLICKED, _VIEW = "map.clicked", "map.view"
# Streamlit takes no click on a point while the lasso is in hand, hence the separate tools.
_TOOLS = {
    LASSO: ("lasso", ":material/lasso_select: Click a card, or draw around some points."),
    CLICK: ("pan", ":material/ads_click: Click a point to open that patient."),
    ZOOM: ("select", ":material/zoom_in: Drag a box over the part that you want to enlarge."),
}
_HOW_TO_READ = {
    EVENT_TIME: "Censored patients are hollow rings: their time is no event time.",
    RESIDUAL: "Single patients surprise any model, and the censored can only do better than "
    "predicted. Look for a whole patch of strong colour, and lasso it to check.",
}


@st.fragment
def show_explorer(study: Study) -> None:
    if (clicked := st.session_state.pop(_CLICKED, None)) is not None:
        _open(clicked)
    drawn, guide = study.maps[MAIN], _guide(session.study_key(), study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = list(colouring_choices(study))
        label = st.selectbox(
            "Colour by", labels, width=290, **kept("map-colour", labels[0], among=labels)
        )
        text = st.text_input(
            "Find a patient",
            placeholder=f"such as {str(study.cohort.ids[0])[:20]}",
            max_chars=200,
            width=180,
            **kept("map-find", ""),
        )
        tool = st.segmented_control(
            "Use the pointer to", list(_TOOLS), required=True, **kept("map-tool", LASSO)
        )
    marked, region = _show_found(study, text), map_region.current()
    view = memory.recall(_VIEW, guide.view)
    if not drawn.concordance.is_pattern:
        st.warning(words.concordance_finding(drawn)[0], icon=":material/warning:")
    _show_state(study, tool, view, marked)

    outline = region.outline if region else None
    # A saved selection is part of the figure, and so of its picture.
    in_figure = outline if region and region.saved else None
    figure = _figure(session.study_key(), study, label, tool, marked, view, in_figure)
    key = f"map-{map_region.turn()}"
    show_figure(
        figure,
        "map",
        key=key,
        on_select=partial(_on_select, study, figure, key, tool),
        selection_mode=("points", "box", "lasso"),
        config={"doubleClick": False},
        alt=f"Map of {counted(len(drawn.rows), 'patient')}, coloured by {label}",
    )
    show_outline(key, figure, outline, guide.regions)
    notes = words.how_to_read(study, guide), words.who_is_drawn(study, view, MOST_POINTS)
    st.caption(markdown(" ".join([*notes, _HOW_TO_READ.get(label, "")])))
    map_region.offer_named(guide.regions)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        value, about = f"{drawn.concordance.value:.3f}", words.concordance_help(drawn)
        st.metric("Neighbour concordance", value, help=about, width="content")
        with st.container():
            show_finding(words.concordance_finding(drawn))
    map_region.show_region(study)
    map_region.show_saved(study)


def _show_state(study: Study, tool: str, view: View, marked: tuple[int, ...]) -> None:
    """One line over the map: what is open, and the ways back."""
    drawn, region = study.maps[MAIN], map_region.current()

    def offer(label: str, icon: str, act: Callable[[], None]) -> None:
        st.button(label, on_click=act, icon=f":material/{icon}:", type="tertiary")

    with st.container(horizontal=True, vertical_alignment="center"):
        if region:
            patients = counted(len(region.selection.rows(study)), "patient")
            st.markdown(f"**{patients}** in the outlined region (see below).", width="content")
            offer("Clear the region", "close", partial(map_region.choose, None))
            if (around := View.around(np.array(region.outline), 0.1)) != view:
                offer("Zoom to the region", "zoom_in", partial(_zoom, around))
        if not region or tool != LASSO:
            st.markdown(_TOOLS[tool][1], width="content")
        everyone = np.vstack([drawn.xy, places(drawn, np.array(marked, int))])
        if not view.holds(everyone).all():
            offer("Show everyone", "zoom_out", partial(_zoom, View.around(everyone)))


def _show_found(study: Study, text: str) -> tuple[int, ...]:
    """Say what the search found, and return the rows to mark: else, the patient last opened."""
    if not text.strip():
        chosen = chosen_patient.chosen()
        return () if chosen is None else (chosen,)
    rows, ids = _find(session.study_key(), study, text), study.cohort.ids
    if len(rows) == 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            line = markdown(words.patient_lines(study, rows)[0])
            st.markdown(f"★ **Patient {markdown(ids[rows[0]])}**: {line}.", width="content")
            if st.button("Open this patient", icon=":material/person:"):
                _open(int(rows[0]))
    elif len(rows):
        first = ", ".join(markdown(one) for one in ids[rows[:5]]) + (", …" if len(rows) > 5 else "")
        st.info(f"{len(rows):,} identifiers contain that ({first}). Type one in full.")
    else:
        numbered = study.cohort.reading.choices.id is None
        hint = " This file has none, so patients go by their row number." if numbered else ""
        st.info(f"No patient has the identifier “{markdown(text)}”.{hint}")
    return tuple(rows.tolist()) if len(rows) <= MOST_FOUND else ()


def _on_select(study: Study, figure: go.Figure, key: str, tool: str) -> None:
    picked, region = st.session_state[key]["selection"], map_region.current()
    if picked["lasso"]:
        # The outline, not the points: it holds those who are not drawn too, and can be kept.
        corners = tuple(zip(picked["lasso"][-1]["x"], picked["lasso"][-1]["y"], strict=True))
        region = OpenRegion(corners)
    elif picked["box"]:
        _zoom(View(*sorted(picked["box"][-1]["x"]), *sorted(picked["box"][-1]["y"])))
    elif picked["points"] and "id" in picked["points"][0]:
        named = _guide(session.study_key(), study).regions[int(picked["points"][0]["id"])]
        region = OpenRegion(named.outline, named.name)
    elif picked["points"] and tool == CLICK:
        point = picked["points"][0]
        if points := figure.to_dict()["data"][point["curve_number"]].get("customdata"):
            st.session_state[_CLICKED] = int(study.maps[MAIN].rows[points[point["point_index"]]])
    # After a click on a card, plotly's lasso fails until the map is drawn again.
    map_region.choose(region, redraw=not picked["lasso"] or region == map_region.current())


def _zoom(view: View) -> None:
    if view.left < view.right and view.bottom < view.top:
        memory.remember(_VIEW, view)


def _open(row: int) -> None:
    chosen_patient.choose(row)
    st.switch_page("views/patient.py")


@st.cache_resource(max_entries=16, show_spinner=False)
def _find(study_key: str, _study: Study, text: str) -> np.ndarray:
    return find_patients(_study.cohort.ids, text)


@st.cache_resource(max_entries=8, show_spinner="Reading the map…")
def _guide(study_key: str, _study: Study) -> MapGuide:
    return words.map_guide(_study)


@st.cache_resource(max_entries=24, show_spinner=False)
def _figure(
    study_key: str,
    _study: Study,
    label: str,
    tool: str,
    marked: tuple[int, ...],
    view: View,
    outline: Outline | None,
) -> go.Figure:
    marks = []
    if marked:
        name = f"Patient {_study.cohort.ids[marked[0]]}" if len(marked) == 1 else "Found"
        xy = places(_study.maps[MAIN], np.array(marked))
        marks.append(Marks(name, xy, colour="#00875a", size=28))
    colouring = colouring_choices(_study)[label]()
    figure = guided_map(_study, _guide(study_key, _study), colouring, marks, view, outline)
    figure.layout.dragmode, figure.layout.selectdirection = _TOOLS[tool][0], "d"
    # As Streamlit would set it, which would cost a second drawing.
    figure.layout.clickmode = "event+select" if tool == CLICK else "event"
    figure.layout.xaxis.fixedrange = figure.layout.yaxis.fixedrange = True
    add_sheet(figure)
    return drawn_once(figure)
