"""Validate: a study or a model file on other patients, or another model by the same measures."""

from dataclasses import replace
from hashlib import sha256

import streamlit as st

from consurv.api.validations import keep
from consurv.errors import InputError
from consurv.present.escaping import markdown
from consurv.present.validation import validation_title
from consurv.study.model import Model
from consurv.study.records import Study
from consurv.validation import store
from consurv.validation.external import Validated, Validation, validate
from consurv_dashboard.views.parts.centres import show_centres
from consurv_dashboard.views.parts.other_model import show_other_model
from consurv_dashboard.views.parts.second_cohort import ask_second_cohort
from consurv_dashboard.views.parts.validation_result import show_validation
from consurv_dashboard.widgets import Upload, kept, offer_removal, show_error, show_file, upload_box
from consurv_dashboard.workspace import memory, session

SECOND, CENTRES, OTHER = MODES = (
    "A second cohort",
    "Leave out centres",
    "Score another model's risks",
)
MODEL_FILE, REFUSAL = "validate.model", "validate.refused"


def take_model(upload: Upload) -> None:
    """A file that is no model leaves the one in hand as it is."""
    session.import_models()
    from consurv.study.store.model_file import load_model

    try:
        model = load_model(upload.data, f"“{upload.name}”")
        memory.remember(MODEL_FILE, (upload.name, sha256(upload.data).hexdigest(), model))
    except InputError as error:
        st.session_state[REFUSAL] = str(error)


def chosen_source() -> tuple[Study | Model | None, str]:
    """The model file if one is open, or else the study; and a key that tells it from any other."""
    if refusal := st.session_state.pop(REFUSAL, None):
        show_error(refusal)
    if opened := memory.recall(MODEL_FILE):
        name, key, model = opened
        caption = f"Model file **{markdown(name)}** · {markdown(model.summary()['Predicts'])}"
        show_file(caption, MODEL_FILE, lambda: memory.forget(MODEL_FILE))
        return model, key
    if (entry := session.current()) and entry.finished:
        study = session.require_study()
        return study, study.id
    return None, ""


@st.cache_resource(max_entries=8, show_spinner=False)
def stored(study_key: str, revision: str, _study: Study) -> tuple[list[Validation], list[str]]:
    return store.load_validations(session.study_folder(), _study.id)


def ask(source: Study | Model, key: str, can_go_back: bool) -> None:
    form = st.empty()
    with form.container():
        st.markdown(
            "A model is believed once it has worked on another hospital's patients. Give a cohort "
            "with the same predictors and endpoint. Nothing is refitted."
        )
        ready = ask_second_cohort(source, key)
        buttons = st.container(horizontal=True, vertical_alignment="center")
    if ready and buttons.button("Validate", type="primary"):
        form.empty()  # or the page would stay scrolled down, past the finding
        try:
            with st.spinner("Predicting and measuring…"):
                validated = validate(source, *ready)
        except InputError as error:
            st.session_state[REFUSAL] = str(error)
        else:
            memory.forget(f"{key}.view.")
            result = keep(validated.validation, source)
            memory.remember(f"{key}.latest", replace(validated, validation=result))
        st.rerun()
    if can_go_back:
        buttons.button("Back to the results", on_click=memory.forget, args=(f"{key}.view.asking",))
    if ready and isinstance(source, Study):
        buttons.caption("The result is saved with the study and its report. The patients are not.")


def remove(study: Study, validation: Validation) -> None:
    store.remove_result(validation, session.study_folder(), study.id)
    latest = memory.recall(f"{study.id}.latest")
    if latest and latest.validation.created == validation.created:
        memory.forget(f"{study.id}.latest")


def show_external(source: Study | Model, key: str) -> None:
    validations: dict[str, Validation] = {}
    if isinstance(source, Study):
        revision = store.validations_revision(session.study_folder(), source.id)
        saved, problems = stored(session.study_key(), revision, source)
        validations = {one.created: one for one in saved}
        for problem in problems:
            show_error(problem)
    latest: Validated | None = memory.recall(f"{key}.latest")
    if latest:
        unsaved = any(one.topic == "saving" and one.serious for one in latest.validation.notices)
        if isinstance(source, Model) or unsaved or latest.validation.created in validations:
            validations[latest.validation.created] = latest.validation
    if not validations or memory.recall(f"{key}.view.asking"):
        ask(source, key, can_go_back=bool(validations))
        return

    labels = {f"{n}. {validation_title(one)}": one for n, one in enumerate(validations.values(), 1)}
    label = list(labels)[-1]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(labels) > 1:
            choice = kept(f"{key}.view.chosen", label, among=labels)
            label = st.selectbox("Validation", list(labels)[::-1], width=440, **choice)
        chosen = labels[label]
        st.button(
            "Validate another cohort or horizon",
            icon=":material/add:",
            on_click=memory.remember,
            args=(f"{key}.view.asking", True),
        )
        if isinstance(source, Study):
            offer_removal(chosen.created, lambda: remove(source, chosen))
    show_validation(source, chosen, latest if latest and latest.validation is chosen else None)


def ask_model_file() -> None:
    upload_box("A ConSurv model file, to use in place of a study", MODEL_FILE, take_model)


heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Validate")
mode = st.segmented_control(
    "What to check",
    MODES,
    required=True,
    label_visibility="collapsed",
    **kept("validate.mode", SECOND, per_study=False),
)
source, key = chosen_source()
if source or mode == OTHER:
    turn = st.session_state.get(f"{MODEL_FILE}.turn", 0)  # a new key closes it once a file is in
    with heading.popover("Open a model file", icon=":material/folder_open:", key=f"model-{turn}"):
        ask_model_file()
if mode == OTHER:
    show_other_model(source, key)
elif mode == CENTRES and isinstance(source, Model):
    st.info("Leaving out centres refits the model, so it needs a study and not a model file.")
elif mode == CENTRES:
    show_centres(source if isinstance(source, Study) else session.require_study())
elif source:
    show_external(source, key)
else:
    ask_model_file()
    session.require_study()
