"""Whether one method beat another on the same patients, and that in words."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from consurv.estimate import Z_95, Estimate, with_interval

# The standard error of fixed predictions leaves out the variation of training; docs/measures.md
# has the simulations behind these factors.
WIDENING = 1.25
# With nothing to learn, each fold's ranking is all noise, shared with the other folds.
WIDENING_NEAR_CHANCE = 1.5
# In a huge cohort any gap is significant, even one that another seed would reverse.
NEGLIGIBLE_SHARE = 0.002
# One cross-validation's difference varies over seeds by about this many standard errors. A few
# repeats measure that poorly, so it counts beside them with the weight of four.
SEED_SPREAD, SEED_SPREAD_WEIGHT = 0.7, 4

Judged = Literal["c_index", "ibs"]
JUDGED: tuple[Judged, ...] = ("c_index", "ibs")
Finding = Literal["better", "worse", "borderline", "no clear difference", "not estimable"]


@dataclass(frozen=True, eq=False)
class Runs:
    """A figure and its standard error in each repeat of a cross-validation."""

    values: np.ndarray
    errors: np.ndarray

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    @property
    def error(self) -> float:
        """That of a single repeat: repeats bring no new patients."""
        return float(np.sqrt((self.errors**2).mean()))

    @property
    def seed_error(self) -> float:
        """How far the mean would vary over seeds."""
        count = len(self.values)
        squares = SEED_SPREAD_WEIGHT * (SEED_SPREAD * self.error) ** 2 + count * self.values.var()
        return math.sqrt(squares / (SEED_SPREAD_WEIGHT + count - 1) / count)


@dataclass(frozen=True)
class Verdict:
    measure: Judged
    method: str
    reference: str | None  # the better of the reference methods on this measure
    finding: Finding
    difference: Estimate  # method minus reference, with the widened paired interval
    scores: tuple[float, float] | None = None  # the method's and the reference's

    @property
    def sentence(self) -> str:
        if self.finding == "not estimable":
            topic = "ranking" if self.measure == "c_index" else "prediction error"
            return f"There is no verdict on {topic}: {self.difference.reason}."
        return f"{self.claim} ({self.figures})."

    @property
    def claim(self) -> str:
        """The finding without its figures."""
        method, reference, ranking = self.method, self.reference, self.measure == "c_index"
        ahead = ((self.difference.value or 0) > 0) == ranking
        how = f"{'better' if ahead else 'worse'} than {reference}"
        does = "ranks patients" if ranking else "predicts"
        if self.finding == "borderline":
            return f"It is borderline whether {method} {does} {how}"
        if self.finding not in ("better", "worse"):
            topic = "ranking patients" if ranking else "prediction error"
            return f"{method} and {reference} show no clear difference in {topic}"
        error = "" if ranking else f", with {'lower' if ahead else 'higher'} error"
        return f"{method} {does} {how}{error}"

    @property
    def figures(self) -> str:
        """Both scores and their difference, to the same digits, so that the sum can be checked."""
        value, low, high = self.difference.value, self.difference.low, self.difference.high
        digits = self.digits
        words = "C-index over the whole follow-up" if self.measure == "c_index" else "IBS"
        if self.scores:
            words += " {1:.{0}f} against {2:.{0}f}".format(digits, *self.scores)
        words += f": difference {value:+z.{digits}f}"
        if low is None or high is None:
            return words
        words += f", 95% interval {low:+z.{digits}f} to {high:+z.{digits}f}"
        if self.finding == "borderline":
            return f"{words}; another seed could turn this verdict"
        small = self.finding == "no clear difference" and low * high > 0
        return f"{words}, too small to matter" if small else words

    @property
    def digits(self) -> int:
        """Enough to show on which side of 0 each limit lies, and to tell them apart."""
        low, high = self.difference.low, self.difference.high
        if low is None or high is None:
            return 3
        finest = min(2 * abs(low), 2 * abs(high), (high - low) / 2)
        return min(max(3, -math.floor(math.log10(finest + 1e-12))), 5)


def judge(
    measure: Judged,
    differences: Runs,
    reference_score: float,
    near_chance: bool = False,
    seeded: bool = False,
    nested: bool = False,
) -> tuple[Estimate, Finding]:
    """The paired interval, and what it shows.

    `near_chance` is for a difference in C where either method may rank no better than chance,
    and `seeded` for one that another dealing of the folds would change. A `nested` model pays
    for useless columns in its held-out score, so its plain interval is already cautious.
    """
    widening = WIDENING_NEAR_CHANCE if near_chance else WIDENING
    value = differences.mean
    reach = Z_95 * differences.error * (widening / WIDENING if nested else widening)
    interval = with_interval(value, value - reach, value + reach)
    beyond = abs(value) - max(reach, NEGLIGIBLE_SHARE * reference_score)
    if interval.low is None:
        return interval, "no clear difference"
    if seeded and not nested and abs(beyond) < 2 * differences.seed_error:
        return interval, "borderline"
    if beyond <= 0:
        return interval, "no clear difference"
    return interval, "better" if (value > 0) == (measure == "c_index") else "worse"
