"""Validate: the study on a second cohort, or any other model's risks by the same measures."""

import streamlit as st

from consurv.errors import InputError
from consurv.failures import describe
from consurv.notices import Notice
from consurv.present.validation import validation_title
from consurv.study.records import Study
from consurv.validation import store as validation_store
from consurv.validation.external import Validated, Validation, validate
from consurv.validation.store import validation_id
from consurv_dashboard.views.parts.other_model import show_other_model
from consurv_dashboard.views.parts.second_cohort import ask_second_cohort
from consurv_dashboard.views.parts.validation_result import show_validation
from consurv_dashboard.widgets import show_error, show_notices
from consurv_dashboard.workspace import session

MODES = ("Try the study on a second cohort", "Score another model's risks")
# The study whose form is open, and the last validation made here: (study's id, it, why unsaved).
ASKING, LATEST = "validate.asking", "validate.latest"


@st.cache_resource(max_entries=8, show_spinner=False)
def stored(study_key: str, revision: str, _study: Study) -> tuple[list[Validation], list[str]]:
    return validation_store.load_validations(session.study_folder(), _study.id)


def ask(study: Study, can_go_back: bool) -> None:
    st.markdown(
        "A model is believed once it has worked on another hospital's patients. Give a cohort "
        "with the same predictors and endpoint. Nothing is refitted."
    )
    ready = ask_second_cohort(study)
    buttons = st.container(horizontal=True, vertical_alignment="center")
    if ready and buttons.button("Validate", type="primary"):
        try:
            with st.spinner("Predicting and measuring…"):
                validated = validate(study, *ready)
        except InputError as error:
            show_error(error)
            return
        unsaved = None
        try:
            validation_store.save_validation(validated.validation, session.study_folder(), study.id)
        except OSError as error:
            unsaved = f"This result is not saved, and will not be in the report. {describe(error)}"
        st.session_state.update({LATEST: (study.id, validated, unsaved), ASKING: None})
        st.rerun()
    if can_go_back:
        buttons.button("Back to the results", on_click=st.session_state.pop, args=(ASKING, None))
    if ready:
        buttons.caption("The result is saved with the study and its report. The patients are not.")


def remove(study: Study, validation: Validation) -> None:
    validation_store.remove_validation(validation, session.study_folder(), study.id)
    st.session_state.pop(LATEST, None)


def show_external(study: Study) -> None:
    revision = validation_store.validations_revision(session.study_folder(), study.id)
    validations, problems = stored(session.study_key(), revision, study)
    study_id, latest, unsaved = st.session_state.get(LATEST, (None, None, None))
    patients: Validated | None = latest if study_id == study.id else None
    if patients and unsaved:
        validations, problems = [*validations, patients.validation], [*problems, unsaved]
    show_notices(Notice("storage", problem) for problem in problems)
    if not validations or st.session_state.get(ASKING) == study.id:
        ask(study, can_go_back=bool(validations))
        return

    chosen = validations[-1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(validations) > 1:
            labels = {f"{n}. {validation_title(one)}": one for n, one in enumerate(validations, 1)}
            chosen = labels[st.selectbox("Validation", list(labels)[::-1], width=440)]
        st.button(
            "Validate another cohort or horizon",
            icon=":material/add:",
            on_click=st.session_state.update,
            args=({ASKING: study.id},),
        )
        entry = session.current()
        if entry and session.visitor().manages(entry):
            with st.popover("Remove", icon=":material/delete:"):
                st.button(
                    "Remove it from the study and its report", on_click=remove, args=(study, chosen)
                )
    made = patients and (validation_id(patients.validation), patients.validation.created)
    show_validation(
        study, chosen, patients if made == (validation_id(chosen), chosen.created) else None
    )


st.title("Validate")
mode = st.segmented_control(
    "What to check",
    MODES,
    default=MODES[0],
    required=True,
    label_visibility="collapsed",
    key="validate-mode",
    persist_state="session",
)
if mode == MODES[0]:
    show_external(session.require_study())
else:
    entry = session.current()
    show_other_model(session.require_study() if entry and entry.finished else None)
