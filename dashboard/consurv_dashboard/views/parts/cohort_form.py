"""The outcome form: it shows what was proposed and puts each open question as a choice."""

import datetime
from typing import Any

import streamlit as st

from consurv.cohort.choices import value_counts
from consurv.cohort.endpoint.follow_up import DAYS_IN
from consurv.cohort.endpoint.patients import select_patients
from consurv.cohort.endpoint.proposal import propose
from consurv.cohort.records import Choices, Endpoint
from consurv.errors import InputError
from consurv.present.escaping import markdown
from consurv.questions import Answer, Question
from consurv_dashboard.views.parts.cohort_file import Draft
from consurv_dashboard.widgets import show_error

_FORMS = {False: "A duration", True: "Dates"}
_COLUMNS = {
    "time": ("Time", "From the start of follow-up to the event, or to the last contact."),
    "event": ("Status", "The column that says whether the patient had the event."),
    "event_time": (
        "Separate time for events",
        "For files with one duration for the living, given as Time, and another for the dead.",
    ),
    "start": ("Start date", "When follow-up starts: diagnosis, surgery or randomisation."),
    "end": ("End date", "The date of the event or of the last contact."),
    "event_date": ("Event date", "If it has its own column. With no status, blank is censored."),
}
_MOST_BUTTONS = 8
_MOST_VALUES = 200


def ask_outcome(draft: Draft) -> Choices | None:
    """Draw the form. Returns the complete choices, or None while something is open or wrong."""
    table, given = draft.table, draft.choices
    shown = draft.kept("proposal", given, lambda: propose(table, given).choices)
    endpoint, problem = None, None
    try:
        if draft.dated and not given.start:
            raise Question("Which column holds the date on which follow-up starts?", "start")
        shown, endpoint = draft.kept("outcome", given, lambda: _settled(draft))
    except InputError as error:
        problem = error

    with st.container(border=True):
        _form_of_time(draft)
        if draft.dated:
            *cells, last = st.columns(4)
            for cell, name in zip(cells, ("start", "end", "event_date"), strict=True):
                _column(cell, draft, shown, name)
            _cutoff(last, draft)
        first, second, third = st.columns(3)
        if not draft.dated:
            _column(first, draft, shown, "time")
        _column(first if draft.dated else second, draft, shown, "event")
        _unit(second if draft.dated else third, draft, shown)
        if problem:
            show_problem(draft, problem)
        else:
            st.empty()  # keeps what follows in its place, and so open if it was
        _event_values(draft, shown)
        _more(draft, shown, endpoint)
    return None if problem else shown


def _settled(draft: Draft) -> tuple[Choices, Endpoint]:
    patients = select_patients(draft.table, draft.choices)
    return patients.choices, patients.endpoint


def show_problem(draft: Draft, problem: InputError) -> None:
    """A refusal, or a question with its answers where the form has no place for them."""
    if not isinstance(problem, Question):
        show_error(problem)
        return
    with st.container():
        st.info(markdown(problem.prompt), icon=":material/help:")
        if problem.field == "event_values" or not 0 < len(problem.answers) <= 3 * _MOST_BUTTONS:
            return
        with st.container(horizontal=True):
            for position, answer in enumerate(problem.answers):
                st.button(
                    markdown(answer),
                    key=f"{draft.prefix}-answer-{position}",
                    on_click=_answer,
                    args=(draft, problem.field, answer),
                )


def _answer(draft: Draft, field: str, answer: Answer) -> None:
    if field == "where":
        column = max((n for n in draft.table.frame if answer.value.startswith(f"{n}=")), key=len)
        draft.change(where=(*draft.choices.where, (column, answer.value[len(column) + 1 :])))
    elif field in _COLUMNS:
        _set_column(draft, field, answer.value)
    else:
        draft.change(**{field: answer.value})


def _set_column(draft: Draft, field: str, column: str | None) -> None:
    """What was said of the last outcome must not carry over to the next."""
    before = draft.choices
    draft.change(**{field: column}, include=())
    if field == "time" and before.time:
        draft.change(unit=None)
    # A status that was only proposed follows the time.
    if field == "event" or (field in ("time", "event_date", "event_time") and not before.event):
        draft.change(event_values=(), event_name=None)


def _form_of_time(draft: Draft) -> None:
    def switch(dated: bool) -> None:
        draft.dated = dated
        fields = ("time", "event_time", "start", "end", "event_date", "cutoff", "unit")
        draft.change(**dict.fromkeys(fields), include=())

    st.radio(
        "Follow-up is given as",
        list(_FORMS),
        format_func=_FORMS.__getitem__,
        horizontal=True,
        **draft.bound("form", draft.dated, switch),
    )


