"""Cohorts or groups described side by side, and how their predictors differ."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from consurv.cohort.numerals import as_text, is_text, number_text
from consurv.cohort.predictor import Predictor
from consurv.cohort.records import Cohort
from consurv.evaluation import standardised
from consurv.observed import median_follow_up, observed_risk

MOST_DESCRIBED = 200
MOST_UNSEEN_NAMED = 12
FEW_VALUES = 10


@dataclass(frozen=True)
class Distribution:
    """One column in one cohort: quartiles for a number, or else a count for each level."""

    missing: int
    known: int
    quartiles: tuple[float, ...] = ()
    counts: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Profile:
    patients: int
    events: int
    median_survival: float | None  # until the first event of any kind
    median_follow_up: float | None  # reverse Kaplan-Meier
    columns: dict[str, Distribution]  # the first `MOST_DESCRIBED` predictors
    competing_events: int = 0


@dataclass(frozen=True)
class Unfamiliar:
    """A predictor with levels that the study never saw, or numbers outside its range."""

    name: str
    patients: int
    levels: tuple[str, ...] = ()  # the commonest of them; empty for a number


def profiles(cohorts: Sequence[Cohort]) -> list[Profile]:
    """Each column is described in every cohort as suits the first: by levels or by quartiles."""
    names = cohorts[0].predictors.columns[:MOST_DESCRIBED]
    described = {name: _distributions([one.predictors[name] for one in cohorts]) for name in names}
    return [
        Profile(
            patients=len(cohort),
            events=cohort.outcome.events,
            median_survival=observed_risk(cohort.outcome.first_event()).median,
            median_follow_up=median_follow_up(cohort.outcome),
            columns={name: own[index] for name, own in described.items()},
            competing_events=int(cohort.outcome.competing.sum()),
        )
        for index, cohort in enumerate(cohorts)
    ]


def _distributions(columns: list[pd.Series]) -> list[Distribution]:
    first = columns[0]
    if not is_counted(first) and first.count() and np.ptp(first.quantile([0.25, 0.75])) == 0:
        usual = number_text(first.median())  # its quartiles would read "0 (0 to 0)"
        labels = pd.Index([usual, f"not {usual}"])
        codes = (np.where(column.isna(), -1, column != first.median()) for column in columns)
        columns = [pd.Series(pd.Categorical.from_codes(own, labels)) for own in codes]
    counted, found = is_counted(columns[0]), []
    for column in columns:
        known, quartiles, counts = int(column.count()), (), {}
        if counted:
            levels = as_text(column).value_counts(sort=False)
            counts = {str(level): int(count) for level, count in levels.items()}
        elif known:
            quartiles = tuple(column.quantile([0.25, 0.5, 0.75]))
        found.append(Distribution(len(column) - known, known, quartiles, counts))
    return found


def is_counted(column: pd.Series) -> bool:
    """Categories, and numbers that are codes or take few values, such as a grade."""
    return is_text(column) or column.nunique() <= max(2, min(FEW_VALUES, column.count() / 3))


def standardised_differences(frames: Sequence[pd.DataFrame]) -> dict[str, float]:
    """The gap in means over the pooled standard deviation.

    For a category it is the largest among its levels, and of three cohorts or more the largest
    between any two.
    """
    gaps = {}
    for name in frames[0].columns[:MOST_DESCRIBED]:
        columns = [known for frame in frames if len(known := frame[name].dropna())]
        if len(columns) < 2:
            continue
        if is_text(columns[0]):
            counts = [one.astype(object).value_counts(normalize=True) for one in columns]
            shares = pd.concat(counts, axis=1).fillna(0).to_numpy().T
            sizes = [standardised.of_shares(pair) for pair in combinations(shares, 2)]
        else:
            sizes = [
                standardised.of_means(
                    [one.mean() for one in pair], [one.var(ddof=0) for one in pair]
                )
                for pair in combinations(columns, 2)
            ]
        if np.isfinite(sizes).all():
            gaps[name] = float(np.abs(sizes).max())
    return gaps


def unfamiliar_values(frame: pd.DataFrame, predictors: Sequence[Predictor]) -> list[Unfamiliar]:
    """The predictors that have any, the most affected first."""
    found = []
    for predictor in predictors:
        column = frame[predictor.name]
        if predictor.kind == "category":
            counts = column.value_counts().drop(list(predictor.levels), errors="ignore")
            levels = tuple(map(str, counts[counts > 0].index[:MOST_UNSEEN_NAMED]))
            found.append(Unfamiliar(predictor.name, int(counts.sum()), levels))
        else:
            values = column.to_numpy()
            outside = (values < predictor.low) | (values > predictor.high)
            found.append(Unfamiliar(predictor.name, int(outside.sum())))
    return sorted((one for one in found if one.patients), key=lambda one: -one.patients)
