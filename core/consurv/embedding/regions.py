"""A region of the map: who is in it, and what sets them apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.cohort.numerals import is_text
from consurv.embedding.patient_map import PatientMap
from consurv.evaluation import standardised
from consurv.evaluation.splits import BLANK, Split

type Outline = tuple[tuple[float, float], ...]  # the corners of a polygon, in the map's coordinates
EVERYONE_ELSE = "Everyone else"
FEWEST_VALUES = 3  # on each side, for a mean and a spread


@dataclass(frozen=True)
class Difference:
    """One column, inside a region against outside it."""

    column: str
    level: str | None  # None for a number's mean; else `inside` and `outside` are shares
    inside: float
    outside: float
    standardised: float  # infinite where the sides differ and neither varies


def within(xy: np.ndarray, outline: Outline) -> np.ndarray:
    """Which points lie in the polygon: a ray from them crosses it an odd number of times."""
    order = np.argsort(xy[:, 1])
    x, y = xy[order].astype(float).T
    odd = np.zeros(len(xy), bool)
    for (x0, y0), (x1, y1) in zip(outline, outline[1:] + outline[:1], strict=True):
        level = slice(*np.searchsorted(y, sorted((y0, y1))))
        odd[order[level]] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / ((y1 - y0) or 1)
    return odd


def region_split(patient_map: PatientMap, outline: Outline, name: str) -> Split:
    """The region, then everyone else. Patients left out of a large cohort's map are in neither."""
    inside = within(patient_map.xy, outline)
    sides = ((name, inside), (EVERYONE_ELSE, ~inside))
    groups = [(label, side) for label, side in sides if side.any()]
    codes = np.full(len(patient_map.embedding), -1)
    for code, (_, side) in enumerate(groups):
        codes[patient_map.rows[side]] = code
    return Split(tuple(label for label, _ in groups), codes, exploratory=True)


def differences(frame: pd.DataFrame, inside: np.ndarray, outside: np.ndarray) -> list[Difference]:
    """Each column's standardised difference between two sets of rows, the largest first.

    That is the difference in means over the root of the two variances' mean. A category is
    represented by the level that differs most, and any column by its blanks if they differ more.
    """
    if not (len(inside) and len(outside)):
        return []
    numbers = frame.select_dtypes("number")
    found = _of_numbers(numbers, inside, outside)
    for name in frame.columns.difference(numbers.columns, sort=False):
        if is_text(frame[name]):
            found.append(_of_category(frame[name], inside, outside))
    return sorted(found, key=lambda one: -abs(one.standardised))


def _of_numbers(frame: pd.DataFrame, inside: np.ndarray, outside: np.ndarray) -> list[Difference]:
    means, variances, blanks, enough = [], [], [], np.ones(frame.shape[1], bool)
    for rows in (inside, outside):
        values = frame.take(rows).to_numpy(float)
        known = np.count_nonzero(~np.isnan(values), axis=0)
        means.append(np.nansum(values, axis=0) / np.maximum(known, 1))
        variances.append(np.nansum((values - means[-1]) ** 2, axis=0) / np.maximum(known - 1, 1))
        blanks.append(1 - known / len(rows))
        enough &= known >= FEWEST_VALUES
    by_mean, by_blanks = standardised.of_means(means, variances), standardised.of_shares(blanks)
    found = []
    for i, name in enumerate(frame.columns):
        if enough[i] and abs(by_mean[i]) >= abs(by_blanks[i]):
            found.append(Difference(name, None, means[0][i], means[1][i], by_mean[i]))
        elif by_blanks[i]:
            found.append(Difference(name, BLANK, blanks[0][i], blanks[1][i], by_blanks[i]))
    return found


def _of_category(column: pd.Series, inside: np.ndarray, outside: np.ndarray) -> Difference:
    levels, codes = [BLANK, *column.cat.categories], column.cat.codes.to_numpy()
    shares = [
        np.bincount(codes[rows].astype(int) + 1, minlength=len(levels)) / len(rows)
        for rows in (inside, outside)
    ]
    sizes = standardised.of_shares(shares)
    # Two levels always tie: name the one that the region has more of.
    best = np.lexsort((shares[0], sizes > 0, np.abs(sizes).round(9)))[-1]
    return Difference(str(column.name), levels[best], shares[0][best], shares[1][best], sizes[best])
