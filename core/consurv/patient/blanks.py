"""Unknown values that matter: how far the risk would move if they were known."""

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from consurv.cohort.predictor import Predictor
from consurv.explain.coding import Coding
from consurv.study.model import NEW, Model
from consurv.words import duration

# A blank matters if it leaves the risk open by five points, or by two where that doubles it.
LEAST_GAP, ENOUGH_GAP = 0.02, 0.05
MOST_NAMED = 3
MATTERS = "{name} is unknown, and its plausible values give a risk of {low} to {high} by {when}"
MORE_MATTER = "other unknown values that matter: {count}"

MOST_TRIED = 200  # predictors; of more, only those that move the risk most
LEADING, TRIAL_PATIENTS = 30, 400
MOST_LEVELS = 8
SAMPLED = 300  # of a column's blanks, to see whether the rest need trying

_leading: WeakKeyDictionary[Model, np.ndarray] = WeakKeyDictionary()


def percent(share: float) -> str:
    """Whole percents, which never claim certainty."""
    if math.isnan(share):
        return "–"
    return {0: "<1%", 100: ">99%"}.get(round(100 * share), f"{round(100 * share)}%")


def plausible_values(predictor: Predictor) -> Sequence[float | str]:
    """A format-1 study recorded only the range and the levels."""
    ends = [end for end in (predictor.low, predictor.high) if end is not None]
    return predictor.plausible or ends or predictor.levels[:MOST_LEVELS]


def blank_flags(
    model: Model, frame: pd.DataFrame, time: float, fold: ArrayLike = NEW
) -> np.ndarray:
    """For each row, its blanks that matter in words, the widest range first; "" if none."""
    flags = np.full(len(frame), "", object)
    rows = np.flatnonzero(frame.isna().to_numpy().any(axis=1))
    if not len(rows):
        return flags
    found = _ranges(model, frame.iloc[rows], time, np.broadcast_to(fold, len(frame))[rows])
    found = found[found["gap"] >= found["needed"]].sort_values(
        "gap", ascending=False, kind="stable"
    )
    when, counts = duration(time, model.reading.endpoint.unit), found["row"].value_counts()
    named = found.groupby("row").head(MOST_NAMED)
    for row, column, low, high in zip(
        *(named[key] for key in ("row", "column", "low", "high")), strict=True
    ):
        name = model.reading.predictors[column].name
        words = MATTERS.format(name=name, low=percent(low), high=percent(high), when=when)
        flags[rows[row]] += f"; {words}" if flags[rows[row]] else words
    for row, count in counts[counts > MOST_NAMED].items():
        flags[rows[row]] += "; " + MORE_MATTER.format(count=count - MOST_NAMED)
    return flags


def _ranges(model: Model, frame: pd.DataFrame, time: float, fold: np.ndarray) -> pd.DataFrame:
    """For each blank, the lowest and highest risk when it alone takes its plausible values."""
    coding, options = _coded(model.reading.predictors, frame)
    tried = _tried(model, coding, options)
    blank = frame[coding.names[tried]].isna().to_numpy()
    own = model.risk(frame, time, fold)

    def ranges(cells: np.ndarray, wanted: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        """And for each blank, which of the `wanted` options gave an end of its range."""
        row, column = np.nonzero(cells)
        column = tried[column]
        risks = np.full((len(row), options.shape[1]), np.nan)
        cell, option = np.nonzero(wanted[column])
        for first in range(0, len(cell), coding.rows_a_call):
            part, taken = (index[first : first + coding.rows_a_call] for index in (cell, option))
            patients, copy = np.unique(row[part], return_inverse=True)
            values = coding.matrix(frame.iloc[patients])[copy]
            values[np.arange(len(part)), column[part]] = options[column[part], taken]
            risks[part, taken] = model.risk(coding.frame(values), time, fold[row[part]])
        low, high = np.fmin.reduce(risks, axis=1), np.fmax.reduce(risks, axis=1)
        # The blank's own risk counts too: being blank can tell more than any value.
        least, most = np.minimum(low, own[row]), np.maximum(high, own[row])
        gaps = {"gap": most - least, "needed": np.clip(least, LEAST_GAP, ENOUGH_GAP)}
        found = pd.DataFrame({"row": row, "column": column, "low": low, "high": high, **gaps})
        return found, (risks == low[:, None]) | (risks == high[:, None])

    # In a long file, a sample of each column's blanks shows which values are worth trying.
    sampled = blank & (blank.cumsum(axis=0) % np.maximum(blank.sum(axis=0) // SAMPLED, 1) == 0)
    sample, ends = ranges(sampled, ~np.isnan(options))
    close = (sample["gap"] >= sample["needed"] / 2).to_numpy()
    worth = np.zeros(options.shape, bool)
    np.logical_or.at(worth, sample["column"].to_numpy()[close], ends[close])
    return pd.concat([sample, ranges(blank & ~sampled & worth[tried].any(axis=1), worth)[0]])


def _coded(predictors: Sequence[Predictor], frame: pd.DataFrame) -> tuple[Coding, np.ndarray]:
    """A coding of `frame`, and in it each predictor's plausible values, padded with NaN."""
    plausible = [plausible_values(predictor) for predictor in predictors]
    options = np.full((len(predictors), max(1, *map(len, plausible))), np.nan)
    levels = {}
    for row, predictor, values in zip(options, predictors, plausible, strict=True):
        if predictor.kind == "category":
            given = frame[predictor.name].dropna().unique()
            levels[predictor.name] = pd.Index([*values, *given], dtype=object).unique()
        row[: len(values)] = range(len(values)) if predictor.kind == "category" else values
    return Coding(pd.Index([predictor.name for predictor in predictors]), levels), options


def _tried(model: Model, coding: Coding, options: np.ndarray) -> np.ndarray:
    """The columns whose blanks are looked at: all, or those that lead in made-up patients."""
    if len(options) <= MOST_TRIED:
        return np.arange(len(options))
    if model not in _leading:
        high = np.random.default_rng(0).random((TRIAL_PATIENTS, len(options))) < 0.5
        values = np.where(high, np.fmax.reduce(options, axis=1), options[:, 0])
        risk = model.risk(coding.frame(values), model.horizon)
        _leading[model] = np.argsort(-np.abs((risk - risk.mean()) @ high))[:LEADING]
    return _leading[model]
