"""Checking the user's choices against a table: its columns, and the values in them."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from consurv.cohort.names import key
from consurv.cohort.numerals import as_text, level_numbers
from consurv.cohort.records import Choices
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.questions import Answer
from consurv.words import listed, quoted

OUTCOME_FIELDS = ("time", "event", "event_time", "start", "end", "event_date")
_CODED = re.compile(r"(\d+)\s*[:=]\s*(.+)")  # cBioPortal's "1:DECEASED"


def outcome_columns(choices: Choices) -> list[str]:
    """The columns that the outcome is read from."""
    return [name for field in OUTCOME_FIELDS if (name := getattr(choices, field))]


def same_column(name: str, columns: pd.Index) -> str | None:
    """`name` itself, or the one column that differs from it only in case and punctuation."""
    if name in columns:
        return name
    alike = [column for column in columns if key(column) == key(name)]
    return alike[0] if len(alike) == 1 and key(name) else None


def with_file_names(table: Table, choices: Choices) -> Choices:
    """The choices with each column named as the table names it. An unknown one is refused."""
    columns = table.frame.columns

    def find(name: str) -> str:
        if found := same_column(name, columns):
            return found
        close = difflib.get_close_matches(name, columns[:2000], n=3)
        hint = (
            f"Did you mean {listed(map(quoted, close), 'or')}?"
            if close
            else f"Its columns are {listed(map(quoted, columns))}."
        )
        raise InputError(f"The file has no column {quoted(name)}. {hint}")

    named = {f: find(n) if (n := getattr(choices, f)) else None for f in (*OUTCOME_FIELDS, "id")}
    return replace(
        choices,
        **named,  # type: ignore[arg-type]
        where=tuple((find(column), value) for column, value in choices.where),
        exclude=tuple(map(find, choices.exclude)),
        include=tuple(map(find, choices.include)),
        categories=tuple(map(find, choices.categories)),
    )


def code_and_label(level: str, codes: dict[str, str]) -> tuple[str | None, str]:
    """A level's code, where it has one apart from its label, and that label."""
    coded = _CODED.fullmatch(level)
    return (coded[1], coded[2]) if coded else (codes.get(level), level)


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


def rows_chosen(table: Table, where: Iterable[tuple[str, str]]) -> np.ndarray:
    """Which rows meet the conditions. Several values for one column are alternatives."""
    met: dict[str, np.ndarray] = {}
    for name, value in where:
        text = as_text(table.frame[name])
        levels = levels_meant(value, text.cat.categories, table.codes.get(name, {}))
        if not levels:
            raise InputError(
                f"No row has {quoted(value)} in column {quoted(name)}. "
                f"Its values are {listed(map(str, value_counts(text))) or 'all blank'}."
            )
        met[name] = met.get(name, False) | text.isin(levels).to_numpy()
    chosen = np.all([np.ones(len(table.frame), bool), *met.values()], axis=0)
    if not chosen.any():
        raise InputError("No row meets all the conditions at once. Remove one of them.")
    return chosen
