"""The outcome form: it shows what was proposed and puts each open question as a choice."""

import datetime
from functools import partial

import streamlit as st

from consurv.cohort.endpoint.patients import select_patients
from consurv.cohort.endpoint.units import DAYS_IN
from consurv.cohort.records import Choices, Endpoint
from consurv.errors import InputError
from consurv.questions import Question
from consurv_dashboard.views.parts.cohort_draft import Draft
from consurv_dashboard.views.parts.cohort_fields import ask_column, ask_values
from consurv_dashboard.views.parts.cohort_more import ask_more
from consurv_dashboard.views.parts.cohort_questions import show_problem

_FORMS = {False: "A duration", True: "Dates"}
_CHOOSE = "Choose a column"
# In a narrow window the fields move to a new line, and do not cut a column's name short.
_WHOLE_NAMES = """<style>
[class*="st-key-outcome-"] [data-testid="stColumn"] {min-width: min(12rem, 100%)}
[class*="st-key-outcome-"] [data-testid="stColumn"]:not(:last-child) {min-width: min(17rem, 100%)}
</style>"""
# What a reply to a question may have set. Each can be taken back.
_ANSWERS = {
    "paired": "This time and this status belong together",
    "no_competing": "Deaths that other columns show count as censoring",
    "no_entry": "Everyone was observed from time zero",
    "no_id": "No column identifies patients",
}


def ask_outcome(draft: Draft) -> Choices | None:
    """Draw the form. Returns the complete choices, or None while something is open or wrong."""
    shown, endpoint, problem = draft.proposed, None, None
    try:
        shown, endpoint = settled(draft)
    except InputError as error:
        problem = error

    with st.container(border=True, key=f"outcome-{draft.prefix}"):
        _ask_columns(draft, shown)
        with st.container():  # keeps what follows in its place
            if problem:
                show_problem(draft, problem)
            _ask_roles(draft, shown)
            _show_answers(draft)
        ask_more(draft, shown, endpoint, problem)
    return None if problem else shown


def settled(draft: Draft) -> tuple[Choices, Endpoint]:
    """The complete choices and the outcome in words, or the question or refusal that stops them."""

    def settle() -> tuple[Choices, Endpoint]:
        patients = select_patients(draft.table, draft.choices)
        return patients.choices, patients.endpoint

    if draft.dated and not draft.choices.start:
        raise Question("Which column holds the date on which follow-up starts?", "start")
    return draft.kept("outcome", draft.choices, settle)


def _ask_columns(draft: Draft, shown: Choices) -> None:
    st.radio(
        "Follow-up is given as",
        list(_FORMS),
        format_func=_FORMS.__getitem__,
        horizontal=True,
        **draft.bound("form", draft.dated, draft.set_dated),
    )
    st.html(_WHOLE_NAMES)
    if draft.dated:
        *cells, last = st.columns(4)
        for cell, name in zip(cells, ("start", "end", "event_date"), strict=True):
            ask_column(cell, draft, shown, name, _CHOOSE)
        with last:
            _ask_cutoff(draft)
    cells = list(st.columns(3 if draft.dated else [3, 3, 2]))
    for name in ("event",) if draft.dated else ("time", "event"):
        ask_column(cells.pop(0), draft, shown, name, _CHOOSE)
    cells.pop(0).selectbox(
        "Unit of time",
        list(dict.fromkeys([*DAYS_IN, *filter(None, [shown.unit])])),
        index=None,
        placeholder="Not stated",
        help="What the file's times are in. For dates, what to count in.",
        **draft.bound("unit", shown.unit, lambda unit: draft.change(unit=unit)),
    )
    if draft.dated and shown.date_order:
        cells.pop(0).selectbox(
            "Order of dates",
            ["day-first", "month-first"],
            **draft.bound("order", shown.date_order, lambda order: draft.change(date_order=order)),
        )


def _ask_cutoff(draft: Draft) -> None:
    cutoff = draft.choices.cutoff
    st.date_input(
        "Cut-off",
        value=None,
        min_value=datetime.date(1900, 1, 1),
        max_value=datetime.date(2100, 1, 1),
        format="YYYY-MM-DD",
        help="The date on which follow-up closed for everyone. Later events do not count.",
        **draft.bound(
            "cutoff",
            datetime.date.fromisoformat(cutoff) if cutoff else None,
            lambda date: draft.change(cutoff=date.isoformat() if date else None),
        ),
    )


def _ask_roles(draft: Draft, shown: Choices) -> None:
    """Which values of the status are the event and which compete. The rest are censoring."""
    values, given = draft.values(shown.event) if shown.event else {}, draft.choices

    def choose_events(chosen: tuple[str, ...]) -> None:
        draft.change(
            event=shown.event,
            event_values=chosen,
            competing_values=tuple(one for one in given.competing_values if one not in chosen),
            censored_values=tuple(one for one in given.censored_values if one not in chosen),
            event_name=None,
        )

    def choose_competing(chosen: tuple[str, ...]) -> None:
        others = (*shown.competing_values, *shown.censored_values)
        draft.change(
            event=shown.event,
            event_values=shown.event_values,
            competing_values=chosen,
            censored_values=tuple(one for one in others if one not in chosen),
            competing_name=None,
        )

    if values:
        label = "Value that means the event"
        ask_values(draft, label, "Choose one or more.", values, shown.event_values, choose_events)
    others = {value: label for value, label in values.items() if value not in shown.event_values}
    if shown.competing_values or (len(others) > 1 and shown.event_values):
        label = "Value that means a competing event"
        meaning = "One that rules out the event. Patients with any other value count as censored."
        ask_values(draft, label, meaning, others, shown.competing_values, choose_competing)


def _show_answers(draft: Draft) -> None:
    for field, label in _ANSWERS.items():
        if getattr(draft.choices, field):
            st.checkbox(label, **draft.bound(field, True, partial(_take_back, draft, field)))


def _take_back(draft: Draft, field: str, stands: bool) -> None:
    draft.change(**{field: stands})
