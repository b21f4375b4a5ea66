"""A column as a predictor: a number or a category, and the record of its range or levels."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort import dates, names
from consurv.cohort.numerals import (
    as_text,
    is_text,
    level_numbers,
    means_no_value,
    per_row,
    without_suffix,
)
from consurv.cohort.predictor import Predictor
from consurv.words import counted, listed, quoted

_MOST_STRAY_WORDS = 20
_MOST_CODES = 20
_MOST_LEVELS_READ = 2000
_WITH_UNIT = re.compile(r"[-<>≤≥\d.,]+ ?([^\d\s.,+-][^\s]{0,11})")


@dataclass(frozen=True, eq=False)
class Typed:
    """A predictor's values, and what the user should know about how they were read."""

    values: pd.Series
    blanks: tuple[str, ...] = ()
    note: str | None = None
    suffix: str = ""


def as_predictor(column: pd.Series, category: bool) -> Typed:
    """Type a column; `category` is the user's word that its numbers are codes."""
    name = str(column.name)
    if category or (not is_text(column) and _names_a_place(name) and column.nunique() <= 200):
        return Typed(as_text(column))
    if not is_text(column):
        return Typed(column)
    column = column.cat.remove_unused_categories()
    return _mostly_numbers(column) or _numbers_with_unit(column) or Typed(column)


def _numbers_with_unit(column: pd.Series) -> Typed | None:
    """Sizes such as "22 mm", if there are many and all have the same unit."""
    levels = [
        level for level in column.cat.categories[:_MOST_LEVELS_READ] if not means_no_value(level)
    ]
    units = {found[1] if (found := _WITH_UNIT.fullmatch(level)) else "" for level in levels}
    if len(levels) < 10 or len(units) > 1 or not (unit := units.pop()):
        return None
    typed = _mostly_numbers(without_suffix(column, unit))
    return replace(typed, suffix=unit) if typed and not is_text(typed.values) else None


def _names_a_place(name: str) -> bool:
    """A site's number is no quantity."""
    stem = names.key(name).removesuffix("id").removesuffix("code").rstrip("_")
    return stem in ("site", "centre", "center", "inst", "institution", "hospital", "clinic")


def _mostly_numbers(column: pd.Series) -> Typed | None:
    """Keep a measurement a number though some entries read "<0.1" or "haemolysed"."""
    name, levels = quoted(str(column.name)), column.cat.categories
    sample = levels[:: len(levels) // _MOST_LEVELS_READ + 1]
    if np.isfinite(level_numbers(sample)).sum() < max(2, len(sample) / 4):
        return None
    exact, numbers = level_numbers(levels), level_numbers(levels, bounds=True)
    counts = column.value_counts(sort=False).to_numpy()
    is_bound = np.isnan(exact) & np.isfinite(numbers)
    is_stray = np.isnan(numbers)
    is_stray[is_stray] = [not means_no_value(level) for level in levels[is_stray]]
    plain = exact[np.isfinite(exact)]
    stray_share = counts[is_stray].sum() / counts.sum()
    bounds, stray = list(levels[is_bound]), list(levels[is_stray])

    if np.isfinite(exact).all():
        padded = any(re.fullmatch(r"0\d+", level) for level in sample)
        measured = (len(plain) > _MOST_CODES or not padded) and not names.names_identifier(
            str(column.name)
        )
        measured = measured and not names.key(str(column.name)).endswith(("code", "zip"))
    else:
        scale = len(plain) >= 8 or (len(plain) >= 3 and (plain % 1 != 0).any())
        measured = scale and stray_share <= (0.5 if len(plain) > _MOST_CODES else 0.1)
        measured = measured or (len(plain) >= 3 and not stray and bool(bounds) and len(levels) > 5)
    if not measured or (len(stray) > _MOST_STRAY_WORDS and stray_share > 0.02):
        if counts[np.isfinite(exact)].sum() <= counts.sum() / 2 or not (bounds or stray):
            return None
        words = listed(map(quoted, bounds + stray), most=3)
        return Typed(column, note=f"Column {name} mixes numbers with {words}: it is a category.")

    changes = []
    if bounds:
        rows = counted(counts[is_bound].sum(), "value")
        changes.append(f"{rows} such as {quoted(bounds[0])} read as the limit itself")
    if stray:
        rows = counted(counts[is_stray].sum(), "value")
        changes.append(f"{rows} such as {quoted(stray[0])} read as blank")
    note = f"Column {name} holds numbers, with {listed(changes)}." if changes else None
    values = pd.Series(per_row(column, numbers, np.nan), column.index, name=column.name)
    return Typed(values, tuple(stray[:_MOST_STRAY_WORDS]), note)


def date_as_predictor(column: pd.Series, order: str | None) -> Typed:
    """A date that the user has put back."""
    years = pd.Series(dates.to_years(column, order), column.index, name=column.name)
    return Typed(years, note=f"The dates in {quoted(str(column.name))} are used as calendar years.")


def record_of(name: str, typed: Typed) -> Predictor:
    """What a study keeps about a predictor, to check new patients against."""
    if is_text(typed.values):
        return Predictor(name, "category", levels=tuple(typed.values.cat.categories))
    values = typed.values.to_numpy()
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return Predictor(name, "number", low, high, blanks=typed.blanks, suffix=typed.suffix)
