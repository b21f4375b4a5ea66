"""How one column of numbers or of text becomes model inputs. NaN marks "no information"."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri

# "linear" and "spline" are Cox's two designs; the networks use "rank".
Basis = Literal["linear", "spline", "rank"]

RANK_KNOTS = 65
RANK_SHARE = 0.7  # the rest of a number's score keeps its own spacing
PIECES = 8
SPLINE_QUANTILES = (0.05, 0.35, 0.65, 0.95)
MOST_LEVELS = 60


@dataclass(frozen=True)
class NumberColumn:
    name: str
    flag_blanks: bool
    knots: tuple[float, ...] = ()  # with `scores`, mostly a rank-to-normal transform
    scores: tuple[float, ...] = ()
    bends: tuple[float, ...] = ()  # where the pieces, or the spline's cubics, join

    def encode(self, values: np.ndarray, basis: Basis) -> list[np.ndarray]:
        inputs = [np.interp(values, self.knots, self.scores)] if self.knots else [values]
        if basis == "spline":
            inputs += _restricted_cubics(values, self.bends)
        else:
            pieces = zip(self.bends, self.bends[1:], strict=False)
            inputs += [np.clip((values - low) / (high - low), 0, 1) for low, high in pieces]
        return [*inputs, np.isnan(values)] if self.flag_blanks else inputs


@dataclass(frozen=True)
class TextColumn:
    name: str
    flag_blanks: bool
    levels: tuple[str, ...]

    def encode(self, values: pd.Series) -> list[np.ndarray]:
        """One input a level. An unseen level says nothing, so it gets the cohort's average."""
        codes, texts = _factorize(values)
        known = {level: index for index, level in enumerate(self.levels)}
        blank = len(known) if self.flag_blanks else -1
        position = np.array([known.get(text, -1) if text else blank for text in texts])[codes]
        width = len(known) + self.flag_blanks
        table = np.vstack([np.eye(width), np.full(width, np.nan)]).astype(np.float32)
        return list(table.T[:, position])


def learn_number(name: str, values: np.ndarray, basis: Basis) -> NumberColumn:
    present = np.sort(values[~np.isnan(values)])
    flag_blanks = 0 < len(present) < len(values)
    if basis == "linear" or not len(present):
        return NumberColumn(name, flag_blanks)
    distinct = 1 + np.count_nonzero(np.diff(present))
    if basis == "spline":
        bends = _quantiles(present, np.array(SPLINE_QUANTILES)) if distinct > 4 else np.empty(0)
        return NumberColumn(name, flag_blanks, bends=tuple(bends.tolist()))
    knots = _quantiles(present, np.linspace(0, 1, RANK_KNOTS))
    if distinct <= 2:
        return NumberColumn(name, flag_blanks, tuple(knots.tolist()), (0.0, 1.0)[:distinct])
    mid_rank = (present.searchsorted(knots) + present.searchsorted(knots, "right")) / 2
    ranked = np.clip(ndtri(mid_rank / len(present)), -3, 3)
    standard = np.clip((knots - present.mean()) / present.std(), -4, 4)
    scores = RANK_SHARE * ranked + (1 - RANK_SHARE) * standard
    bends = _quantiles(present, np.linspace(0, 1, PIECES + 1))
    return NumberColumn(name, flag_blanks, *(tuple(a.tolist()) for a in (knots, scores, bends)))


def learn_text(name: str, values: pd.Series) -> TextColumn:
    codes, texts = _factorize(values)
    counts = pd.Series(np.bincount(codes, minlength=len(texts)), texts).groupby(level=0).sum()
    seen = counts[counts > 0]
    commonest = seen.drop("", errors="ignore").nlargest(MOST_LEVELS)
    return TextColumn(name, "" in seen, tuple(sorted(commonest.index)))


def _factorize(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Codes into a list of texts, in which "" is a blank and 2.0 reads like 2."""
    codes, levels = pd.factorize(values)
    texts = [
        str(int(level)) if isinstance(level, float) and level.is_integer() else str(level).strip()
        for level in levels
    ]
    return codes + 1, ["", *texts]


def _quantiles(ordered: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.unique(ordered[np.round(shares * (len(ordered) - 1)).astype(int)])


def _restricted_cubics(values: np.ndarray, knots: tuple[float, ...]) -> list[np.ndarray]:
    """The non-linear terms of a spline that is straight beyond its outer knots (Harrell 2015)."""
    if len(knots) < 3:
        return []
    cubes = [np.maximum((values - knot) / (knots[-1] - knots[0]), 0) ** 3 for knot in knots]
    gap = knots[-1] - knots[-2]
    return [
        cube - (cubes[-2] * (knots[-1] - knot) - cubes[-1] * (knots[-2] - knot)) / gap
        for cube, knot in zip(cubes[:-2], knots, strict=False)
    ]
