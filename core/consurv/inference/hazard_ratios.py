"""Unadjusted and adjusted hazard ratios on the whole cohort, as a paper's second table has them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.estimate import Z_95
from consurv.inference.proportional import Drift, drifts
from consurv.inference.regression import Regression, regress
from consurv.inference.terms import (
    EVENTS_A_TERM,
    MOST_TERMS,
    Adjustment,
    Terms,
    affordable,
    best_filled,
    checked,
    terms_of,
)
from consurv.notices import Notice
from consurv.words import counted, listed, quoted

# lifelines walks the patients in Python. Past this many in all, its start stands as the answer.
MOST_WALKED = 8_000


@dataclass(frozen=True)
class HazardRatio:
    """For a `level` against the `reference`, or a number's rise by `per`. Or else a `reason`."""

    predictor: str
    level: str | None
    reference: str | None
    per: float | None
    doubling: bool  # `per` is then a factor, 2
    ratio: float | None
    low: float | None
    high: float | None
    p: float | None
    patients: int  # with no blank in this model's predictors
    events: int
    reason: str | None


@dataclass(frozen=True)
class HazardRatios:
    patients: int  # in the cohort
    unadjusted: tuple[HazardRatio, ...]  # each predictor alone
    adjusted: tuple[HazardRatio, ...]  # from one model of them all
    drifts: tuple[Drift, ...]  # of that model
    notices: tuple[Notice, ...]


def hazard_ratios(cohort: Cohort, adjustment: Adjustment | None = None) -> HazardRatios:
    """With competing events they are cause-specific; with groups their intervals are robust."""
    adjustment = checked(cohort, adjustment or Adjustment())
    names = adjustment.predictors or best_filled(cohort)
    predictors = {name: terms_of(cohort, name, adjustment) for name in names}
    chosen = adjustment.predictors
    if not chosen:
        fitting = affordable(cohort, list(predictors.values()))
        predictors = {name: predictors[name] for name in cohort.predictors if name in predictors}
        chosen = tuple(name for name in predictors if name in fitting)
    together = [predictors[name] for name in chosen]
    if not together:
        raise InputError("The cohort has no predictors. Put back a column that was left out.")
    if (count := sum(terms.x.shape[1] for terms in together)) > MOST_TERMS:
        raise InputError(f"These predictors make {count} terms. Choose at most {MOST_TERMS}.")

    def fit(terms: list[Terms], among: int) -> tuple[list[HazardRatio], Regression]:
        quick = among * len(cohort) <= MOST_WALKED
        regression = regress(cohort.outcome.cause_specific(), terms, cohort.group, quick)
        return _ratios(cohort, terms, regression), regression

    alone = [ratio for terms in predictors.values() for ratio in fit([terms], len(predictors))[0]]
    adjusted, regression = fit(together, 1)
    tests = drifts(regression, [ratio.predictor for ratio in adjusted])
    notices = (*cohort.notices, *_notices(cohort, adjustment, adjusted))
    return HazardRatios(len(cohort), tuple(alone), tuple(adjusted), tuple(tests), notices)


def _ratios(cohort: Cohort, predictors: list[Terms], fit: Regression) -> list[HazardRatio]:
    complete = np.all([terms.known for terms in predictors], axis=0)
    size = int(complete.sum()), int(cohort.outcome.event[complete].sum())
    labels = [
        (terms.name, level, terms.reference, terms.per, terms.doubling)
        for terms in predictors
        for level in terms.levels or [None]
    ]
    found = []
    for label, log, error, reason in zip(
        labels, fit.coefficients, fit.errors, fit.reasons, strict=True
    ):
        figures: list = [None] * 4
        if reason is None and abs(log) + Z_95 * error > 700:
            reason = "its step is far too large; choose a smaller one"
        elif reason is None:
            ends = np.exp(log + Z_95 * error * np.array([0, -1, 1]))
            figures = [*ends.tolist(), float(2 * ndtr(-abs(log) / error))]
        found.append(HazardRatio(*label, *figures, *size, reason))  # type: ignore[call-arg]
    return found


def _notices(cohort: Cohort, adjustment: Adjustment, adjusted: list[HazardRatio]) -> list[Notice]:
    used, events, found = {one.predictor for one in adjusted}, adjusted[0].events, []
    if not adjustment.predictors and (rest := [n for n in cohort.predictors if n not in used]):
        text = (
            f"The adjusted model leaves out {listed(map(quoted, rest), most=6)}. It takes the "
            "predictors with the fewest blanks first, and otherwise in the file's order, while "
            f"{EVENTS_A_TERM} events a term and half of the patients remain, and passes over any "
            "that nearly repeats the others. Choose those that your question calls for."
        )
        found.append(Notice("default predictors", text, serious=False))
    if events < EVENTS_A_TERM / 2 * len(adjusted):
        text = (
            f"The adjusted model has {counted(events, 'event')} for "
            f"{counted(len(adjusted), 'term')}. With so few, ratios tend to be too extreme and "
            "their intervals too narrow. Choose fewer predictors."
        )
        found.append(Notice("few events a term", text))
    return found
