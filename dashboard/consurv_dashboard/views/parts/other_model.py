"""Scoring a column of risks from any other model, with ours beside it where one is open."""

import streamlit as st

from consurv.errors import InputError
from consurv.matching.columns import match_columns
from consurv.matching.mapping import Mapping
from consurv.present.escaping import markdown
from consurv.present.validation import scored_findings, size_in_words
from consurv.study.model import Model
from consurv.study.records import Study, model_in_use
from consurv.validation.other_model import (
    ScoredColumn,
    own_patients,
    risk_columns,
    score_column,
    with_model_beside,
)
from consurv.words import duration
from consurv_dashboard.views.parts import measures
from consurv_dashboard.views.parts.cohort_draft import Draft
from consurv_dashboard.views.parts.cohort_file import choose_file
from consurv_dashboard.views.parts.cohort_form import ask_outcome
from consurv_dashboard.views.parts.cohort_questions import show_problem
from consurv_dashboard.views.parts.matching_form import (
    ask_mapping,
    ask_study_unit,
    show_matching_problem,
)
from consurv_dashboard.widgets import kept, show_notices


def show_other_model(source: Study | Model | None, key: str) -> None:
    """`key` tells `source` from any other."""
    st.caption(
        "Have an existing clinical score? Upload a file with each patient's outcome and a column "
        "with the risk that the score gives them. If the file also has the study's predictors, "
        "or holds the study's own patients, ConSurv is measured beside it."
    )
    draft = choose_file("score", "A cohort with a column of risks", examples=False)
    scored = _ask_risks(draft) if draft else None
    if not (draft and scored):
        return
    if source:
        scored = _with_ours(draft, scored, source, key)
    when = duration(scored.scores.horizon, scored.endpoint.unit)
    with st.container(border=True):
        st.markdown(f"**{markdown(size_in_words(scored.scores, when))}.**")
        st.markdown("  \n".join(map(markdown, scored_findings(scored))))
    show_notices(scored.notices)
    measures.show_plots(scored.models, when, "scored")
    st.markdown(f"**Measures at {markdown(when)}**, with 95% intervals")
    measures.show_measures(scored.models, "scored measures", when)


def _ask_risks(draft: Draft) -> ScoredColumn | None:
    if not (choices := ask_outcome(draft)):
        return None
    table = draft.table
    likely = draft.kept("risk columns", (table, choices), lambda: risk_columns(table, choices))
    columns = list(dict.fromkeys([*likely, *table.frame.columns]))
    name = f"score.{hash(tuple(table.frame.columns))}"  # a mended file keeps the answers
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        proposed = likely[0] if likely and "risk" in likely[0].lower() else None
        column = st.selectbox(
            "Column of risks",
            columns,
            index=None,
            placeholder="Choose a column",
            width=320,
            **kept(f"{name}.risk", proposed, among=columns),
        )
        horizon = measures.ask_horizon(None, choices.unit, f"{name}.horizon", "file")
        percent = st.checkbox("The risks are percentages", **kept(f"{name}.percent", False))
    if column is None or horizon is None:
        st.info(
            "Choose the column of risks, and type the horizon: the time by which they predict "
            "the event.",
            icon=":material/help:",
        )
        return None
    given = (table, choices, column, horizon, percent)
    try:
        return draft.kept("scored", given, lambda: score_column(*given))
    except InputError as problem:
        show_problem(draft, problem)
        return None


def _with_ours(draft: Draft, scored: ScoredColumn, source: Study | Model, key: str) -> ScoredColumn:
    """Theirs stands alone until the file is matched to our model."""
    model, patients = model_in_use(source, None), scored.patients
    reading = model.reading
    try:
        unit = ask_study_unit(reading, key)
        own = draft.kept("own", (key, patients, unit), lambda: own_patients(source, patients, unit))
        likely = own or any(match_columns(patients.table, reading, Mapping()).values())
        label = f"Measure {model.method} beside it"
        if not st.toggle(label, **kept(f"score.beside-{bool(likely)}", bool(likely))):
            return scored
        if (mapping := Mapping() if own else ask_mapping(draft, reading, patients)) is None:
            return scored
        given = (scored, mapping, unit)
        return draft.kept("beside", (key, given), lambda: with_model_beside(source, *given))
    except InputError as problem:
        show_matching_problem(draft, reading, problem)
        return scored