def _column(place: Any, draft: Draft, shown: Choices, field: str) -> None:
    label, explanation = _COLUMNS[field]
    place.selectbox(
        label,
        list(draft.table.frame.columns),
        index=None,
        placeholder="Choose a column",
        help=explanation,
        **draft.bound(field, getattr(shown, field), lambda name: _set_column(draft, field, name)),
    )


def _cutoff(place: Any, draft: Draft) -> None:
    cutoff = draft.choices.cutoff
    place.date_input(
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


def _unit(place: Any, draft: Draft, shown: Choices) -> None:
    place.selectbox(
        "Unit of time",
        list(dict.fromkeys([*DAYS_IN, *filter(None, [shown.unit])])),
        index=None,
        placeholder="Not stated",
        help="What the file's times are in. For dates, what to count in.",
        **draft.bound("unit", shown.unit, lambda unit: draft.change(unit=unit)),
    )


def _values(draft: Draft, slot: str, column: str) -> dict[str, str]:
    """A column's values, each with its count as a label; none if there are too many."""

    def labels() -> dict[str, str]:
        values = draft.table.frame[column]
        few = values.nunique() <= _MOST_VALUES
        return {answer.value: str(answer) for answer in value_counts(values)} if few else {}

    return draft.kept(slot, (draft.choices.sheet, column), labels)


def _event_values(draft: Draft, shown: Choices) -> None:
    values = _values(draft, "status values", shown.event) if shown.event else {}
    if not values:
        st.empty()
        return

    def choose(chosen: list[str]) -> None:
        draft.change(event=shown.event, event_values=tuple(chosen))
        if set(chosen) != set(shown.event_values):
            draft.change(event_name=None)

    label = "Value that means the event"
    bound = draft.bound(
        f"values-{len(values) <= _MOST_BUTTONS}-{shown.event}",
        [value for value in shown.event_values if value in values],
        choose,
    )
    if len(values) > _MOST_BUTTONS:
        st.multiselect(label, list(values), format_func=values.__getitem__, **bound)
        return
    st.pills(
        label,
        list(values),
        selection_mode="multi",
        format_func=lambda value: markdown(values[value]),
        help="Choose one or more. Patients with any other value count as censored.",
        **bound,
    )


def _more(draft: Draft, shown: Choices, endpoint: Endpoint | None) -> None:
    with st.expander("More about the outcome and the rows"):
        first, second, third = st.columns(3)
        first.text_input(
            "Name of the event",
            placeholder=endpoint.event_name if endpoint else "death, recurrence, …",
            max_chars=60,
            help='Used in every sentence and on every axis. Write "death" only for any cause.',
            **draft.bound(
                "name",
                draft.choices.event_name or "",
                lambda name: draft.change(event_name=name.strip() or None),
            ),
        )
        second.selectbox(
            "Patient identifier",
            list(draft.table.frame.columns),
            index=None,
            placeholder="None: every row is a patient",
            help="Rows with the same identifier and the same outcome are merged.",
            **draft.bound("id", shown.id, lambda name: draft.change(id=name, no_id=name is None)),
        )
        if not draft.dated:
            _column(third, draft, shown, "event_time")
        elif shown.date_order:
            third.selectbox(
                "Order of dates",
                ["day-first", "month-first"],
                **draft.bound("order", shown.date_order, lambda o: draft.change(date_order=o)),
            )
        _conditions(draft, shown)


def _conditions(draft: Draft, shown: Choices) -> None:
    first, second = st.columns([1, 2])
    column = first.selectbox(
        "Keep only some rows, by",
        list(draft.table.frame.columns),
        index=None,
        placeholder="Choose a column",
        key=f"{draft.prefix}-where-column-{draft.table.sha256}",
    )
    values = _values(draft, "where values", column) if column else {}
    options = list(dict.fromkeys([*shown.where, *((column, value) for value in values)]))
    labels = {f"{name} = {value}": (name, value) for name, value in options}
    second.multiselect(
        "Rows kept",
        list(labels),
        placeholder="All rows" if values or not column else "That column has too many values",
        **draft.bound(
            "where",
            [f"{name} = {value}" for name, value in shown.where],
            lambda kept: draft.change(where=tuple(labels[label] for label in kept)),
        ),
    )
