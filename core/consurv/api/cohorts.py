"""Reading a cohort, with the command's options as keywords."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from consurv.cohort.build import build_cohort
from consurv.cohort.filters import condition_of, parse_condition
from consurv.cohort.numerals import number_text
from consurv.cohort.records import Choices, Cohort, Condition, keyword_of
from consurv.cohort.table import Table, as_table
from consurv.errors import InputError
from consurv.words import quoted


def read_cohort(
    source: pd.DataFrame | str | Path | Table, choices: Choices | None = None, **options: Any
) -> Cohort:
    """Read a DataFrame or a file, with the same screening as the page.

    `options` are the command's, such as `time="days", event="status", event_value=2`, and override
    `choices`. What the data leave open raises a `Question`, which names the keyword to give.
    """
    choices = choices_of(choices, **options)
    return build_cohort(as_table(source, choices.sheet), choices)


def choices_of(base: Choices | None = None, /, **options: Any) -> Choices:
    """The command's options as `Choices`. One that repeats takes a value or a list of them."""
    known = {name: one for one in fields(Choices) for name in (one.name, keyword_of(one.name))}
    given: dict[str, Any] = {}
    for keyword, value in options.items():
        if keyword not in known:
            close = difflib.get_close_matches(keyword, known, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise InputError(f"A cohort has no option {quoted(keyword)}.{hint}")
        field = known[keyword]
        if value is None:
            continue
        if field.name in given or (field.default != () and pd.api.types.is_list_like(value)):
            raise InputError(f"The option {quoted(keyword)} is given twice. Keep the one you mean.")
        if field.name == "where":
            given["where"] = _conditions(value)
        elif field.default == ():
            given[field.name] = tuple(map(_text, _several(value)))
        else:
            given[field.name] = bool(value) if field.default is False else _text(value)
    return replace(base or Choices(), **given)


def _several(value: Any) -> Iterable[Any]:
    return value if pd.api.types.is_list_like(value) else [value]


def _text(value: Any) -> str:
    return number_text(value) if isinstance(value, float) else str(value)


def _conditions(where: Any) -> tuple[Condition, ...]:
    """From "age>=70", a list of those or of tuples, or a mapping of columns to values."""
    if isinstance(where, Mapping):
        where = [(column, one) for column, values in where.items() for one in _several(values)]
    return tuple(
        parse_condition(one)
        if isinstance(one, str)
        else condition_of(str(one[0]), one[1] if len(one) == 3 else "=", _text(one[-1]))
        for one in _several(where)
    )
