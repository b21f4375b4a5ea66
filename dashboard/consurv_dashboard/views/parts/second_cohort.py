"""The form that puts a second cohort on a model's terms: columns, levels, unit and horizon."""

import streamlit as st

from consurv.cohort.endpoint.patients import select_patients
from consurv.errors import InputError
from consurv.matching.endpoints import ask_for_entry
from consurv.matching.patients import SecondCohort, match_cohort
from consurv.present.escaping import markdown
from consurv.study.model import Model
from consurv.study.records import Study, model_in_use
from consurv.validation.external import check_supported, new_patients
from consurv.words import counted
from consurv_dashboard.views.parts.cohort_file import choose_file
from consurv_dashboard.views.parts.cohort_form import ask_outcome
from consurv_dashboard.views.parts.matching_form import (
    ask_mapping,
    ask_study_unit,
    show_matching_problem,
)
from consurv_dashboard.views.parts.measures import ask_horizon
from consurv_dashboard.widgets import show_error, show_notices


def ask_second_cohort(source: Study | Model, key: str) -> tuple[SecondCohort, float] | None:
    """The cohort and the horizon, once nothing is open. `key` tells `source` from any other."""
    draft = choose_file("validate", "The second cohort")
    choices = ask_outcome(draft) if draft else None
    if not (draft and choices):
        return None
    reading, table = model_in_use(source, None).reading, draft.table
    try:
        patients = draft.kept("patients", (table, choices), lambda: select_patients(table, choices))
        ask_for_entry(reading, choices)
        if (mapping := ask_mapping(draft, reading, patients)) is None:
            return None
        given = (patients, mapping, ask_study_unit(reading, key))
        second = draft.kept("second", (key, given), lambda: match_cohort(source, *given))
        cohort = draft.kept("new", second, lambda: new_patients(source, second))
    except InputError as problem:
        show_matching_problem(draft, reading, problem)
        return None

    show_notices(second.notices)
    in_both, unit = len(second.cohort) - len(cohort), second.scale.unit
    st.markdown(
        f"Ready: **{counted(len(cohort), 'patient')}** "
        f"with {counted(cohort.outcome.events, 'event')}"
        + (f", after leaving out {in_both:,} who are in the study too." if in_both else ".")
        + "".join(f" {markdown(note)}" for note in cohort.reading.notes)
    )
    horizon = ask_horizon(source.horizon, unit, f"{key}.horizon", "study")
    horizon = source.horizon if horizon is None else horizon
    try:
        check_supported(source, cohort, horizon, unit)
    except InputError as error:
        show_error(error)
        return None
    return second, horizon
