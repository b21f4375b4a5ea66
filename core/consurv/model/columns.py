"""How one column of numbers or of text becomes model inputs. NaN marks "no information"."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from consurv.model.frames import Levels
from consurv.model.rounding import knots_at

# "linear" and "spline" are Cox's two designs; the networks use "rank".
Basis = Literal["linear", "spline", "rank"]
# A row for each knot or level, and in it the additive part's log odds ratio for each cause.
type Effects = tuple[tuple[float, ...], ...]

KNOT_SHARES = np.r_[0, ndtr(np.linspace(-2.4, 2.4, 25)), 1]
RANK_SHARE = 0.7  # the rest of a number's score keeps its own spacing
SPLINE_QUANTILES = np.array([0.05, 0.35, 0.65, 0.95])
SKEWED = 1.0
FEWEST_IN_A_LEVEL = 5  # the outcomes of fewer must not set the risk of all who share it


@dataclass(frozen=True)
class NumberColumn:
    name: str
    flag_blanks: bool
    knots: tuple[float, ...] = ()  # with `scores`, mostly a rank-to-normal transform
    scores: tuple[float, ...] = ()
    bends: tuple[float, ...] = ()  # where a spline's cubics, or format 1's pieces, join
    effects: Effects = ()  # at the knots, then for a blank
    shape: tuple[float, ...] = ()  # a second input, at the knots
    log: tuple[float, float] | None = None  # (low, shift): read log(max(value, low) + shift)

    def encode(self, values: np.ndarray, basis: Basis) -> list[np.ndarray]:
        blank = np.isnan(values)
        if self.log:
            values = np.log(np.maximum(values, self.log[0]) + self.log[1])
        inputs = [self._between_knots(values, self.scores)] if self.knots else [values]
        if self.shape:
            inputs.append(self._between_knots(values, self.shape))
        if basis == "spline":
            inputs += _restricted_cubics(values, self.bends)
        else:
            pieces = zip(self.bends, self.bends[1:], strict=False)
            inputs += [np.clip((values - low) / (high - low), 0, 1) for low, high in pieces]
        return [*inputs, blank] if self.flag_blanks else inputs

    def effect(self, values: np.ndarray) -> np.ndarray:
        """(patients, causes)."""
        table = np.array(self.effects)
        between = np.column_stack([self._between_knots(values, own) for own in table[:-1].T])
        return np.where(np.isnan(between), table[-1], between)

    def _between_knots(self, values: np.ndarray, heights: tuple[float, ...]) -> np.ndarray:
        if len(self.knots) == 1:
            return values * 0 + heights[0]
        return np.interp(values, self.knots, heights)


@dataclass(frozen=True)
class TextColumn:
    name: str
    flag_blanks: bool
    levels: tuple[str, ...]  # those with an input of their own; "" where one was withheld
    effect_levels: tuple[str, ...] = ()  # "" is a blank
    effects: Effects = ()

    def encode(self, values: Levels) -> list[np.ndarray]:
        """One input a level. Any other level says nothing here, so it gets the cohort's average."""
        known = [level or " " for level in self.levels] + [""] * self.flag_blanks
        if not known:
            return []
        table = np.vstack([np.eye(len(known)), np.full(len(known), np.nan)]).astype(np.float32)
        return list(table.T[:, values.among(known)])

    def without(self, withheld: Collection[str]) -> TextColumn:
        """These levels' names and effects are gone, so they read as unseen."""
        kept = [index for index, level in enumerate(self.effect_levels) if level not in withheld]
        nothing = tuple((0.0,) * len(row) for row in self.effects[:1])
        return replace(
            self,
            levels=tuple("" if level in withheld else level for level in self.levels),
            effect_levels=tuple(self.effect_levels[index] for index in kept)
            or ("",) * len(nothing),
            effects=tuple(self.effects[index] for index in kept) or nothing,
        )

    def effect(self, values: Levels) -> np.ndarray:
        """(patients, causes). An unseen level has the cohort's average effect, which is 0."""
        table = np.array([*self.effects, [0.0] * len(self.effects[0])])
        return table[values.among(self.effect_levels)]


def learn_number(name: str, values: np.ndarray, basis: Basis, logs: bool = False) -> NumberColumn:
    """With `logs`, a skewed column is read on the log scale."""
    present = np.sort(values[~np.isnan(values)])
    flag_blanks = 0 < len(present) < len(values)
    if not len(present):
        return (
            NumberColumn(name, False, (0.0,), (0.0,))
            if basis == "rank"
            else NumberColumn(name, False)
        )
    distinct = 1 + np.count_nonzero(np.diff(present))
    if basis != "rank":
        log = _log_scale(present) if logs and distinct > 4 else None
        bends = (
            knots_at(present, SPLINE_QUANTILES)
            if basis == "spline" and distinct > 4
            else present[:0]
        )
        if log:
            bends = np.unique(np.log(np.maximum(bends, log[0]) + log[1]))
        return NumberColumn(name, flag_blanks, bends=tuple(bends.tolist()), log=log)
    knots = knots_at(present, KNOT_SHARES)
    if distinct <= 2:
        scores = (knots - knots[0]) / (np.ptp(knots) or 1)
    else:
        mid_rank = (present.searchsorted(knots) + present.searchsorted(knots, "right")) / 2
        ranked = ndtri(np.clip(mid_rank, 0.4, len(present) - 0.4) / len(present))
        standard = (knots - present.mean()) / present.std()
        scores = RANK_SHARE * np.clip(ranked, -3.5, 3.5) + (1 - RANK_SHARE) * np.clip(
            standard, -4, 4
        )
    return NumberColumn(name, flag_blanks, tuple(knots.tolist()), tuple(scores.tolist()))


def learn_text(name: str, values: Levels, most: int) -> TextColumn:
    """Inputs for the `most` commonest levels that enough patients have.

    A network needs an input, so one level always stays. Alone it is constant, and says nothing.
    """
    counts = values.counts
    kept = np.clip(np.count_nonzero(counts >= FEWEST_IN_A_LEVEL), 1, most)
    commonest = {values.texts[index] for index in np.argsort(-counts, kind="stable")[:kept]}
    return TextColumn(name, "" in commonest, tuple(sorted(commonest - {""})))


def _log_scale(ordered: np.ndarray) -> tuple[float, float] | None:
    """For values of 0 or more with a long upper tail that a logarithm takes away."""
    if ordered[0] < 0 or _skewness(ordered) < SKEWED:
        return None
    lowest = ordered[ordered > 0][0]
    low = float(10 ** np.floor(np.log10(lowest)))
    log = (low, 0.0) if ordered[0] > 0 else (0.0, low)
    return log if abs(_skewness(np.log(ordered + log[1]))) < 0.75 * _skewness(ordered) else None


def _skewness(values: np.ndarray) -> float:
    return float(np.mean(((values - values.mean()) / values.std()) ** 3))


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
