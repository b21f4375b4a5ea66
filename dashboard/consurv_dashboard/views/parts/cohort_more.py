"""The outcome form's folded part: filters, competing events, delayed entry and groups."""

from functools import partial
from typing import Any

import streamlit as st

from consurv.cohort.filters import condition_of, in_words
from consurv.cohort.records import Choices, Condition, Endpoint
from consurv.errors import InputError
from consurv.present.escaping import markdown
from consurv.questions import Question
from consurv_dashboard.views.parts.cohort_draft import Draft
from consurv_dashboard.views.parts.cohort_fields import ask_column, ask_values
from consurv_dashboard.widgets import kept

_SIGNS = ("=", "≠", "<", "≤", ">", "≥")
_FIELDS = ("where", "competing_event", "competing_time", "entry", "id", "group", "event_time")


def ask_more(
    draft: Draft, shown: Choices, endpoint: Endpoint | None, problem: InputError | None
) -> None:
    if _answered_only_here(problem):
        draft.said["more"] = True
    state = draft.bound(
        "more", draft.said.get("more", False), lambda on: draft.said.update(more=on)
    )
    with st.expander("More: filters, competing events, delayed entry and groups", **state) as box:
        if not box.open:  # a wide file's lists of columns are long
            return
        _ask_filters(draft, shown)
        _ask_competing(draft, shown)
        for cell, name in zip(st.columns(3), ("id", "group", "entry"), strict=True):
            ask_column(cell, draft, shown, name)
        first, second, third = st.columns(3, vertical_alignment="bottom")
        usual = endpoint.event_name if endpoint else "death, recurrence, …"
        meaning = 'Used in every sentence and on every axis. Write "death" only for any cause.'
        _ask_name(first, draft, "event_name", "Name of the event", placeholder=usual, help=meaning)
        if endpoint and endpoint.competing_name:
            label = "Name of the competing event"
            _ask_name(third, draft, "competing_name", label, placeholder=endpoint.competing_name)
        if not draft.dated:
            ask_column(second, draft, shown, "event_time")


def _answered_only_here(problem: InputError | None) -> bool:
    if not isinstance(problem, Question) or problem.field not in _FIELDS or problem.answers:
        return False
    return all(problem.field not in reply.changes for reply in getattr(problem, "replies", ()))


def _ask_name(place: Any, draft: Draft, field: str, label: str, **options: Any) -> None:
    def rename(name: str) -> None:
        draft.change(**{field: name.strip() or None})

    name = getattr(draft.choices, field) or ""
    place.text_input(label, max_chars=60, **options, **draft.bound(field, name, rename))


def _ask_competing(draft: Draft, shown: Choices) -> None:
    first, second, third = st.columns(3, vertical_alignment="bottom")
    ask_column(first, draft, shown, "competing_event")
    ask_column(second, draft, shown, "competing_time")
    third.checkbox(
        "Join it to the event",
        help='Whichever comes first is then the event, as in "recurrence or death".',
        **draft.bound("join", shown.join, lambda on: draft.change(join=on, no_competing=False)),
    )

    def choose(chosen: tuple[str, ...]) -> None:
        columns = {"competing_event": shown.competing_event, "competing_time": shown.competing_time}
        draft.change(**columns, competing_event_values=chosen)

    if shown.competing_event and (values := draft.values(shown.competing_event)):
        label, chosen = "Value that means it happened", shown.competing_event_values
        ask_values(draft, label, "Choose one or more.", values, chosen, choose)


def _ask_filters(draft: Draft, shown: Choices) -> None:
    key, given = f"{draft.prefix}-filter", draft.choices.where
    first, second, third, last = st.columns([4, 2, 4, 2], vertical_alignment="bottom")
    column = first.selectbox(
        "Keep only the rows where",
        draft.columns,
        index=None,
        placeholder="Choose a column",
        help="Several values of one column mean either. All other filters must hold at once.",
        **kept(f"{key}-column", None, among=draft.columns, per_study=False),
    )
    sign = second.selectbox("Comparison", _SIGNS, **kept(f"{key}-sign", "=", per_study=False))
    values = draft.values(column) if column and sign in _SIGNS[:2] else {}
    value_key = f"{key}-value-{bool(values)}-{len(given)}"
    if values:
        third.selectbox("Value", values, None, values.__getitem__, value_key)
    else:
        third.text_input("Value", key=value_key)

    def add() -> None:
        # Not the value that was drawn: a click on the button is what ends the typing.
        if column and (value := (st.session_state.get(value_key) or "").strip()):
            draft.change(where=tuple(dict.fromkeys([*given, condition_of(column, sign, value)])))

    def remove(condition: Condition) -> None:
        draft.change(where=tuple(one for one in given if one != condition))

    last.button("Add", f"{key}-add", on_click=draft.act, args=(add,), disabled=not column)
    with st.container(horizontal=True):
        for condition in shown.where:
            st.button(
                markdown(in_words([condition])),
                f"{key}-{condition}",
                on_click=draft.act,
                args=(partial(remove, condition),),
                icon=":material/close:",
                disabled=condition not in given,  # proposed, until the user filters that column
            )
