"""What stands between a file and its cohort: a question with its answers, or a refusal."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from consurv.cohort.filters import parse_condition
from consurv.errors import InputError
from consurv.present.escaping import markdown
from consurv.questions import Question
from consurv.words import capitalised
from consurv_dashboard.views.parts.cohort_draft import Draft
from consurv_dashboard.views.parts.cohort_fields import COLUMNS
from consurv_dashboard.widgets import show_error

_MOST_BUTTONS = 12
_ASKED_BY_THE_FORM = ("event_values", "competing_values")


def show_problem(draft: Draft, problem: InputError) -> None:
    with st.container():
        if isinstance(problem, Question):
            st.info(markdown(problem.prompt), icon=":material/help:")
            _offer(draft, problem)
            return
        show_error(problem)
        if draft.can_undo:
            key = f"{draft.prefix}-undo"
            st.button("Undo the last change", key, on_click=draft.undo, icon=":material/undo:")


def _offer(draft: Draft, question: Question) -> None:
    answers = () if question.field in _ASKED_BY_THE_FORM else question.answers
    ways: dict[str, Callable[[], None]] = {
        str(answer): partial(_answer, draft, question.field, answer.value) for answer in answers
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(ways) > _MOST_BUTTONS:
            many, ways = ways, {}
            chosen = draft.bound("answers", None, lambda label: label and many[label]())
            st.selectbox("Answer", list(many), None, width=360, **chosen)
        for reply in getattr(question, "replies", ()):
            ways[capitalised(reply.label)] = partial(draft.change, **reply.changes)
        for label, way in ways.items():
            # The label is in the key, so that a double click cannot answer the next question.
            key = f"{draft.prefix}-answer-{question.field}-{label}"
            st.button(markdown(label), key, on_click=draft.act, args=(way,))


def _answer(draft: Draft, field: str, value: str) -> None:
    if field == "where":
        draft.change(where=(*draft.choices.where, parse_condition(value, draft.columns)))
    elif field in COLUMNS:
        draft.set_column(field, value)
    else:
        several = isinstance(getattr(draft.choices, field), tuple)
        draft.change(**{field: (value,) if several else value})
