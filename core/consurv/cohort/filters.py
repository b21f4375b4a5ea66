"""Keeping the rows that meet conditions such as "age>=70"."""

import operator
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from consurv.cohort import dates
from consurv.cohort.choices import column_named, levels_meant, typed_day, value_counts
from consurv.cohort.numerals import as_text, is_text, level_numbers, to_numbers
from consurv.cohort.records import Condition
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.words import listed, quoted

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
OPERATORS = ("=", "!=", *_ORDER)
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_OPERATOR = re.compile(r"[!<>=]=|<>|[<>=≠≤≥]")
_NEGATIONS = re.compile(r"^[!~¬-]|[!~^/\\¬-]$")


def condition_of(column: str, sign: str, value: str) -> Condition:
    sign = _SPELLINGS.get(sign, sign)
    if sign not in OPERATORS:
        raise InputError(f"A filter compares with {listed(OPERATORS, 'or')}, not {quoted(sign)}.")
    return (column, value) if sign == "=" else (column, sign, value)


def parts(condition: Condition) -> tuple[str, str, str]:
    """Its column, operator and value."""
    return condition[0], condition[1] if len(condition) == 3 else "=", condition[-1]


def parse_condition(text: str, columns: Iterable[str] = ()) -> Condition:
    """Split at the first operator, unless one of the `columns` has that in its name."""
    signs = list(_OPERATOR.finditer(text))
    if not signs:
        raise InputError(
            f"Write the filter {quoted(text)} as a column, one of {listed(OPERATORS, 'or')}, and "
            "a value, such as age>=70. In a terminal, put it in quotation marks."
        )
    known = set(columns)
    sign = next((one for one in signs[::-1] if text[: one.start()].strip() in known), signs[0])
    return condition_of(text[: sign.start()].strip(), sign[0], text[sign.end() :].strip())


def with_file_columns(where: Iterable[Condition], columns: pd.Index) -> tuple[Condition, ...]:
    """The conditions, each once, with their columns named as the table names them."""
    found = []
    for condition in where:
        column, sign, value = parts(condition)
        again = parse_condition(f"{column}{sign}{value}", columns)
        if len(again[0]) > len(column):
            column, sign, value = parts(again)
        name = column_named(column, columns)
        # A name is matched without its punctuation, which would make "centre~=1" its opposite.
        if stray := [m for m in _NEGATIONS.findall(column) if m not in name[0] + name[-1]]:
            raise InputError(
                f"The filter {quoted(column + sign + value)} has a stray {quoted(stray[0])}. Write "
                f"it as {quoted(name)}, one of {listed(OPERATORS, 'or')}, and a value."
            )
        found.append(condition_of(name, sign, value))
    return tuple(dict.fromkeys(found))


def in_words(where: Iterable[Condition]) -> str:
    """Such as "age >= 70 and centre = 1 or 2"."""
    return listed(map(_filter_in_words, _filters(where)))


def rows_chosen(table: Table, where: Iterable[Condition]) -> np.ndarray:
    """Which rows meet the conditions."""
    return apply_filters(table, where)[0]


def apply_filters(
    table: Table, where: Iterable[Condition], date_order: str | None = None
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """A mask of the rows kept, and the rows that each filter in turn left out, by reason."""
    kept, left_out = np.ones(len(table.frame), bool), {}
    for conditions in _filters(where):
        name, sign, _ = parts(conditions[0])
        met = np.any([_meets(table, one, date_order) for one in conditions], axis=0)
        blank = table.frame[name].isna().to_numpy() & (sign != "=")
        failed = listed((" ".join(parts(one)) for one in conditions), "/")
        left_out[f"Not {failed.strip()}"] = np.flatnonzero(kept & ~met & ~blank)
        left_out.setdefault(f"Blank in {name}", np.flatnonzero(kept & blank))
        kept &= met
    if not kept.any():
        raise InputError(f"No row has {in_words(where)}. Change or remove a filter.")
    return kept, {reason: rows for reason, rows in left_out.items() if len(rows)}


def _filters(where: Iterable[Condition]) -> list[list[Condition]]:
    """Several values for one column are alternatives. All else must hold at once."""
    filters: dict[str | Condition, list[Condition]] = {}
    for condition in where:
        column, sign, _ = parts(condition)
        filters.setdefault(column if sign == "=" else condition, []).append(condition)
    return list(filters.values())


def _filter_in_words(conditions: Sequence[Condition]) -> str:
    column, sign, _ = parts(conditions[0])
    return f"{column} {sign} {listed((one[-1] or 'blank' for one in conditions), 'or')}"


def _meets(table: Table, condition: Condition, date_order: str | None) -> np.ndarray:
    """A blank meets no comparison, not even "!="."""
    name, sign, value = parts(condition)
    column = table.frame[name]
    if sign in _ORDER:
        return _ORDER[sign](*_on_one_scale(table, name, sign, value, date_order))
    if not value and sign == "!=":
        return column.notna().to_numpy()
    text = as_text(column)
    levels = levels_meant(value, text.cat.categories, table.codes.get(name, {}))
    # A word that no row has is a slip, and "1,2" a list. Any other number may still be ruled out.
    if not levels and (sign == "=" or is_text(column) or "," in value or np.isnan(_number(value))):
        hint = "Give each value a filter of its own. " if "," in value else ""
        raise InputError(
            f"No row has {quoted(value)} in column {quoted(name)}. {hint}"
            f"Its values are {listed(map(str, value_counts(text))) or 'all blank'}."
        )
    equal = text.isin(levels)
    return (equal if sign == "=" else ~equal & text.notna()).to_numpy()


def _number(value: str) -> float:
    return float(level_numbers(pd.Index([value]))[0])


def _on_one_scale(
    table: Table, name: str, sign: str, value: str, date_order: str | None
) -> tuple[np.ndarray, float]:
    """The column and the value as numbers, or as days."""
    column, place = table.frame[name], f"The filter on {quoted(name)}"
    if is_text(column) and dates.holds_dates(column):
        order = dates.date_order(table.frame, [name], date_order)
        return np.floor(dates.to_days(column, order)), typed_day(value, order, place)
    numbers, stray = to_numbers(column)
    if stray:
        raise InputError(
            f"{place} needs numbers or dates for {sign}, but the column holds "
            f"{listed(map(quoted, stray), most=6)}. Keep values with =, or leave them out with !=."
        )
    if np.isnan(_number(value)) or re.fullmatch(r"[1-9]\d{0,2},\d{3}", value):
        raise InputError(f"{place} needs a plain number, such as 1500 or 1.5, not {quoted(value)}.")
    return numbers, _number(value)
