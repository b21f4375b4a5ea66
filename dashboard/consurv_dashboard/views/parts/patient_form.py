"""Fields for a patient's values and for times, built from the study."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from consurv.cohort.predictor import Predictor
from consurv.errors import InputError
from consurv.evaluation.horizon import round_ticks
from consurv.patient.batch import read_time
from consurv.patient.records import Patient, Value, new_patient
from consurv.present.axes import time_axis
from consurv.present.escaping import markdown
from consurv.present.patient import value_text
from consurv.study.records import Study
from consurv.words import duration
from consurv_dashboard.views.parts.reference import reference

MOST_FIELDS = 100
MOST_LISTED = 5000
FIELD_WIDTH = 205


def value_field(predictor: Predictor, value: Value, key: str) -> Value:
    """A field that starts at `value` and may be emptied. Any number is taken, to be flagged."""
    label = markdown(predictor.name)
    common: dict[str, Any] = {"key": key, "width": FIELD_WIDTH, "persist_state": "session"}
    if predictor.kind == "category":
        # An empty text is no level of any column, so it can stand for "unknown".
        levels = ["", *predictor.levels]
        unknown = "(left blank)" if "unknown" in map(str.casefold, levels) else "unknown"
        chosen = st.selectbox(
            label,
            levels,
            levels.index(str(value)) if value in levels else 0,
            format_func=lambda level: level or unknown,
            **common,
        )
        return chosen or None
    if key not in st.session_state:
        st.session_state[key] = value  # a field that is given a value cannot be emptied
    span = f"{value_text(predictor.low)} to {value_text(predictor.high)}"
    return st.number_input(
        f"{label} ({span})",
        value=None,
        step=1.0,
        format="%g",
        placeholder="unknown",
        **common,
    )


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
        default,
        max_selections=MOST_FIELDS,
        accept_new_options=len(columns) > MOST_LISTED,
        key=key,
    )
    for name in names:
        if name not in columns:
            st.warning(f"The study has no predictor “{markdown(name)}”.")
    return [name for name in names if name in columns]


def new_patient_form(study: Study) -> Patient | None:
    """The patient typed in; None until one value is."""
    columns = study.cohort.predictors.columns
    names = list(columns[reference(study).leading])
    with st.container(border=True):
        st.caption("Enter what you know. The cohort's range is in brackets; the rest stay unknown.")
        if len(names) < len(columns):
            label = f"Predictors to enter, of {len(columns):,}. To give them all, use a file."
            names = choose_columns(study, label, names, names, f"new-columns:{study.id}")
        values = value_fields(study, names, None, f"new:{study.id}")
    known = {name: value for name, value in values.items() if value is not None}
    return new_patient(study, known) if known else None


class Times:
    """Round times by their labels, and whatever else the user types in the unit of the axes."""

    def __init__(self, study: Study, end: float) -> None:
        unit = study.cohort.reading.endpoint.unit
        self.axis = time_axis(unit, end)
        ticks = round_ticks(self.axis.scale(end), self.axis.unit)[1:]
        early = [1, 2, 3] if self.axis.unit == "years" else []
        times = sorted(time * self.axis.divisor for time in {*ticks, *early})
        self.horizon = duration(study.horizon, unit)
        offered = {duration(time, unit): float(time) for time in times if time <= end}
        offered[self.horizon] = study.horizon
        self.offered = dict(sorted(offered.items(), key=lambda item: item[1]))
        self.hint = f"Choose one, or type a number of {markdown(self.axis.unit or 'time units')}."

    def read(self, label: str) -> float:
        if label in self.offered:
            return self.offered[label]
        time = read_time(label.strip().removesuffix(self.axis.unit or "")) * self.axis.divisor
        if time == 0:
            raise InputError("Choose a time after 0.")
        return time
