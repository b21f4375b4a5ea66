"""A file of new patients in, a file of risks out."""

import streamlit as st

from consurv.errors import InputError
from consurv.patient.batch import RiskTable, predict_table
from consurv.present.escaping import markdown
from consurv.present.patient import file_summary
from consurv.present.times import Times
from consurv.study.progress import Progress
from consurv.study.records import Study
from consurv_dashboard.views.parts.cohort_file import choose_file
from consurv_dashboard.views.parts.matching_form import ask_mapping, show_matching_problem
from consurv_dashboard.views.parts.patient_form import times_field
from consurv_dashboard.widgets import download_table, kept, show_table

MOST_COLUMNS_SHOWN = 60


def show_patient_file(study: Study, method: str, times: Times) -> None:
    reading = study.cohort.reading
    label = "A file with a row a patient and the study's predictors as columns"
    draft = choose_file("predict", label, examples=False)
    template = study.cohort.predictors.iloc[:0].copy()
    template.insert(0, reading.choices.id or "id", [], allow_duplicates=True)
    download_table(template, "new patients", "Download an empty file with the right columns")
    labels = times_field(times, "Risk by", [times.horizon], "patient.file-times")
    explained = st.checkbox(
        "Add each predictor's contribution to the risk at the first time",
        **kept("patient.explained", False),
    )
    if draft is None or not labels:
        st.info("Upload a file and choose a time. The risks will appear here, ready to download.")
        return
    if (mapping := ask_mapping(draft, reading)) is None:
        return

    def predict() -> RiskTable:
        at, bar = [f"{times.read(label):.15g}" for label in labels], st.progress(0.0, "Predicting…")

        def show(step: Progress) -> None:
            bar.progress(step.fraction, step.message)

        try:
            return predict_table(
                study,
                draft.table,
                at,
                method=method,
                mapping=mapping,
                explained=explained,
                on_progress=show,
            )
        finally:
            bar.empty()

    try:
        # Kept with the upload: a cache would be shared between visitors.
        wanted = (study.id, draft.table, method, mapping, labels, explained)
        risks = draft.kept("risks", wanted, predict)
    except InputError as problem:
        show_matching_problem(draft, reading, problem)
        return
    st.markdown("  \n".join(map(markdown, file_summary(risks))))
    show_table(risks.table.iloc[:, :MOST_COLUMNS_SHOWN].round(3), "risks", download=risks.table)
