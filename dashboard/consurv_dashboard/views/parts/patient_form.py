"""Fields for a patient's values and for times, built from the study."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from consurv.cohort.predictor import Predictor
from consurv.patient.records import Patient, Value, new_patient
from consurv.present.escaping import markdown
from consurv.present.risk import SENTENCES, blank_label, field_label
from consurv.present.times import Times
from consurv.study.records import Study
from consurv_dashboard.views.parts.reference import reference
from consurv_dashboard.widgets import kept
from consurv_dashboard.workspace import memory

MOST_FIELDS = 100
MOST_LISTED = 5000
MOST_TIMES = 12
FIELD_WIDTH = 170
# What is typed for one patient is kept under these names, so that it can be forgotten at once.
TYPED = "patient.typed."
NEW, WHAT_IF = f"{TYPED}new", f"{TYPED}what-if"


def value_field(predictor: Predictor, value: Value, name: str) -> Value:
    """A field that starts at `value` and may be emptied. Any number is taken, to be flagged."""
    label = markdown(field_label(predictor))
    if predictor.kind == "category":
        # An empty text is no level of any column, so it can stand for "unknown".
        levels, blank = ["", *predictor.levels], blank_label(predictor)
        choice = kept(name, value or "", among=levels)
        chosen = st.selectbox(
            label, levels, format_func=lambda level: level or blank, width=FIELD_WIDTH, **choice
        )
        return chosen or None
    look: dict[str, Any] = {"format": "%g", "placeholder": "unknown", "width": FIELD_WIDTH}
    # A field that is given a `value` cannot be emptied.
    return st.number_input(label, value=None, step=1.0, **look, **kept(name, value))


def value_fields(
    study: Study, names: Sequence[str], patient: Patient | None, key: str
) -> dict[str, Value]:
    predictors = {predictor.name: predictor for predictor in study.cohort.reading.predictors}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        return {
            name: value_field(
                predictors[name], patient.value(name) if patient else None, f"{key}:{name}"
            )
            for name in names
        }


def choose_columns(
    study: Study, label: str, first: Sequence[str], default: Sequence[str], key: str
) -> list[str]:
    """Some predictors by name. `first` lead the list; any beyond its end can be typed."""
    columns = study.cohort.predictors.columns
    names = st.multiselect(
        label,
        list(dict.fromkeys([*first, *columns[:MOST_LISTED]])),
        wrap=True,
        max_selections=MOST_FIELDS,
        accept_new_options=len(columns) > MOST_LISTED,
        **kept(key, list(default)),
    )
    for name in names:
        if name not in columns:
            st.warning(f"The study has no predictor “{markdown(name)}”.")
    return [name for name in names if name in columns]


def reset_button(label: str, prefix: str) -> None:
    st.button(label, on_click=memory.forget, args=(prefix,), icon=":material/restart_alt:")


def new_patient_form(study: Study) -> Patient | None:
    """The patient typed in; None until one value is."""
    columns = study.cohort.predictors.columns
    names = list(columns[reference(study).leading])
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(SENTENCES["form"])
            reset_button("Clear for the next patient", TYPED)
        if len(names) < len(columns):
            label = f"Predictors to enter, of {len(columns):,}. To give them all, use a file."
            names = choose_columns(study, label, names, names, "patient.columns")
        values = value_fields(study, names, None, NEW)
    known = {name: value for name, value in values.items() if value is not None}
    return new_patient(study, known) if known else None


def time_field(times: Times) -> str:
    name = "patient.time"
    return st.selectbox(
        markdown(times.label("At")),
        list(dict.fromkeys([*times.offered, memory.recall(name, times.horizon)])),
        accept_new_options=True,
        help=markdown(times.hint),
        width=140,
        **kept(name, times.horizon),
    )


def times_field(times: Times, label: str, default: list[str], name: str) -> list[str]:
    return st.multiselect(
        markdown(times.label(label)),
        list(dict.fromkeys([*times.offered, *memory.recall(name, default)])),
        accept_new_options=True,
        help=markdown(times.hint),
        wrap=True,
        max_selections=MOST_TIMES,
        **kept(name, default),
    )
