"""The patients on whom the checks for leaks run, and the arithmetic that those checks share."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import gammaln

from consurv.cohort.numerals import is_text
from consurv.outcome import Outcome

_MOST_PATIENTS = 20_000  # a relation close enough to be a leak shows in a sample
_BLOCK_CELLS = 1_000_000
_CHANCE = 1e-5  # that one check leaves out any honest column of a file
_FEW_VALUES = 12
# Hours, days, weeks, months and years in each other.
_LONGER = (24, 7, 30.4375, 365.25, 30.4375 / 7, 365.25 / 7, 12)
UNIT_RATIOS = (1, *_LONGER, *(1 / ratio for ratio in _LONGER))


@dataclass(frozen=True, eq=False)
class Sample:
    """In order of time."""

    rows: np.ndarray
    outcome: Outcome
    entry: np.ndarray | None
    surprise: float  # -log of the chance below which a relation is believed

    @property
    def time(self) -> np.ndarray:
        return self.outcome.time

    @cached_property
    def statuses(self) -> list[np.ndarray]:
        """Each way to part the patients by what became of them that a column could give away."""
        outcome = self.outcome
        others = [~outcome.censored, outcome.competing] if outcome.competing.any() else []
        return [outcome.event, *others]


@dataclass(frozen=True, eq=False)
class Block:
    """Some columns. A category gives its codes."""

    names: list[str]
    values: np.ndarray  # (columns, patients); NaN is a blank
    numeric: np.ndarray
    distinct: np.ndarray  # how many values each has
    step: np.ndarray  # what each was rounded to

    @property
    def measured(self) -> np.ndarray:
        return self.numeric & (self.distinct > _FEW_VALUES)


def draw_sample(outcome: Outcome, entry: np.ndarray | None, columns_tried: int) -> Sample:
    rows = np.random.default_rng(0).permutation(len(outcome))[:_MOST_PATIENTS]
    rows = rows[np.argsort(outcome.time[rows], kind="stable")]
    surprise = math.log(max(columns_tried, 10) / _CHANCE)
    return Sample(rows, outcome.take(rows), None if entry is None else entry[rows], surprise)


def blocks(columns: dict[str, pd.Series], rows: np.ndarray) -> Iterator[Block]:
    every, width = list(columns), max(1, _BLOCK_CELLS // len(rows))
    for start in range(0, len(every), width):
        names = every[start : start + width]
        values = np.empty((len(names), len(rows)))
        numeric = np.array([not is_text(columns[name]) for name in names])
        for i, name in enumerate(names):
            if numeric[i]:
                values[i] = columns[name].to_numpy()[rows]
            else:
                codes = columns[name].array.codes[rows]
                values[i] = np.where(codes < 0, np.nan, codes)
        gaps = np.diff(np.sort(values, axis=1), axis=1)
        step = np.where(gaps > 1e-9, gaps, 1).min(axis=1, initial=1)
        yield Block(names, values, numeric, 1 + (gaps > 0).sum(axis=1), step)


def log_choose(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def correlation(values: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Of each row of `values` with `other`, over the patients who have a value."""
    has = ~np.isnan(values)
    count = np.maximum(has.sum(axis=1, keepdims=True), 1)
    with np.errstate(all="ignore"):  # a constant gives NaN, which passes no test
        x, y = np.where(has, values, 0), has * other
        x = (x - x.sum(axis=1, keepdims=True) / count) * has
        y = (y - y.sum(axis=1, keepdims=True) / count) * has
        return (x * y).sum(axis=1) / np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1))


def rounding(values: np.ndarray) -> float:
    """The step that the values were rounded to, as far as they show it."""
    steps = np.diff(np.unique(values[~np.isnan(values)].round(9)))
    return min(float(steps.min()), 1.0) if len(steps) else 0.0
