"""Cohort: a file, its outcome and predictors, and the reading of it to check before training."""

from functools import partial

import streamlit as st

from consurv.cohort.build import build_cohort
from consurv.cohort.endpoint.patients import rows_left_out
from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.plots.cohort import cohort_figure
from consurv.present.cohort import facts, notices, patient_flow, read_back
from consurv.present.cohort_tables import baseline_table
from consurv.present.escaping import markdown
from consurv.study.checks import check_trainable
from consurv.study.records import Settings
from consurv.words import counted
from consurv_dashboard.views.parts.cohort_file import Draft, choose_file
from consurv_dashboard.views.parts.cohort_form import ask_outcome, show_problem
from consurv_dashboard.views.parts.cohort_predictors import ask_predictors
from consurv_dashboard.widgets import (
    download_table,
    show_error,
    show_figure,
    show_notices,
    show_table,
)
from consurv_dashboard.workspace import session


def read(draft: Draft) -> Cohort | None:
    st.subheader("Outcome")
    if ask_outcome(draft) is None:
        return None
    try:
        return draft.kept("cohort", draft.choices, lambda: build_cohort(draft.table, draft.choices))
    except InputError as error:
        show_problem(draft, error)
        st.button("Undo the columns put back", on_click=lambda: draft.change(include=()))
        return None


def show_verdict(cohort: Cohort, sentence: str) -> None:
    st.success(markdown(sentence), icon=":material/check_circle:")
    notes = list(cohort.reading.notes)
    if not cohort.reading.endpoint.unit:
        notes.append("The file does not say what unit its times are in. Choose it above.")
    if notes:
        st.markdown("\n".join(f"- {markdown(note)}" for note in notes))
    try:
        check_trainable(cohort, Settings())
    except InputError as error:
        show_error(error)
        return
    show_notices(notices(cohort))
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Continue to Train", type="primary", icon=":material/arrow_forward:"):
            st.switch_page("views/train.py")
        st.caption("Check the sentence above against what you know, and the predictors below.")


def show_flow(draft: Draft, cohort: Cohort) -> None:
    reading, table = cohort.reading, draft.table
    st.markdown("**From the file to the analysis**")
    st.dataframe(
        patient_flow(reading),
        hide_index=True,
        column_config={"Rows": st.column_config.NumberColumn(format="localized", width="small")},
    )
    if reading.flow:
        rows = partial(rows_left_out, table, reading.choices)
        download_table(rows, "rows left out", "Download the rows left out")
    st.caption(markdown(reading.endpoint.definition))


def show_cohort(draft: Draft, cohort: Cohort) -> None:
    parts = read_back, facts, cohort_figure, baseline_table
    sentence, metrics, figure, baseline = draft.kept(
        "overview", draft.choices, lambda: [part(cohort) for part in parts]
    )
    with st.container():
        show_verdict(cohort, sentence)
    for cell, (label, value) in zip(st.columns(len(metrics)), metrics.items(), strict=True):
        cell.metric(label, markdown(value), border=True)
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.markdown("**Survival of the whole cohort** (Kaplan-Meier)")
        show_figure(figure, "cohort survival")
        st.caption("The band is the 95% interval. Ticks mark patients whose follow-up ended.")
    with right:
        show_flow(draft, cohort)

    st.subheader("Predictors")
    ask_predictors(draft, cohort.reading)
    if len(baseline):
        st.subheader("Baseline characteristics")
        listed, total = baseline["Characteristic"].nunique(), len(cohort.reading.predictors)
        if listed < total:
            st.caption(f"The first {listed} of {counted(total, 'predictor')}.")
        show_table(baseline, "baseline characteristics", rows=16)


st.title("Cohort")
st.caption(
    "Upload a table with a row for each patient: how long they were followed, whether they had "
    "the event, and what was known at the start. It stays on the machine that runs ConSurv."
)
draft = choose_file("cohort")
cohort = read(draft) if draft else None
session.set_cohort(cohort)
if draft and cohort:
    show_cohort(draft, cohort)
