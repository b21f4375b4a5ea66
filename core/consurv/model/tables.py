"""A fitted ConSurv or Cox estimator as plain tables, for a program in another language.

For one patient:
1. x starts at 0. Each of `columns` adds a row to the entries `into`: its level's, or one read
   between its `knots` and flat beyond them, or `blank`, or `unseen`.
2. In turn, each of `products`, (i, j, target, weight), adds weight * x[i] * x[j] to x[target].
3. z = relu(x @ hidden + hidden_bias) @ from_hidden + x @ from_inputs, as (causes, functions).
4. e = exp(z @ time_functions + baseline) is each cause's hazard over each bin between `edges`.
   If `link` is "softmax", it is first multiplied by log(1 + s) / s, with s its sum over causes.
"""

from typing import Any

import numpy as np
import pandas as pd

from consurv.model.base import SurvivalEstimator
from consurv.model.columns import NumberColumn, TextColumn
from consurv.model.components import CLIP
from consurv.model.features import Features, stacked
from consurv.model.frames import Levels

FAR = np.array([10, 1e3, 1e6])  # standard deviations, out to which a straight effect is tabulated
LOG_STEPS = np.r_[np.arange(-5, 5, 0.04), np.arange(5, 20, 0.25)]


def tables(estimator: SurvivalEstimator) -> dict[str, Any]:
    features, matrices = estimator.features_, estimator.network_.matrices()
    products, size = [], len(matrices["from_inputs"])
    for one in features.products:
        first, second, *third = one.factors
        if third:
            # The first two are multiplied into a spare entry of x.
            products.append((first, second, size, 1.0))
            first, second, size = size, third[0], size + 1
        products.append((first, second, len(features.center) + one.cause, one.effect))
    for key in ("hidden", "from_inputs"):
        matrices[key] = np.pad(matrices[key], ((0, size - len(matrices[key])), (0, 0)))
    return {
        "columns": _columns(features),
        "products": products,
        **matrices,
        "edges": estimator.edges_,
        "longest_follow_up": estimator.longest_follow_up_,
    }


def _columns(features: Features) -> list[dict[str, Any]]:
    found, start = [], 0
    for column in features.columns:
        if isinstance(column, NumberColumn):
            table, start = _number(features, column, start)
        else:
            table, start = _text(features, column, start)
        found.append(table)
    if wide := features.components:
        slopes = wide.axes * features.scale[start:]
        slopes = slopes if wide.effects is None else np.hstack([slopes, wide.effects])
        into, ends = list(range(start, start + slopes.shape[1])), np.array([-CLIP, CLIP])
        found += [
            {"name": name, "into": into, "knots": mean + ends * spread}
            | {"rows": np.outer(ends, slope), "blank": 0 * slope}
            for name, mean, spread, slope in zip(
                wide.names, wide.mean, wide.spread, slopes, strict=True
            )
        ]
    return found


def _number(features: Features, column: NumberColumn, start: int) -> tuple[dict[str, Any], int]:
    knots = np.union1d(column.knots, column.bends)
    if not column.knots:
        center, spread = features.center[start], 1 / features.scale[start]
        curved = np.linspace(knots[0], knots[-1], 100) if len(knots) else knots
        knots = np.union1d(center + spread * np.r_[-FAR, 0, FAR], curved)
        if column.log:
            low, shift = column.log
            knots = np.exp(np.union1d(center + LOG_STEPS, curved)) - shift
            knots = np.r_[low, knots[knots > low]]
    values = np.r_[knots, np.nan]
    effects = column.effect(values) if column.effects else None
    into, rows, end = _rows(features, column.encode(values, features.basis), effects, start)
    return {
        "name": column.name,
        "into": into,
        "knots": knots,
        "rows": rows[:-1],
        "blank": rows[-1],
    }, end


def _text(features: Features, column: TextColumn, start: int) -> tuple[dict[str, Any], int]:
    levels = sorted({*column.levels, *column.effect_levels} - {""})
    values = Levels.of(pd.Series([*levels, ""]))
    effects = column.effect(values) if column.effects else None
    into, rows, end = _rows(features, column.encode(values), effects, start)
    table = {"name": column.name, "into": into, "levels": levels, "rows": rows[:-1]}
    return table | {"blank": rows[-1], "unseen": 0 * rows[-1]}, end


def _rows(
    features: Features, inputs: list[np.ndarray], effects: np.ndarray | None, start: int
) -> tuple[list[int], np.ndarray, int]:
    """The entries of x that a column adds to, what it adds, and where the next column's start."""
    end = start + len(inputs)
    into = list(range(start, end))
    rows = stacked([inputs], len(inputs[0] if effects is None else effects))
    rows = np.nan_to_num((rows - features.center[into]) * features.scale[into])
    if effects is None:
        return into, rows, end
    additive = range(len(features.center), len(features.center) + features.additive)
    return [*into, *additive], np.hstack([rows, effects]), end
