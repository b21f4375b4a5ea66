"""Cohort: a file, its outcome and predictors, and the reading of it to check before training."""

from functools import partial
from typing import Any

import streamlit as st

from consurv.cohort.build import build_cohort
from consurv.cohort.endpoint.patients import rows_left_out
from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.plots.cohort import cohort_figure, origin_figure
from consurv.present.cohort import facts, origin_in_words, patient_flow, read_back
from consurv.present.cohort_tables import baseline_table
from consurv.present.escaping import markdown
from consurv.present.sample_size import size_notices
from consurv.questions import Question
from consurv.study.checks import check_trainable
from consurv.study.records import Settings
from consurv.words import counted
from consurv_dashboard.views.parts.cohort_draft import Draft
from consurv_dashboard.views.parts.cohort_file import choose_file
from consurv_dashboard.views.parts.cohort_form import ask_outcome, settled
from consurv_dashboard.views.parts.cohort_predictors import ask_exceptions, ask_predictors
from consurv_dashboard.views.parts.cohort_questions import show_problem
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
    said_already = ask_outcome(draft) is None
    try:
        settled(draft)
        return draft.kept("cohort", draft.choices, lambda: build_cohort(draft.table, draft.choices))
    except InputError as problem:
        if not said_already:
            show_problem(draft, problem)
        if not isinstance(problem, Question):  # leaving a column out may be the remedy
            ask_exceptions(draft, draft.columns, draft.columns)
        return None


def show_reading(draft: Draft, cohort: Cohort) -> None:
    sentence = draft.kept("sentence", cohort, lambda: read_back(cohort))
    st.success(markdown(sentence), icon=":material/check_circle:")
    notes = list(cohort.reading.notes)
    if not cohort.reading.endpoint.unit:
        notes.append("The file does not say what unit its times are in. Choose it above.")
    if notes:
        st.markdown("\n".join(f"- {markdown(note)}" for note in notes))


def offer_next_step(draft: Draft, cohort: Cohort) -> None:
    try:
        check_trainable(cohort, Settings())
    except InputError as error:
        show_error(error)
        return
    size = draft.kept("sample size", cohort, lambda: size_notices(cohort))
    show_notices([*cohort.notices, *(notice for notice in size if notice.serious)])
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Continue to Train", type="primary", icon=":material/arrow_forward:"):
            st.switch_page("views/train.py")
        st.caption(
            "First check the outcome's sentence, and the curve below, against what you know."
        )


def show_flow(draft: Draft, cohort: Cohort) -> None:
    reading = cohort.reading
    st.markdown("**From the file to the analysis**")
    steps = patient_flow(reading).itertuples(index=False)
    rows = "".join(f"\n| {markdown(step)} | {count:,} |" for step, count in steps)
    st.markdown(f"| Step | Rows |\n|---|--:|{rows}")  # unlike a grid, it wraps a long reason
    if reading.flow:
        left_out = partial(rows_left_out, draft.table, reading.choices)
        download_table(left_out, "rows left out", "Download the rows left out")
    st.caption(markdown(reading.endpoint.definition))


def show_overview(draft: Draft, cohort: Cohort) -> None:
    parts: list[Any] = [facts, cohort_figure, origin_figure, origin_in_words, baseline_table]
    figures, curve, from_origin, about_origin, baseline = draft.kept(
        "overview", cohort, lambda: [part(cohort) for part in parts]
    )
    with st.container(horizontal=True, gap="medium"):
        for label, value in figures.items():
            st.metric(label, markdown(value), width="content")
    left, right = st.columns([3, 2], gap="large")
    with left:
        if cohort.outcome.causes > 1:
            st.markdown("**Risk of each event** (Aalen-Johansen)")
        else:
            st.markdown("**Survival** (Kaplan-Meier)")
        show_figure(curve, "cohort survival")
        st.caption("The band is the 95% interval. Ticks mark patients whose follow-up ended.")
        if from_origin:
            st.markdown("**The same patients, counted from the origin**")
            show_figure(from_origin, "cohort from the origin")
        if about_origin:
            st.caption(markdown(about_origin))
    with right:
        show_flow(draft, cohort)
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
    with st.container():
        show_reading(draft, cohort)
    st.subheader("Predictors")
    st.markdown("Remove any that was measured after follow-up began: only you can know.")
    ask_predictors(draft, cohort.reading)
    with st.container():
        offer_next_step(draft, cohort)
    st.subheader("The whole cohort")
    show_overview(draft, cohort)
