"""Adjusting a model to the site on which it was just validated."""

import contextlib
from pathlib import Path

import streamlit as st

import consurv
from consurv.api.validations import keep
from consurv.documents.calculator.page import check_calculator
from consurv.errors import InputError
from consurv.plots.calibration import calibration_figure
from consurv.present.escaping import markdown
from consurv.present.recalibration import HOW_IT_IS_DONE, describe_recalibration
from consurv.present.scores import CALIBRATION_HELP
from consurv.study.model import Model
from consurv.study.records import Study, model_in_use
from consurv.study.store.model_file import model_bytes
from consurv.validation.external import Validated, Validation
from consurv.validation.store import load_recalibrations, read_alike
from consurv.validation.updating import Update, recalibrate
from consurv_dashboard.views.parts.measures import plot_columns, show_wrapped
from consurv_dashboard.widgets import download, show_error, show_figure, show_notices
from consurv_dashboard.workspace import memory, session


def show_recalibration(
    source: Study | Model, validation: Validation, patients: Validated | None
) -> None:
    name = f"validate.recalibrated-{validation.created}"
    update = memory.recall(name) or _stored(source, validation)
    if update:
        _show(source, update, validation)
        return
    st.markdown(
        "A model often ranks another hospital's patients well, while its risks there are too "
        "high or too low. Recalibration adjusts the risks to this cohort, and gives a new model "
        "for use at its site. The present model stays as it is."
    )
    if patients is None:
        st.info("The second cohort's patients are not stored. Validate it again to recalibrate.")
    elif st.button("Recalibrate to this site", type="primary"):
        try:
            with st.spinner("Adjusting and cross-validating…"):
                update = keep(recalibrate(source, patients.second, validation.horizon), source)
        except InputError as error:
            show_error(error)
        else:
            memory.remember(name, update)
            st.rerun()


def _stored(source: Study | Model, validation: Validation) -> Update | None:
    if not isinstance(source, Study):
        return None
    stored, _ = load_recalibrations(session.study_folder(), source.id)
    return next((one for one in stored if read_alike(one, validation)), None)


def _show(source: Study | Model, update: Update, validation: Validation) -> None:
    account = describe_recalibration(update)
    st.markdown(markdown(account.finding))
    show_notices(notice for notice in account.notices if notice not in validation.notices)
    model = update.applied_to(model_in_use(source, None))
    name = f"model for {Path(update.reading.file_name).stem}"
    label = "Save the new model" if update.recalibration else "Save the model with this finding"
    with st.container(horizontal=True):
        download(label, lambda: model_bytes(model), name, ".consurv", type="primary")
        with contextlib.suppress(InputError):  # an old or very wide model gives none
            check_calculator(model)
            download("Download its calculator", lambda: consurv.calculator(model), name, ".html")
    show_notices(model.export_notices)
    left, right = plot_columns("recalibration")
    with left:
        if any(scores.calibration for scores in account.scores.values()):
            show_figure(calibration_figure(account.scores, account.when), "recalibration")
            st.caption(CALIBRATION_HELP)
    with right:
        show_wrapped(account.measures, "recalibration measures")
        st.caption(HOW_IT_IS_DONE)
