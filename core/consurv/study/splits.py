"""Which columns may split a cohort into groups.

Never one that tells the outcome: its groups' observed curves must differ from any honest
prediction, and would flatter a prediction that used it.
"""

import pandas as pd

from consurv.cohort import screen
from consurv.cohort.questions import quoted
from consurv.cohort.records import Cohort, Reading

# Reasons for leaving a column out that have nothing to do with the outcome.
_HARMLESS = (screen.IDENTIFIER, "a row number", "the same for everyone")


def outcome_made(reading: Reading) -> list[str]:
    """Columns that were left out for telling the outcome, and that the user put back."""
    return [
        name
        for name in reading.choices.include
        for note in reading.notes
        if note.startswith(f"Column {quoted(name)} was put back")
        and not any(reason in note.removeprefix(f"Column {quoted(name)}") for reason in _HARMLESS)
    ]


def column_names(cohort: Cohort) -> list[str]:
    """The predictors, then the columns that only describe."""
    return [*cohort.predictors.columns, *cohort.descriptors.columns]


def split_names(cohort: Cohort) -> list[str]:
    barred = set(outcome_made(cohort.reading))
    return [name for name in column_names(cohort) if name not in barred]


def column_of(cohort: Cohort, name: str) -> pd.Series:
    return (cohort.predictors if name in cohort.predictors else cohort.descriptors)[name]
