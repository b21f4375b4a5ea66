"""Which columns may split a cohort into groups.

Never one that tells the outcome: its groups' observed curves must differ from any honest
prediction, and would flatter a prediction that used it.
"""

import pandas as pd

from consurv.cohort.records import Cohort
from consurv.cohort.screening.screen import BY_CHOICE, GROUP


def column_names(cohort: Cohort) -> list[str]:
    """The predictors, then the columns that only describe."""
    reasons = cohort.reading.excluded
    described = [name for name in cohort.descriptors if reasons.get(name) in (BY_CHOICE, GROUP)]
    return [*cohort.predictors.columns, *described]


def split_names(cohort: Cohort) -> list[str]:
    barred = set(cohort.reading.leaking)
    return [name for name in column_names(cohort) if name not in barred]


def column_of(cohort: Cohort, name: str) -> pd.Series:
    return (cohort.predictors if name in cohort.predictors else cohort.descriptors)[name]
