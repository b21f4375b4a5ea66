"""The outcome form's two kinds of field: a column of the file, and values of a column."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from consurv.cohort.records import Choices
from consurv.present.escaping import markdown
from consurv_dashboard.views.parts.cohort_draft import Draft

COLUMNS = {
    "time": ("Time", "From the start of follow-up to the event, or to the last contact."),
    "event": ("Status", "The column that says whether the patient had the event."),
    "event_time": (
        "Separate time for events",
        "For files with one duration for the living, given as Time, and another for the dead.",
    ),
    "start": ("Start date", "When follow-up starts: diagnosis, surgery or randomisation."),
    "end": ("End date", "The date of the event or of the last contact."),
    "event_date": ("Event date", "If it has its own column. With no status, blank is censored."),
    "competing_event": (
        "Status of a competing event",
        "For an event that rules out yours, such as death before recurrence, if it has a column "
        "of its own. Whichever came first counts.",
    ),
    "competing_time": ("Time of the competing event", "If that has a column of its own too."),
    "entry": (
        "Delayed entry",
        "When each patient came under observation, such as their age on joining where the time is "
        "an age. Every result then counts from entry.",
    ),
    "id": ("Patient identifier", "Rows with the same identifier and the same outcome are merged."),
    "group": (
        "Group of related rows",
        "Such as a family, or the patient where a row is an eye. A group is never split between "
        "training and testing.",
    ),
}
_MOST_PILLS = 8


def ask_column(place: Any, draft: Draft, shown: Choices, field: str, empty: str = "None") -> None:
    label, explanation = COLUMNS[field]
    place.selectbox(
        label,
        draft.columns,
        index=None,
        placeholder=empty,
        help=explanation,
        **draft.bound(field, getattr(shown, field), partial(draft.set_column, field)),
    )


def ask_values(
    draft: Draft,
    label: str,
    explanation: str,
    values: dict[str, str],
    chosen: Sequence[str],
    choose: Callable[[tuple[str, ...]], None],
) -> None:
    """Some of `values`, which maps each to its label."""
    shown = [value for value in chosen if value in values]
    name = f"{label}-{hash(tuple(values.values()))}"
    bound = draft.bound(name, shown, lambda new: choose(tuple(new)))
    bound["help"] = explanation
    if len(values) > _MOST_PILLS:
        st.multiselect(label, list(values), format_func=values.__getitem__, **bound)
    else:
        labels = {value: markdown(text) for value, text in values.items()}
        st.pills(label, labels, selection_mode="multi", format_func=labels.__getitem__, **bound)
