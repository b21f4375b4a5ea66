"""How many patients a prediction model needs (Riley et al., Statistics in Medicine 2019)."""

import math
from dataclasses import dataclass

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.estimate import Z_95

SHRINKAGE = 0.9  # effects overfitted by at most a tenth
OPTIMISM = 0.05  # in the share of variation explained
MARGIN = 0.05  # of the overall risk
ASSUMED_SHARE = 0.15  # of the highest possible R², where the user gives none


@dataclass(frozen=True)
class SampleSize:
    """The least for a Cox model with these predictors. A network may need more."""

    patients: int  # that the cohort has
    parameters: int
    events_a_patient: float
    r_squared: float  # Cox and Snell's
    assumed: bool  # False where the user gave it
    for_shrinkage: int
    for_optimism: int
    for_overall_risk: int

    @property
    def needed(self) -> int:
        return max(self.for_shrinkage, self.for_optimism, self.for_overall_risk)

    @property
    def enough(self) -> bool:
        return self.patients >= self.needed


def riley(
    patients: int,
    parameters: int,
    rate: float,
    mean_follow_up: float,
    horizon: float,
    r_squared: float | None = None,
) -> SampleSize:
    """`rate` is events for each unit of time. `r_squared` must come from an earlier study."""
    events = rate * mean_follow_up
    highest = 1 - math.exp(2 * (events * math.log(events) - events))
    if r_squared is not None and not 0 < r_squared < highest:
        raise InputError(
            f"Cox and Snell's R² must lie between 0 and {highest:.2f} for this cohort, not "
            f"{r_squared:g}. Multiply Nagelkerke's R² by {highest:.2f} to get it."
        )
    explained = r_squared or ASSUMED_SHARE * highest

    def for_shrinkage(kept: float) -> int:
        return math.ceil(parameters / ((kept - 1) * math.log(1 - explained / kept)))

    # The risk's interval is that of a constant rate, and is wider below than above.
    leeway = math.log1p(MARGIN * math.exp(min(rate * horizon, 50))) / horizon
    return SampleSize(
        patients,
        parameters,
        events,
        explained,
        r_squared is None,
        for_shrinkage(SHRINKAGE),
        for_shrinkage(explained / (explained + OPTIMISM * highest)),
        math.ceil(Z_95**2 * rate / (leeway**2 * mean_follow_up)),
    )


def sample_size(cohort: Cohort, horizon: float, r_squared: float | None = None) -> SampleSize:
    """A category counts a parameter for each level but one. Only the event of interest counts."""
    outcome = cohort.outcome
    if not (outcome.events and outcome.time.any() and cohort.reading.predictors):
        raise InputError("The sample size needs a cohort with events and at least one predictor.")
    parameters = sum(max(len(one.levels) - 1, 1) for one in cohort.reading.predictors)
    rate, follow_up = outcome.events / outcome.time.sum(), float(outcome.time.mean())
    return riley(len(cohort), parameters, rate, follow_up, horizon, r_squared)
