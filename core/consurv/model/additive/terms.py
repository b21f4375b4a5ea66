"""The terms that one column brings to the additive part, as tables over its knots or levels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from consurv.model.additive.prior import Kind
from consurv.model.columns import NumberColumn
from consurv.model.frames import Levels

WAVES = np.arange(3, 17)
BY_KNOTS = 0.6  # waves over ranks alone would miss a threshold that few patients pass
BLANK_SCALE = 2.0  # not standardised, or a single blank could set the risk of all who have one
LEVEL_SCALE = 1.6  # makes two even levels as far apart as a standardised number would


@dataclass(frozen=True, eq=False)
class Terms:
    table: np.ndarray  # (knots and then a blank, or levels; regressors)
    regressors: np.ndarray  # (regressors, patients)
    kinds: list[tuple[Kind, int]]  # each term's kind, and its number of regressors


def number_terms(column: NumberColumn, values: np.ndarray) -> Terms:
    """A straight effect, a gentle curve, sharper kinks, and the effect of a blank."""
    knots, z, blank = np.array(column.knots), np.array(column.scores), np.isnan(values)
    position = np.where(blank, len(knots), np.interp(values, knots, np.arange(len(knots))))
    left, right = position.astype(int), np.ceil(position).astype(int)
    share = position - left
    mass = np.bincount(left, 1 - share, len(knots) + 1) + np.bincount(right, share, len(knots) + 1)
    mass = (mass[:-1] + 1e-9) / (mass[:-1] + 1e-9).sum()

    z, raw = _standard(z, mass), np.clip(_standard(knots, mass), -5, 5)
    rank, place = np.cumsum(mass) - mass / 2, (np.arange(len(mass)) + 0.5) / len(mass)
    waves = np.cos(np.pi * (rank + BY_KNOTS * (place - rank))[:, None] * WAVES) * (4 / WAVES)
    shapes = np.column_stack([z * 0 + 1, z, 1.5 * raw, z**2 / 2, z**3 / 8, waves])
    # Each shape keeps only what the earlier ones lack.
    axes, sizes = np.linalg.qr(shapes * np.sqrt(mass)[:, None])
    table = (axes * sizes.diagonal() / np.sqrt(mass)[:, None])[:, 1:]
    if len(knots) == 2:
        table *= _indicator_size(mass[0])
    bends = table.shape[1] - 1
    kinds = [
        (Kind.STRAIGHT, min(bends + 1, 1)),
        (Kind.CURVE, min(bends, 3)),
        (Kind.KINK, bends - 3),
    ]
    table = np.vstack([table, np.zeros(table.shape[1])])
    if column.flag_blanks:
        flag = np.r_[0 * mass, 1] - blank.mean()
        table = np.column_stack([table, BLANK_SCALE * flag])
        kinds.append((Kind.STRAIGHT, 1))
    narrow = table.T.astype("float32")
    before = narrow.take(left, axis=1)
    regressors = before + (narrow.take(right, axis=1) - before) * share.astype("float32")
    return Terms(table, regressors, [one for one in kinds if one[1] > 0])


def text_terms(values: Levels) -> Terms:
    """For a column with few levels: their differences, and a trend in their sorted order."""
    mass = values.counts / len(values.codes)
    # Axes along which the levels' effects are estimated independently.
    axes = np.linalg.eigh(np.diag(mass) - np.outer(mass, mass))[1][:, 1:]
    table, kinds = LEVEL_SCALE * axes, [(Kind.STRAIGHT, axes.shape[1])]
    named = np.array([text != "" for text in values.texts])
    if named.sum() > 2:
        trend = np.zeros(len(mass))
        trend[named] = _standard(np.arange(named.sum()), mass[named] / mass[named].sum())
        table, kinds = np.column_stack([table, trend]), [*kinds, (Kind.CURVE, 1)]
    table -= mass @ table
    regressors = table.T.astype("float32").take(values.codes, axis=1)
    return Terms(table, regressors, [one for one in kinds if one[1] > 0])


def indicators(columns: list[Levels], patients: int) -> sparse.csr_array:
    """(levels of all the columns, patients)."""
    starts = np.cumsum([0, *(len(column.texts) for column in columns)])
    rows = np.array([column.codes for column in columns], int).reshape(-1, patients).T + starts[:-1]
    parts = (
        np.full(rows.size, LEVEL_SCALE, "float32"),
        rows.ravel(),
        np.arange(patients + 1) * len(columns),
    )
    return sparse.csc_array(parts, shape=(starts[-1], patients)).tocsr()


def _standard(values: np.ndarray, mass: np.ndarray) -> np.ndarray:
    centred = values - mass @ values
    return centred / (np.sqrt(mass @ centred**2) or 1)


def _indicator_size(share: float) -> float:
    """Half-way to standardised: a rare value may matter, but is easily overfitted."""
    return float(4 * share * (1 - share)) ** 0.25
