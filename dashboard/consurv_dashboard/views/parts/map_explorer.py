"""The map to explore: colour it, search it, lasso a region or click through to a patient."""

from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from consurv.embedding.finding import find_patients, places
from consurv.embedding.neighbours import NEIGHBOURS
from consurv.embedding.patient_map import MOST_LAID_OUT, PatientMap
from consurv.embedding.regions import Outline
from consurv.methods import MAIN
from consurv.plots.maps import (
    MOST_NAMED,
    Marks,
    clicked_point,
    lasso_over_glass,
    map_figure,
    outline_region,
)
from consurv.plots.study_map import EVENT_TIME, RESIDUAL, colouring_choices
from consurv.plots.theme import INK
from consurv.present.escaping import markdown
from consurv.present.maps import patient_lines
from consurv.study.records import Study
from consurv.study.store.selections import Selection
from consurv.words import counted
from consurv_dashboard.views.parts import chosen_patient, map_region
from consurv_dashboard.widgets import show_figure
from consurv_dashboard.workspace import session

LASSO, CLICK = "Lasso a region", "Open a patient"
MOST_FOUND = 25
_CLICKED = "map.clicked"
_HOW_TO_READ = {
    EVENT_TIME: "Censored patients are hollow rings: their time is no event time.",
    RESIDUAL: "Single patients surprise any model, and the censored can only do better than "
    "predicted. Look for a whole patch of strong colour, and lasso it to check.",
}


def show_explorer(study: Study) -> None:
    if (clicked := st.session_state.pop(_CLICKED, None)) is not None:
        _open(clicked)
    drawn = study.maps[MAIN]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = list(colouring_choices(study))
        label = st.selectbox(
            "Colour by", labels, key="map-colour", width=290, persist_state="session"
        )
        example = f"such as {str(study.cohort.ids[0])[:20]}"
        text = st.text_input(
            "Find a patient", placeholder=example, key="map-find", max_chars=200, width=180
        )
        tool = st.segmented_control(
            "Use the pointer to",
            [LASSO, CLICK],
            default=LASSO,
            required=True,
            key="map-tool",
            persist_state="session",
        )
    marked = _show_found(study, text)
    region = map_region.current(study)
    outline = region.outline if region else None
    figure = _figure(session.study_key(), study, label, tool, marked, outline)

    # Fixed widths, so that on a tablet the words move under the map instead of squeezing it.
    with st.container(horizontal=True, gap="medium"):
        with st.container(width=680):
            key = f"map-{map_region.turn()}"
            show_figure(
                figure,
                "map",
                key=key,
                on_select=partial(_on_select, study, figure, key),
                selection_mode=("points", "box", "lasso"),
                alt=f"Map of {counted(len(drawn.rows), 'patient')}, coloured by {label}",
            )
        with st.container():
            show_concordance(drawn)
            st.caption(
                "Each point is a patient, placed by a model that never saw them. Patients whom it "
                f"finds alike lie close together. {_HOW_TO_READ.get(label, '')}"
            )
            if len(drawn.rows) < len(study.cohort):
                st.caption(f"The map shows a random {len(drawn.rows):,} of {len(study.cohort):,}.")
            map_region.show_hint(study, tool == LASSO)
    map_region.show_region(study)
    map_region.show_saved(study)


def show_concordance(drawn: PatientMap) -> None:
    concordance = drawn.concordance
    chance = f"{concordance.chance_low:.2f} to {concordance.chance_high:.2f}"
    if concordance.is_pattern:
        verdict = (
            f"**Neighbours on this map have similar outcomes**, more so than chance ({chance})"
        )
    else:
        verdict = f"**This map shows no pattern in outcomes** beyond chance ({chance})"
    sample = f" It is measured on {MOST_LAID_OUT:,} of them." * (len(drawn.rows) > MOST_LAID_OUT)
    st.metric(
        "Neighbour concordance",
        f"{concordance.value:.3f}",
        help=f"Harrell's C when patients are ranked by the outcomes of their {NEIGHBOURS} nearest "
        f"neighbours on the map.{sample} Chance is its 95% range with the outcomes shuffled.",
    )
    st.markdown(
        f"{verdict}. Of two patients, the one whose neighbours did worse has the earlier event "
        f"{100 * concordance.value:.0f} times in 100."
    )


def _show_found(study: Study, text: str) -> tuple[int, ...]:
    """Say what the search found, and return the rows to mark: else, the patient last opened."""
    if not text.strip():
        chosen = chosen_patient.chosen()
        return () if chosen is None else (chosen,)
    rows, ids = _find(study.id, study, text), study.cohort.ids
    if len(rows) == 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            line = markdown(patient_lines(study, rows)[0])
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


def _on_select(study: Study, figure: go.Figure, key: str) -> None:
    picked = st.session_state[key]["selection"]
    # The outline, not the points: it holds under another colouring, and can be kept.
    if picked["lasso"]:
        corners = tuple(zip(picked["lasso"][-1]["x"], picked["lasso"][-1]["y"], strict=True))
    elif picked["box"]:
        (left, right), (top, bottom) = picked["box"][-1]["x"], picked["box"][-1]["y"]
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
    else:
        for point in picked["points"][:1]:
            at = clicked_point(figure, point["curve_number"], point["point_index"])
            if at is not None:
                st.session_state[_CLICKED] = int(study.maps[MAIN].rows[at])
        map_region.choose(study, map_region.current(study))  # so that the click counts once
        return
    map_region.choose(study, Selection("", corners))


def _open(row: int) -> None:
    chosen_patient.choose(row)
    st.switch_page("views/patient.py")


@st.cache_resource(max_entries=16, show_spinner=False)
def _find(study_id: str, _study: Study, text: str) -> np.ndarray:
    return find_patients(_study.cohort.ids, text)


@st.cache_resource(max_entries=8, show_spinner=False)
def _lines(study_id: str, _study: Study) -> list[str] | None:
    rows = _study.maps[MAIN].rows
    return patient_lines(_study, rows) if len(rows) <= MOST_NAMED else None


@st.cache_resource(max_entries=12, show_spinner=False)
def _figure(
    study_key: str,
    _study: Study,
    label: str,
    tool: str,
    marked: tuple[int, ...],
    outline: Outline | None,
) -> go.Figure:
    drawn, ids = _study.maps[MAIN], _study.cohort.ids
    marks = []
    if marked:
        name = f"Patient {ids[marked[0]]}" if len(marked) == 1 else "Found"
        marks.append(Marks(name, places(drawn, np.array(marked)), colour=INK, size=26))
    figure = map_figure(
        drawn.xy,
        colouring_choices(_study)[label](),
        marks,
        ids=ids[drawn.rows],
        details=_lines(_study.id, _study),
        hover=True,
    )
    if outline:
        outline_region(figure, outline)
    if tool == LASSO and len(drawn.rows) > MOST_NAMED:
        lasso_over_glass(figure)
    # Streamlit takes no clicks while the lasso is in hand, hence the two tools.
    return figure.update_layout(dragmode="lasso" if tool == LASSO else "pan")
