"""A file of new patients in, a file of risks out."""

import streamlit as st

from consurv.cohort.table import Table, read_table
from consurv.errors import InputError
from consurv.patient.batch import RiskTable, predict_table
from consurv.present.escaping import markdown
from consurv.present.patient import file_summary
from consurv.present.times import Times
from consurv.study.progress import Progress
from consurv.study.records import Study
from consurv_dashboard.views.parts.patient_form import times_field
from consurv_dashboard.widgets import download_table, kept, kept_upload, show_error, show_table
from consurv_dashboard.workspace import memory

MOST_COLUMNS_SHOWN = 60
_RESULT = "patient.risks"


def show_patient_file(study: Study, method: str, times: Times) -> None:
    label = "A file with a row a patient and the study's predictors as columns"
    upload = kept_upload(label, "patient.file")
    template = study.cohort.predictors.iloc[:0].copy()
    template.insert(0, study.cohort.reading.choices.id or "id", [], allow_duplicates=True)
    download_table(template, "new patients", "Download an empty file with the right columns")
    labels = times_field(times, "Risk by", [times.horizon], "patient.file-times")
    explained = st.checkbox(
        "Add each predictor's contribution to the risk at the first time",
        **kept("patient.explained", False),
    )
    if upload is None or not labels:
        memory.forget(_RESULT)
        st.info("Upload a file and choose a time. The risks will appear here, ready to download.")
        return

    # Kept for this visitor alone: a cache would be shared between visitors.
    wanted = (method, upload, labels, explained)
    if memory.recall(_RESULT, (None,))[0] != wanted:
        try:
            at = [f"{times.read(label):.15g}" for label in labels]
            table = read_table(upload.data, upload.name)
            memory.remember(_RESULT, (wanted, _predict(study, method, table, at, explained)))
        except InputError as error:
            show_error(error)
            return
    risks = memory.recall(_RESULT)[1]
    st.markdown("  \n".join(map(markdown, file_summary(risks))))
    show_table(risks.table.iloc[:, :MOST_COLUMNS_SHOWN].round(3), "risks", download=risks.table)


def _predict(study: Study, method: str, table: Table, at: list[str], explained: bool) -> RiskTable:
    bar = st.progress(0.0, "Predicting…")

    def show(step: Progress) -> None:
        bar.progress(step.fraction, step.message)

    try:
        return predict_table(study, table, at, method=method, explained=explained, on_progress=show)
    finally:
        bar.empty()
