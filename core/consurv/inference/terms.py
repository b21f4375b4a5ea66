"""A regression's terms: which predictors, against which level, by which step.

No default looks at who had the event; only at how many did.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from consurv.cohort.choices import column_named
from consurv.cohort.columns import column_names, column_of
from consurv.cohort.numerals import as_text, is_text, number_text
from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.words import listed, quoted

EVENTS_A_TERM = 10
MOST_PREDICTORS = 60
MOST_TERMS = 100
MOST_LEVELS = 20  # the rarer ones are taken together
MOST_EXPLAINED = 0.9  # of a term, by the others: a variance inflation factor of 10
MOST_COMPARED = 5000  # patients, in judging that
DOUBLING = "doubling"
OTHER_LEVELS = "(other levels)"


@dataclass(frozen=True)
class Adjustment:
    """What the user says about the regression. Whatever is left empty gets a default."""

    predictors: tuple[str, ...] = ()
    reference: Mapping[str, str] = field(default_factory=dict)  # this makes a number a category
    per: Mapping[str, float | str] = field(default_factory=dict)  # a step, or `DOUBLING`


@dataclass(frozen=True, eq=False)
class Terms:
    """One predictor as columns of a regression."""

    name: str
    x: np.ndarray  # (patients, terms), NaN where the predictor is blank
    levels: tuple[str, ...] = ()  # of a category, one a term
    reference: str | None = None  # a category's, or the lower of a number's two values
    per: float | None = None  # the step of a number
    doubling: bool = False  # the step is a factor, on the number's logarithm

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.x[:, 0])


def checked(cohort: Cohort, adjustment: Adjustment) -> Adjustment:
    """With each column named as the cohort names it."""
    columns = pd.Index(column_names(cohort))
    names = tuple(dict.fromkeys(column_named(name, columns) for name in adjustment.predictors))
    if len(names) > MOST_PREDICTORS:
        raise InputError(f"Choose at most {MOST_PREDICTORS} predictors, not {len(names):,}.")
    reference = {column_named(n, columns): str(v) for n, v in adjustment.reference.items()}
    per = {column_named(name, columns): step for name, step in adjustment.per.items()}
    for name, step in per.items():
        column = column_of(cohort, name)
        if is_text(column) or name in reference:
            raise InputError(f"{quoted(name)} is read by level, so it has no step.")
        if step == DOUBLING and column.min() <= 0:
            raise InputError(f"{quoted(name)} has values of 0 or less, so it has no doubling.")
        if step != DOUBLING and not 0 < pd.to_numeric(step, errors="coerce") < np.inf:
            raise InputError(
                f"The step of {quoted(name)} must be a number above 0 or {DOUBLING!r}, "
                f"not {quoted(str(step))}."
            )
    return Adjustment(names, reference, per)


def best_filled(cohort: Cohort) -> list[str]:
    """The predictors with the fewest blanks first, and otherwise in the file's order."""
    blanks = cohort.predictors.isna().sum().sort_values(kind="stable")
    return list(blanks.index[:MOST_PREDICTORS])


def affordable(cohort: Cohort, candidates: list[Terms]) -> list[str]:
    """As many, in order, as leave ten events a term and half of the patients without a blank.

    One that repeats those before it is passed over, since it would make their ratios meaningless.
    """
    chosen: list[Terms] = []
    complete, count = np.ones(len(cohort), bool), 0
    for terms in candidates:
        left, needed = complete & terms.known, count + terms.x.shape[1]
        events = np.count_nonzero(cohort.outcome.event & left)
        room = needed <= min(events / EVENTS_A_TERM, MOST_TERMS) and left.mean() >= 0.5
        if not chosen or (room and not _repeats(terms, chosen, left)):
            chosen, complete, count = [*chosen, terms], left, needed
    return [terms.name for terms in chosen]


def _repeats(terms: Terms, earlier: list[Terms], complete: np.ndarray) -> bool:
    """Whether the earlier predictors all but determine one of its terms."""
    rows = np.flatnonzero(complete)
    rows = rows[:: -(-len(rows) // MOST_COMPARED)]
    known, own = np.hstack([one.x[rows] for one in earlier]), terms.x[rows]
    known, own = known - known.mean(axis=0), own - own.mean(axis=0)
    rest = own - known @ np.linalg.lstsq(known.T @ known, known.T @ own)[0]
    repeated = (rest**2).sum(axis=0) < (1 - MOST_EXPLAINED) * (own**2).sum(axis=0)
    return bool((repeated & (np.ptp(own, axis=0) > 0)).any())


def terms_of(cohort: Cohort, name: str, adjustment: Adjustment) -> Terms:
    column = column_of(cohort, name)
    if is_text(column) or name in adjustment.reference:
        return _by_level(name, column, adjustment.reference.get(name))
    if adjustment.per.get(name) == DOUBLING:
        return Terms(name, np.log2(column.to_numpy(float))[:, None], per=2.0, doubling=True)
    per = float(adjustment.per.get(name) or default_step(column))
    whole_gap = column.nunique() == 2 and np.isclose(per, column.max() - column.min())
    lower = number_text(column.min()) if whole_gap else None
    return Terms(name, column.to_numpy(float)[:, None] / per, reference=lower, per=per)


def default_step(column: pd.Series) -> float:
    """The gap between two values; 1 for a short scale; else a power of ten near the spread."""
    values = column.dropna().unique()
    if len(values) == 2:
        return float(f"{np.ptp(values):.10g}")
    if len(values) < 2 or (len(values) <= 12 and np.ptp(values) <= 12 and np.ptp(values) >= 1):
        return 1.0
    spread = (column.quantile(0.75) - column.quantile(0.25)) / 1.35 or column.std()
    return float(10.0 ** np.floor(np.log10(spread) + 0.2))


def default_reference(counts: pd.Series) -> str:
    """The first level, such as "I" or "no", unless it is rare; then the commonest."""
    return counts.index[0] if counts.iloc[0] >= counts.max() / 4 else counts.idxmax()


def level_counts(column: pd.Series) -> pd.Series:
    counts = as_text(column).value_counts(sort=False)
    return counts[counts > 0]


def _by_level(name: str, column: pd.Series, reference: str | None) -> Terms:
    counts, text = level_counts(column), as_text(column)
    if counts.empty:
        return Terms(name, np.full((len(column), 1), np.nan), ("",))
    if reference is None:
        reference = default_reference(counts)
    elif reference not in counts:
        alike = [level for level in counts.index if level.casefold() == reference.casefold()]
        if len(alike) != 1:
            raise InputError(
                f"{quoted(name)} has no level {quoted(reference)}. "
                f"Its levels are {listed(map(quoted, counts.index))}."
            )
        reference = alike[0]
    others = counts.drop(reference)
    rare = (
        others.drop(others.nlargest(MOST_LEVELS - 2).index)
        if len(counts) > MOST_LEVELS
        else others[:0]
    )
    members = {level: [level] for level in others.drop(rare.index).index}
    members |= {OTHER_LEVELS: list(rare.index)} if len(rare) else {}
    members = members or {"": []}  # a single level: its one term is constant, and says so
    x = np.column_stack([text.isin(own) for own in members.values()]).astype(float)
    x[text.isna().to_numpy()] = np.nan
    return Terms(name, x, tuple(members), reference)
