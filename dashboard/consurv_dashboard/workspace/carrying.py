"""Carrying a user's choices over to a mended copy of their file."""

from dataclasses import replace
from typing import Any

from consurv.cohort.choices import OUTCOME_FIELDS
from consurv.cohort.endpoint.status import BLANK
from consurv.cohort.numerals import as_text
from consurv.cohort.records import Choices
from consurv.cohort.table import Table

LEAST_SHARED = 2 / 3  # of the two files' columns; another study may code its status otherwise
_STATUS_OF = {
    "event_values": "event",
    "competing_values": "event",
    "censored_values": "event",
    "competing_event_values": "competing_event",
}


def carried_over(choices: Choices, old: Table, new: Table) -> Choices | None:
    """The choices, less the columns and status values that have gone. None for another file."""
    before, columns = set(old.frame), set(new.frame)
    if len(before & columns) <= LEAST_SHARED * len(before | columns):
        return None
    kept: dict[str, Any] = {"where": tuple(one for one in choices.where if one[0] in columns)}
    for field in (*OUTCOME_FIELDS, "id", "group", "entry"):
        kept[field] = name if (name := getattr(choices, field)) in columns else None
    for field in ("exclude", "include", "categories", "only", "keep_codes"):
        kept[field] = tuple(name for name in getattr(choices, field) if name in columns)
    for field, status in _STATUS_OF.items():
        if getattr(choices, status):
            name = kept[status]
            found = {*as_text(new.frame[name]).cat.categories, BLANK} if name else set()
            kept[field] = tuple(value for value in getattr(choices, field) if value in found)
    return replace(choices, **kept)
