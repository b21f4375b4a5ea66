"""A column as a predictor: a number or a category, and the record of its range or levels."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort import dates, names
from consurv.cohort.numerals import (
    as_text,
    durations,
    is_text,
    level_numbers,
    means_no_value,
    number_text,
    per_row,
    without_suffix,
)
from consurv.cohort.predictor import Predictor
from consurv.cohort.screening.codes import find_codes
from consurv.cohort.table import Table
from consurv.words import counted, listed, quoted

_MOST_STRAY_WORDS = 20
_MOST_CODES = 20
_COMMON = 5  # patients who must share a value before it is stored as it is
_MOST_PLAUSIBLE = 8
_PERCENTILES = np.array([0, 0.05, 0.5, 0.95, 1])
_MOST_LEVELS_READ = 2000
# A unit begins with a letter or a sign for one, so that the code "8500/3" has none.
_WITH_UNIT = re.compile(r"[-<>≤≥\d.,]+ ?(/?(?:[^\W\d_]|[%‰°×'\"$£€])\S{0,11})")
_PLACES = ("site", "centre", "center", "inst", "institution", "hospital", "clinic")
_CLASSIFICATION = re.compile(r"(^|_)(icd|icdo|cie|cim|snomed|drg)\d*(_|$)")


@dataclass(frozen=True, eq=False)
class Typed:
    """A predictor's values, and what the user should know about how they were read."""

    values: pd.Series
    blanks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    rare_blanks: tuple[str, ...] = ()
    suffix: str = ""
    codes: tuple[float, ...] = ()
    is_date: bool = False
    date_order: str | None = None


def as_predictor(
    column: pd.Series, category: bool, declared: Sequence[float] = (), keep_codes: bool = False
) -> Typed:
    """Type a column, in which the file has `declared` some codes to be blanks.

    `category` is the user's word that its numbers are levels, and `keep_codes` that none is a code.
    """
    if category or (not is_text(column) and _holds_numbered_levels(column)):
        return Typed(as_text(column), codes=tuple(declared))
    typed = Typed(column)
    if is_text(column):
        column = column.cat.remove_unused_categories()
        typed = _mostly_numbers(column) or _numbers_with_unit(column) or Typed(column)
    if not (keep_codes or is_text(typed.values)):
        typed = _without_codes(typed)
    return replace(typed, codes=(*declared, *typed.codes)) if declared else typed


def _without_codes(typed: Typed) -> Typed:
    values = typed.values
    if not (codes := find_codes(values.to_numpy())):
        return typed
    coded = values.isin(codes)
    note = (
        f"In column {quoted(str(values.name))}, {listed(map(number_text, codes))} "
        f"({counted(coded.sum(), 'value')}) is far from the other values and was read as a code "
        "for a blank. If it is a real value, choose to keep this column's codes."
    )
    return replace(typed, values=values.mask(coded), notes=(*typed.notes, note), codes=codes)


def _numbers_with_unit(column: pd.Series) -> Typed | None:
    """Sizes such as "22 mm", if there are many and all have the same unit."""
    levels = [
        level for level in column.cat.categories[:_MOST_LEVELS_READ] if not means_no_value(level)
    ]
    units = {found[1] if (found := _WITH_UNIT.fullmatch(level)) else "" for level in levels}
    if len(levels) < 10:
        return None
    if len(units) > 1 or not (unit := units.pop()):
        lengths = durations(column) if " days " in levels[0] else None  # with a time of day
        return lengths and Typed(pd.Series(lengths[0], column.index, name=column.name))
    typed = _mostly_numbers(without_suffix(column, unit))
    return replace(typed, suffix=unit) if typed and not is_text(typed.values) else None


def _holds_numbered_levels(column: pd.Series) -> bool:
    """A site's number is no quantity, and nor is a code from a classification of diseases."""
    name = names.key(str(column.name))
    if name.removesuffix("id").removesuffix("code").rstrip("_") in _PLACES:
        return column.nunique() <= 200
    if "morpholog" in name or "histolog" in name:
        return bool((column.between(8000, 99999) & (column % 1 == 0)).sum() > column.count() / 2)
    return bool(_CLASSIFICATION.search(name)) and (column >= 100).sum() > column.count() / 2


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
        return Typed(
            column, notes=(f"Column {name} mixes numbers with {words}: it is a category.",)
        )

    changes = []
    if bounds:
        rows = counted(counts[is_bound].sum(), "value")
        changes.append(f"{rows} such as {quoted(bounds[0])} read as the limit itself")
    if stray:
        rows = counted(counts[is_stray].sum(), "value")
        changes.append(f"{rows} such as {quoted(stray[0])} read as blank")
    notes = (f"Column {name} holds numbers, with {listed(changes)}.",) if changes else ()
    values = pd.Series(per_row(column, numbers, np.nan), column.index, name=column.name)
    blanks, rare = tuple(stray[:_MOST_STRAY_WORDS]), set(levels[counts < _COMMON])
    return Typed(values, blanks, notes, tuple(word for word in blanks if word in rare))


def date_as_predictor(column: pd.Series, table: Table, order: str | None) -> Typed:
    """A date that the user has put back. One that the file counts in days stays that number."""
    if not dates.holds_dates(column):
        return Typed(column)
    name = str(column.name)
    order = dates.date_order(table.frame, [name], order)
    years = pd.Series(dates.to_years(column, order), column.index, name=name)
    note = f"The dates in {quoted(name)} are used as calendar years."
    return Typed(years, notes=(note,), is_date=True, date_order=order)


def _round_step(span: float) -> float:
    """One, two or five times a power of ten, of which `span` holds ten to twenty-five."""
    if not 1e-300 < span < 1e300:
        return 0.0
    power = 10.0 ** (math.floor(math.log10(span)) - 1)
    return power * (5 if span >= 50 * power else 2 if span >= 20 * power else 1)


def record_of(name: str, typed: Typed) -> Predictor:
    """What a study keeps about a predictor, to read and check new patients by."""
    if is_text(typed.values):
        counts = typed.values.value_counts(sort=False)
        common = counts[counts >= _COMMON].nlargest(_MOST_PLAUSIBLE).index
        return Predictor(
            name,
            "category",
            levels=tuple(counts.index),
            codes=typed.codes,
            tidied=True,
            plausible=tuple(common),
        )
    values = typed.values.to_numpy()
    ordered = np.sort(values[~np.isnan(values)])
    marks = ordered[np.rint(_PERCENTILES * (len(ordered) - 1)).astype(int)]
    sharing = ordered.searchsorted(marks, "right") - ordered.searchsorted(marks)
    (low, *plausible, high), shared = marks.tolist(), marks[sharing >= _COMMON].tolist()

    def rounded(value: float, step: float, how: Callable[[float], int]) -> float:
        return value if value in shared or not step else float(f"{how(value / step) * step:.12g}")

    wide, narrow = _round_step(high - low), _round_step(plausible[2] - plausible[0])
    return Predictor(
        name,
        "number",
        low=min(low, rounded(low, wide, math.floor)),
        high=max(high, rounded(high, wide, math.ceil)),
        plausible=tuple(
            rounded(value, min(narrow, _round_step(abs(value))) or narrow, round)
            for value in plausible
        ),
        rare_blanks=typed.rare_blanks,
        blanks=typed.blanks,
        suffix=typed.suffix,
        codes=typed.codes,
        is_date=typed.is_date,
        date_order=typed.date_order,
        tidied=True,
    )
