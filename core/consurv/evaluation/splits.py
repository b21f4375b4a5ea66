"""Splitting patients into a few labelled groups by one column."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from consurv.errors import InputError
from consurv.words import quoted

MAX_GROUPS = 12  # besides the blanks; more curves than this cannot be told apart
MAX_NUMBER_LEVELS = 5  # a number with this few values, such as a grade, splits by value
BLANK = "(blank)"
# A comma between digits may be a decimal mark or part thousands, and so may a space before 000.
_ONE_NUMBER_OR_TWO = re.compile(r"-?[\d.]*\d(,\d[\d.,]*(?<=\d)|\s\d{3}\b(?<=\s0..))")


@dataclass(frozen=True, eq=False)
class Split:
    """No group is empty. Blanks, if any, are the last group."""

    labels: tuple[str, ...]
    codes: np.ndarray  # (patients,) positions in `labels`
    cuts: tuple[float, ...] = ()  # for a number in ranges; a value on a cut goes above it
    blank: str | None = None  # the label of the patients without a value
    exploratory: bool = False  # made from a model or a map, so that no test of it is valid

    def members(self) -> dict[str, np.ndarray]:
        """Each group's mask over the patients, by label."""
        return {label: self.codes == code for code, label in enumerate(self.labels)}


def split_column(
    values: pd.Series | np.ndarray, groups: int = 3, cuts: Sequence[float] | None = None
) -> Split:
    """Categories by level; numbers at `cuts`, or else into `groups` of about equal size."""
    column, cuts = pd.Series(values), [] if cuts is None else np.ravel(cuts).tolist()
    if cuts and not _is_number(column):
        raise InputError("Only a number can be cut, and this column holds categories.")
    if not all(isinstance(cut, int | float) and math.isfinite(cut) for cut in cuts):
        raise InputError(f"Cuts must be numbers, such as 50 and 62.5, not {cuts}.")
    if not (cuts or splits_into_ranges(column)):
        return _by_level(column)
    numbers = column.to_numpy(float, na_value=np.nan)
    known = ~np.isnan(numbers)
    edges = sorted(set(cuts)) if cuts else _quantile_cuts(np.sort(numbers[known]), groups)
    if len(edges) >= MAX_GROUPS:
        raise InputError(f"That makes {len(edges) + 1} groups. Use at most {MAX_GROUPS}.")
    texts = [number_text(edge) for edge in edges]
    labels = ["All values"]
    if texts:
        between = (f"{low} to < {high}" for low, high in pairwise(texts))
        labels = [f"< {texts[0]}", *between, f"≥ {texts[-1]}"]
    codes = np.where(known, np.searchsorted(edges, numbers, side="right"), -1)
    return _without_empty_groups(labels, codes, tuple(map(float, edges)))


def splits_into_ranges(values: pd.Series | np.ndarray) -> bool:
    """Whether a column splits by quantile, so that a page should offer groups and cuts."""
    column = pd.Series(values)
    return _is_number(column) and column.nunique() > MAX_NUMBER_LEVELS


def parse_cuts(text: str) -> tuple[float, ...]:
    """Typed cut points, such as "50, 65". Empty text gives none."""
    if doubtful := _ONE_NUMBER_OR_TWO.search(text):
        first, rest = re.split(r"[,\s]", doubtful[0], maxsplit=1)
        raise InputError(
            f"{quoted(doubtful[0])} could be one number or several cuts. Write a number with a "
            "point for decimals and nothing between thousands (1000 or 1.2), and put a comma and "
            f"a space between cuts ({first}, {rest.replace(',', ', ')})."
        )
    cuts = set()
    for word in re.findall(r"[^\s,;]+", text):
        try:
            cut = float(word)
        except ValueError:
            cut = math.nan
        if not math.isfinite(cut):
            raise InputError(f"{quoted(word)} is not a number. Type cut points like this: 50, 62.5")
        cuts.add(cut)
    return tuple(sorted(cuts))


def _by_level(column: pd.Series) -> Split:
    categorical = pd.Categorical(column).remove_unused_categories()
    name = number_text if _is_number(column) else str
    codes, levels = categorical.codes.astype(int), categorical.categories
    if len(levels) <= MAX_GROUPS:
        return _without_empty_groups([name(level) for level in levels], codes)
    sizes = np.bincount(codes[codes >= 0])
    kept = np.sort(np.argsort(-sizes, kind="stable")[: MAX_GROUPS - 1])
    recoded = np.full(len(levels), len(kept))
    recoded[kept] = np.arange(len(kept))
    labels = [*map(name, levels[kept]), f"({len(levels) - len(kept):,} other levels)"]
    return _without_empty_groups(labels, np.where(codes >= 0, recoded[codes], -1))


def _quantile_cuts(ordered: np.ndarray, groups: int) -> list[float]:
    """Short numbers near the quantiles. The label then states the very cut that was used."""
    size, cuts = len(ordered), {}
    starts = np.flatnonzero(ordered[1:] > ordered[:-1]) + 1
    for target in np.arange(1, groups) * size / groups:
        start = starts[np.abs(starts - target).argmin()]  # tied values stay together
        for digits in range(1, 18):
            cut = float(f"{ordered[start]:.{digits}g}")
            below = np.searchsorted(ordered, cut)
            if 0 < below < size and abs(below - start) <= size / 200:
                cuts[below] = cut
                break
    return sorted(cuts.values())


def _without_empty_groups(
    labels: list[str], codes: np.ndarray, cuts: tuple[float, ...] = ()
) -> Split:
    """A code of -1 is a blank."""
    blank = BLANK if BLANK not in labels else "(no value)"
    codes = np.where(codes < 0, len(labels), codes)
    used = np.bincount(codes, minlength=len(labels) + 1) > 0
    kept = tuple(label for label, filled in zip([*labels, blank], used, strict=True) if filled)
    return Split(kept, (np.cumsum(used) - 1)[codes], cuts, blank if used[-1] else None)


def _is_number(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def number_text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")
