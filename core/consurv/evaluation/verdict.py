"""Whether one method beat another on the same patients, and that in words."""

import math
from dataclasses import dataclass
from typing import Literal

from consurv.estimate import Z_95, Estimate, with_interval

# Resampling fixed predictions leaves out the variation of training; docs/measures.md has the
# simulations behind these factors.
WIDENING = 1.25
# With nothing to learn, each fold's ranking is all noise, shared with the other folds.
WIDENING_NEAR_CHANCE = 1.5
# In a huge cohort any gap is significant, even one that another seed would reverse.
NEGLIGIBLE_SHARE = 0.002

Finding = Literal["better", "worse", "no clear difference", "not estimable"]


@dataclass(frozen=True)
class Verdict:
    measure: Literal["c_index", "ibs"]
    method: str
    reference: str | None  # the better of the reference methods on this measure
    finding: Finding
    difference: Estimate  # method minus reference, with the widened paired interval

    @property
    def sentence(self) -> str:
        if self.finding == "not estimable":
            topic = "ranking" if self.measure == "c_index" else "prediction error"
            return f"There is no verdict on {topic}: {self.difference.reason}."
        return f"{self.claim} ({self._figures})."

    @property
    def claim(self) -> str:
        """The finding without its figures."""
        method, reference = self.method, self.reference
        if self.measure == "c_index":
            if self.finding in ("better", "worse"):
                return f"{method} ranks patients {self.finding} than {reference}"
            return f"{method} and {reference} show no clear difference in ranking patients"
        if self.finding in ("better", "worse"):
            size = "lower" if self.finding == "better" else "higher"
            return f"{method} predicts {self.finding} than {reference}, with {size} error"
        return f"{method} and {reference} show no clear difference in prediction error"

    @property
    def _figures(self) -> str:
        value, low, high = self.difference.value, self.difference.low, self.difference.high
        name = "C-index" if self.measure == "c_index" else "IBS"
        if low is None or high is None:
            return f"{name} difference {value:+z.3f}"
        # Enough digits to show on which side of 0 each limit lies, and to tell them apart.
        finest = min(abs(low), abs(high), (high - low) / 2)
        digits = min(max(3, -math.floor(math.log10(finest + 1e-12))), 5)
        value_text, low_text, high_text = (f"{n:+z.{digits}f}" for n in (value, low, high))
        small = self.finding == "no clear difference" and low * high > 0
        note = ", too small to matter" if small else ""
        return f"{name} difference {value_text}, 95% interval {low_text} to {high_text}{note}"


def paired_interval(difference: float, error: float, near_chance: bool = False) -> Estimate:
    """`near_chance` is for a difference in C where either method may rank no better than chance."""
    reach = (WIDENING_NEAR_CHANCE if near_chance else WIDENING) * Z_95 * error
    return with_interval(difference, difference - reach, difference + reach)


def judge(difference: Estimate, higher_is_better: bool, reference_score: float) -> Finding:
    value, low, high = difference.value, difference.low, difference.high
    if value is None:
        return "not estimable"
    clear = low is not None and high is not None and low * high > 0
    if not clear or abs(value) <= NEGLIGIBLE_SHARE * reference_score:
        return "no clear difference"
    return "better" if (value > 0) == higher_is_better else "worse"
