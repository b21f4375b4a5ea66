"""How a second cohort's predictors differ from the study's."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from consurv.cohort.numerals import as_text, is_text
from consurv.cohort.predictor import Predictor
from consurv.cohort.records import Cohort
from consurv.evaluation import standardised
from consurv.observed import median_follow_up, observed_risk

MOST_DESCRIBED = 200
MOST_UNSEEN_NAMED = 12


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
    median_survival: float | None
    median_follow_up: float | None  # reverse Kaplan-Meier
    columns: dict[str, Distribution]  # the first `MOST_DESCRIBED` predictors


@dataclass(frozen=True)
class Unfamiliar:
    """A predictor with levels that the study never saw, or numbers outside its range."""

    name: str
    patients: int
    levels: tuple[str, ...] = ()  # the commonest of them; empty for a number


def profile(cohort: Cohort, like: Profile | None = None) -> Profile:
    """With `like`, each column is described as it is there: by levels or by quartiles."""
    columns = {}
    for name in cohort.predictors.columns[:MOST_DESCRIBED]:
        column = cohort.predictors[name]
        by_level = not like.columns[name].quartiles if like else column.nunique() <= 2
        known = int(column.count())
        quartiles, counts = (), {}
        if is_text(column) or by_level:
            found = as_text(column).value_counts(sort=False)
            counts = {str(level): int(count) for level, count in found.items()}
        elif known:
            quartiles = tuple(column.quantile([0.25, 0.5, 0.75]))
        columns[name] = Distribution(len(column) - known, known, quartiles, counts)
    medians = observed_risk(cohort.outcome).median, median_follow_up(cohort.outcome)
    return Profile(len(cohort), cohort.outcome.events, *medians, columns)


def standardised_differences(study: pd.DataFrame, new: pd.DataFrame) -> dict[str, float]:
    """The gap in means over the pooled standard deviation; for a category, its largest level's."""
    gaps = {}
    for name in study.columns[:MOST_DESCRIBED]:
        pair = study[name].dropna(), new[name].dropna()
        if not (len(pair[0]) and len(pair[1])):
            continue
        if is_text(pair[0]):
            shares = pd.concat(
                [c.astype(object).value_counts(normalize=True) for c in pair], axis=1
            )
            sizes = standardised.of_shares(list(shares.fillna(0).to_numpy().T))
        else:
            sizes = standardised.of_means([c.mean() for c in pair], [c.var(ddof=0) for c in pair])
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
