"""A file of new patients in, a file of risks out."""

import streamlit as st

from consurv.cohort.table import Table, read_table
from consurv.errors import InputError
from consurv.patient.batch import RiskTable, predict_table
from consurv.present.escaping import markdown
from consurv.present.patient import file_summary
from consurv.study.records import Study
from consurv_dashboard.views.parts.patient_form import Times
from consurv_dashboard.widgets import download_table, show_error, show_notices, show_table

MOST_COLUMNS_SHOWN = 60
_KEPT = "patient_file.result"


def show_patient_file(study: Study, times: Times) -> None:
    upload = st.file_uploader("A file with a row a patient and the study's predictors as columns")
    template = study.cohort.predictors.iloc[:0].copy()
    template.insert(0, study.cohort.reading.choices.id or "id", [], allow_duplicates=True)
    download_table(template, "new patients", "Download an empty file with the right columns")
    labels = st.multiselect(
        "Risk by", list(times.offered), [times.horizon], accept_new_options=True, help=times.hint
    )
    explained = st.checkbox("Add each predictor's contribution to the risk at the first time")
    if upload is None or not labels:
        st.session_state.pop(_KEPT, None)
        st.info("Upload a file and choose a time. The risks will appear here, ready to download.")
        return

    # Kept in this tab alone: a cache would be shared between visitors.
    wanted = (study.id, upload.file_id, labels, explained)
    if st.session_state.get(_KEPT, (None,))[0] != wanted:
        try:
            at = [f"{times.read(label):.15g}" for label in labels]
            table = read_table(upload.getvalue(), upload.name)
            st.session_state[_KEPT] = wanted, _predict(study, table, at, explained)
        except InputError as error:
            show_error(error)
            return
    predictions = st.session_state[_KEPT][1]
    st.markdown("  \n".join(map(markdown, file_summary(predictions))))
    show_notices(predictions.notices)
    result = predictions.table
    shown = result.iloc[:, :MOST_COLUMNS_SHOWN].round(3)
    show_table(shown, "risks", download=result)


def _predict(study: Study, table: Table, at: list[str], explained: bool) -> RiskTable:
    bar = st.progress(0.0, "Predicting…")
    try:
        return predict_table(
            study,
            table,
            at,
            explained=explained,
            on_progress=lambda step: bar.progress(step.fraction, step.message),
        )
    finally:
        bar.empty()
