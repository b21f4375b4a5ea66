"""Checking the user's choices against a table: its columns, and the values in them."""

import difflib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from consurv.cohort import dates
from consurv.cohort.labels import code_and_label
from consurv.cohort.names import key, names_identifier, role
from consurv.cohort.numerals import as_text, level_numbers
from consurv.cohort.records import Choices
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.questions import Answer
from consurv.words import listed, quoted

OUTCOME_FIELDS = (
    "time",
    "event",
    "event_time",
    "start",
    "end",
    "event_date",
    "competing_event",
    "competing_time",
)
_COLUMN_LISTS = ("exclude", "include", "categories", "only", "keep_codes")
_SEARCHED_AT_EACH_END = 150


def outcome_columns(choices: Choices) -> list[str]:
    """The columns that the outcome is read from."""
    return [name for field in OUTCOME_FIELDS if (name := getattr(choices, field))]


def same_column(name: str, columns: pd.Index) -> str | None:
    """`name` itself, or the one column that differs from it only in case and punctuation."""
    if name in columns:
        return name
    alike = [column for column in columns if key(column) == key(name)]
    return alike[0] if len(alike) == 1 and key(name) else None


def column_named(name: str, columns: pd.Index) -> str:
    """`name` as the table writes it. An unknown one is refused."""
    if found := same_column(name, columns):
        return found
    close = difflib.get_close_matches(name, columns[:2000], n=3)
    hint = (
        f"Did you mean {listed(map(quoted, close), 'or')}?"
        if close
        else f"Its columns are {listed(map(quoted, columns))}."
    )
    raise InputError(f"The file has no column {quoted(name)}. {hint}")


def with_file_names(table: Table, choices: Choices) -> Choices:
    """The choices with each column, but for the filters', named as the table names it."""
    columns = table.frame.columns
    named: dict[str, Any] = {}
    for field in (*OUTCOME_FIELDS, "id", "group", "entry"):
        named[field] = column_named(name, columns) if (name := getattr(choices, field)) else None
    for field in _COLUMN_LISTS:
        named[field] = tuple(column_named(name, columns) for name in getattr(choices, field))
    return replace(choices, **named)


def searched(frame: pd.DataFrame) -> list[str]:
    """Where to look for identifiers and endpoints: a wide matrix has them at its ends, or named."""
    names, edge = list(frame.columns), _SEARCHED_AT_EACH_END
    if len(names) <= 2 * edge:
        return names
    named = [name for name in names[edge:-edge] if role(name) or names_identifier(name)]
    return [*names[:edge], *named[:edge], *names[-edge:]]


def typed_day(text: str, order: str | None, place: str) -> float:
    """A date that the user gave, in days. `place` says where, for a refusal."""
    order = dates.date_order(pd.DataFrame({place: pd.Categorical([text])}), [place], order)
    return dates.day_number(text, order, place)


def levels_meant(value: str, levels: Iterable[str], codes: dict[str, str]) -> list[str]:
    """The levels that a typed value stands for: by spelling, by label or code, or as a number."""
    levels = list(levels)
    if value in levels:
        return [value]
    wanted = " ".join(value.split()).casefold()
    parts = [code_and_label(level, codes) for level in levels]
    numbers = level_numbers(pd.Index([wanted, *(code or label for code, label in parts)]))
    return [
        level
        for level, (code, label), number in zip(levels, parts, numbers[1:], strict=True)
        if wanted in (level.casefold(), label.casefold(), (code or level).casefold())
        or number == numbers[0]
    ]


def value_counts(column: pd.Series) -> list[Answer]:
    """Each value of a column with its number of rows."""
    counts = as_text(column).value_counts(sort=False)
    return [Answer(str(level), int(count)) for level, count in counts.items()]
