"""Scoring a column of risks from any other model, with ConSurv beside it where a study is open."""

import streamlit as st

from consurv.errors import InputError
from consurv.methods import MAIN
from consurv.present.escaping import markdown
from consurv.present.scores import on_average
from consurv.questions import Question
from consurv.study.records import Study
from consurv.validation.other_model import ScoredColumn, consurv_beside, risk_columns, score_column
from consurv.words import counted, duration
from consurv_dashboard.views.parts import measures
from consurv_dashboard.views.parts.cohort_file import Draft, choose_file
from consurv_dashboard.views.parts.cohort_form import ask_outcome, show_problem
from consurv_dashboard.widgets import show_notices


def show_other_model(study: Study | None) -> None:
    st.caption(
        "Have an existing clinical score? Upload a file with each patient's outcome and a column "
        "with the risk that the score gives them. If the file also has the study's predictors, "
        "or holds the study's own patients, ConSurv is measured beside it."
    )
    draft = choose_file("score", "A cohort with a column of risks", examples=False)
    choices = ask_outcome(draft) if draft else None
    if not (draft and choices):
        return
    table = draft.table
    likely = draft.kept("risk columns", choices, lambda: risk_columns(table, choices))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        column = st.selectbox(
            "Column of risks",
            list(dict.fromkeys([*likely, *table.frame.columns])),
            index=0 if likely and "risk" in likely[0].lower() else None,
            placeholder="Choose a column",
            key=f"score-risk-{table.sha256}",
            width=320,
            persist_state="session",
        )
        horizon = measures.ask_horizon(None, choices.unit, f"score-at-{table.sha256}", "file")
        percent = st.checkbox(
            "The risks are percentages",
            key=f"score-percent-{table.sha256}",
            persist_state="session",
        )
    if column is None or horizon is None:
        st.info(
            "Choose the column of risks, and type the horizon: the time by which they predict "
            "the event.",
            icon=":material/help:",
        )
        return
    given = (choices, column, horizon, percent)
    try:
        scored = draft.kept("scored", given, lambda: score_column(table, *given))
    except InputError as problem:
        show_problem(draft, problem)
        return
    _show_scores(draft, scored, study)


def _show_scores(draft: Draft, scored: ScoredColumn, study: Study | None) -> None:
    scores, endpoint = scored.scores, scored.patients.endpoint
    name = f"{scored.column} (column)" if scored.column in (MAIN, "Measure") else scored.column
    models, lacking = {name: scores}, None
    notices = list(scored.notices)
    if study:
        try:
            models[MAIN], more = draft.kept(
                "beside", (study.id, scored), lambda: consurv_beside(study, scored)
            )
            notices += more
        except InputError as error:
            lacking = error.prompt if isinstance(error, Question) else str(error)
    when = duration(scores.horizon, endpoint.unit)
    with st.container(border=True):
        size = f"**{counted(scores.patients, 'patient')}**, {counted(scores.events, 'event')}"
        st.markdown(f"{size} by {markdown(when)}.")
        for model, own in models.items():
            st.markdown(markdown(on_average(own, when, endpoint.event_name, model)))
        if lacking:
            st.caption(markdown(f"ConSurv is not shown beside it. {lacking}"))
    show_notices(notices)
    measures.show_plots(models, when, "scored")
    st.markdown(f"**Measures at {markdown(when)}**, with 95% intervals")
    measures.show_measures(models, "scored measures")
