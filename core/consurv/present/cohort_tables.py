"""Cohorts side by side. For the report, counts and levels that could single out a patient go."""

from collections.abc import Mapping, Sequence

import pandas as pd

from consurv.cohort.records import Cohort
from consurv.evaluation.aggregates import SMALLEST_CELL
from consurv.validation.differences import Distribution, Profile, profile
from consurv.words import median_in_words, number_in_words

MOST_LEVELS = 12
FEWEST_FOR_QUARTILES = 4 * SMALLEST_CELL  # or else a quartile is close to the lowest value
SMALL = f"<{SMALLEST_CELL}"


def profile_table(
    profiles: Mapping[str, Profile],
    unit: str | None,
    gaps: Mapping[str, float] | None = None,
    *,
    private: bool = False,
) -> pd.DataFrame:
    """Outcome and predictors, a column a cohort. `gaps` are standardised differences."""
    cohorts = list(profiles.values())

    def median(value: float | None) -> str:
        return median_in_words(float(f"{value:.3g}") if private and value else value, unit)

    rows = [
        ["Patients", "", *(f"{c.patients:,}" for c in cohorts), ""],
        ["Events", "", *(shares([c.events], c.patients, private)[0] for c in cohorts), ""],
        ["Median survival", "", *(median(c.median_survival) for c in cohorts), ""],
        ["Median follow-up", "", *(median(c.median_follow_up) for c in cohorts), ""],
    ]
    for name in cohorts[0].columns:
        gap = f"{gaps[name]:.2f}" if gaps and name in gaps else ""
        for index, row in enumerate(_column_rows([c.columns[name] for c in cohorts], private)):
            rows.append(["" if index else name, *row, "" if index else gap])
    table = pd.DataFrame(
        rows, columns=["Characteristic", "Level", *profiles, "Standardised difference"]
    )
    return table if gaps is not None else table.iloc[:, :-1]


def baseline_table(cohort: Cohort, *, private: bool = False) -> pd.DataFrame:
    """A paper's first table, all text. Columns: Characteristic, Level, All patients."""
    profiles = {"All patients": profile(cohort)}
    return profile_table(profiles, cohort.reading.endpoint.unit, private=private)


def about(count: int) -> str:
    return f"about {max(round(count, -1), 10):,}"


def _column_rows(columns: Sequence[Distribution], private: bool) -> list[list[str]]:
    totals = pd.DataFrame([column.counts for column in columns]).max()
    named = totals[totals >= (SMALLEST_CELL if private else 1)].nlargest(MOST_LEVELS).index
    levels = [level for level in totals.index if level in named]
    labels = [*levels, "other levels", "missing"]
    counts = []
    for column in columns:
        own = [column.counts.get(level, 0) for level in levels]
        counts.append([*own, sum(column.counts.values()) - sum(own), column.missing])
    cells = [
        shares(own, column.known + column.missing, private)
        for own, column in zip(counts, columns, strict=True)
    ]
    rows = [
        [label, *(own[index] for own in cells)]
        for index, label in enumerate(labels)
        if any(own[index] for own in counts)
    ]
    if any(column.quartiles for column in columns):
        rows.insert(0, ["median (quartiles)", *(_quartiles(c, private) for c in columns)])
    return rows


def _quartiles(column: Distribution, private: bool) -> str:
    if not column.quartiles or (private and column.known < FEWEST_FOR_QUARTILES):
        return "too few values"
    # A quartile is one patient's value, so it must not keep the digits that make it theirs.
    values = (float(f"{q:.3g}") if private and q % 1 else q for q in column.quartiles)
    low, median, high = map(number_in_words, values)
    return f"{median} ({low} to {high})"


def shares(counts: Sequence[int], total: int, private: bool) -> list[str]:
    """Where a small count is hidden, the largest is rounded, or subtraction would give it back."""
    cells = [f"{count:,} ({count / total:.1%})" if count else "0" for count in counts]
    small = [index for index, count in enumerate(counts) if 0 < count < SMALLEST_CELL]
    if private and small:
        largest = max(counts)
        cells[counts.index(largest)] = about(largest)
        for index in small:
            cells[index] = SMALL
    return cells
