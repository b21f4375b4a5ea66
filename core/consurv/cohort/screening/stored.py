"""A new file's column, read as a stored predictor says. Nothing is decided afresh."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from consurv.cohort import dates
from consurv.cohort.formats.blanks import spelling
from consurv.cohort.labels import code_and_label
from consurv.cohort.numerals import (
    as_text,
    is_text,
    level_numbers,
    per_row,
    to_numbers,
    without_suffix,
)
from consurv.cohort.predictor import Predictor
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.words import listed, quoted


def read_predictor(
    column: pd.Series,
    predictor: Predictor,
    table: Table,
    *,
    given: Mapping[str, str] | None = None,
    rows: np.ndarray | None = None,
    date_order: str | None = None,
) -> np.ndarray | pd.Categorical:
    """Floats, or a category with the predictor's levels first and then any unseen ones.

    `column` is one of the table's, or its `rows`. `given` maps the file's values to levels or
    numbers. `date_order` serves where neither the file nor the predictor shows one.
    """
    name, given = str(column.name), given or {}
    if name in table.verbatim and not predictor.tidied:
        column = table.verbatim[name].iloc[slice(None) if rows is None else rows]
    codes = table.codes.get(name, {})
    if predictor.kind == "category":
        return _category(column, predictor, given, codes)
    if _takes_dates(predictor) and dates.holds_dates(column):
        order = dates.date_order(table.frame, [name], None, predictor.date_order or date_order)
        return dates.to_years(column, order)
    numbers = _numbers(column, predictor, given, codes)
    return (
        np.where(np.isin(numbers, predictor.codes), np.nan, numbers) if predictor.codes else numbers
    )


def _takes_dates(predictor: Predictor) -> bool:
    """Format 1 did not record it, and there the range of years tells."""
    years = (predictor.low or 0) > 1800 and (predictor.high or 0) < 2200
    return predictor.is_date or (years and not predictor.tidied)


def _numbers(
    column: pd.Series, predictor: Predictor, given: Mapping[str, str], codes: dict[str, str]
) -> np.ndarray:
    if not is_text(column) and not given:
        return column.to_numpy()
    text = as_text(column)
    blanks = {spelling(word).casefold() for word in predictor.blanks}
    spelt = [
        None if spelling(level).casefold() in blanks else given.get(level, codes.get(level, level))
        for level in text.cat.categories
    ]
    levels = pd.Series(spelt, dtype=object).astype("category")
    numbers, stray = to_numbers(without_suffix(levels, predictor.suffix), bounds=True)
    if stray:
        raise InputError(
            f"Column {quoted(str(column.name))} holds text, such as "
            f"{listed(map(quoted, stray[:3]))}, where the study had "
            f"{'dates' if predictor.is_date else 'numbers'}. Write "
            f"{'dates as 2024-12-31' if predictor.is_date else 'numbers'}, and leave unknown "
            "values blank."
        )
    return per_row(text, numbers, np.nan)


def _category(
    column: pd.Series, predictor: Predictor, given: Mapping[str, str], codes: dict[str, str]
) -> pd.Categorical:
    if wrong := [level for level in given.values() if level not in predictor.levels]:
        raise InputError(
            f"The study's {quoted(predictor.name)} has no level {quoted(wrong[0])}. "
            f"Its levels are {listed(map(quoted, predictor.levels))}."
        )

    def key(level: str) -> str:
        return (spelling(level) if predictor.tidied else level).casefold()

    text = as_text(column)
    known = pd.Index(predictor.levels, dtype=object)
    by_spelling: dict[object, list[str]] = {}
    for level, number in zip(known, level_numbers(known), strict=True):
        for written in {key(level), number}:
            by_spelling.setdefault(written, []).append(level)

    matched: list[str | None] = []
    found = text.cat.categories
    as_codes = pd.Index([code_and_label(level, codes)[0] or level for level in found], dtype=object)
    for level, number in zip(found, level_numbers(as_codes), strict=True):
        alike = by_spelling.get(key(level)) or by_spelling.get(number, [])
        own = level if level in known or len(alike) != 1 else alike[0]
        matched.append(given.get(level, None if number in predictor.codes else own))
    levels = pd.Index(list(dict.fromkeys([*known, *filter(None, matched)])), dtype=object)
    return pd.Categorical.from_codes(per_row(text, levels.get_indexer(matched), -1), levels)
