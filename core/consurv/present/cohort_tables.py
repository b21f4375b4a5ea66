"""Table 1: cohorts or groups side by side.

With `private`, as in the report, counts and levels that could single out a patient go.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from consurv.cohort.records import Cohort
from consurv.evaluation.aggregates import SMALLEST_CELL
from consurv.evaluation.splits import BLANK, Split
from consurv.validation.differences import (
    MOST_DESCRIBED,
    Distribution,
    Profile,
    profiles,
    standardised_differences,
)
from consurv.words import median_in_words, number_in_words

MOST_LEVELS = 12
FEWEST_FOR_QUARTILES = 4 * SMALLEST_CELL  # or else a quartile is close to the lowest value
SMALL = f"<{SMALLEST_CELL}"
EVERYONE = "All patients"
GAP = "Standardised difference"
GAP_HELP = (
    "A standardised difference is the gap in standard deviations: under 0.1 is slight, and above "
    "0.5 large. For a category it is that of the level that differs most, and among three groups "
    "or more that of the two that differ most."
)
ROUNDING_HELP = (
    f"A count below {SMALLEST_CELL} is hidden, and the counts that would give it back by "
    "subtraction are rounded."
)


def baseline_table(
    cohort: Cohort, split: Split | None = None, by: str | None = None, *, private: bool = False
) -> pd.DataFrame:
    """A paper's first table, all text: Characteristic, Level, All patients, then each group.

    `by` is the column that `split` was made from. It heads the groups, and has no rows.
    """
    names = [name for name in cohort.predictors.columns[: MOST_DESCRIBED + 1] if name != by]
    cohort = replace(cohort, predictors=cohort.predictors[names], source=None)
    members = split.members() if split else {}
    groups = {label: cohort.take(rows) for label, rows in members.items()}
    shown = {
        label: one for label, one in groups.items() if not private or len(one) >= SMALLEST_CELL
    }
    compared = [one.predictors for label, one in shown.items() if label != BLANK]
    heads = [EVERYONE, *(f"{by}: {label}" if by else label for label in shown)]
    return profile_table(
        dict(zip(heads, profiles([cohort, *shown.values()]), strict=True)),
        cohort.reading.endpoint.unit,
        standardised_differences(compared) if len(compared) > 1 else None,
        private=private,
        parts=bool(groups),
    )


def profile_table(
    columns: Mapping[str, Profile],
    unit: str | None,
    gaps: Mapping[str, float] | None = None,
    *,
    private: bool = False,
    parts: bool = False,
) -> pd.DataFrame:
    """Outcome and predictors, a column a cohort. With `parts`, the first holds the others."""
    cohorts = list(columns.values())
    sizes = [one.patients for one in cohorts]
    withheld = parts and sum(sizes[1:]) < sizes[0]

    def cells(counts: list[list[int]]) -> list[list[str]]:
        """From each cohort's counts, which sum to its size, to a row for each count."""
        small = any(0 < count < SMALLEST_CELL for own in counts for count in own)
        if private and parts and (small or withheld):  # the other groups would give it back
            totals = [_tens(size) if withheld else size for size in sizes]
            found = [[_rounded(n, of) for n in own] for own, of in zip(counts, totals, strict=True)]
        else:
            found = [shares(own, sum(own), private) for own in counts]
        return [list(row) for row in zip(*found, strict=True)]

    def median(value: float | None, patients: int) -> str:
        if private and patients < FEWEST_FOR_QUARTILES:
            return "too few values"
        return median_in_words(float(f"{value:.3g}") if private and value else value, unit)

    competing = any(one.competing_events for one in cohorts)
    ends = [(one.events, one.competing_events) for one in cohorts]
    events = cells([[*own, size - sum(own)] for own, size in zip(ends, sizes, strict=True)])
    heading = {
        "Patients": [f"{sizes[0]:,}", *(about(n) if withheld else f"{n:,}" for n in sizes[1:])],
        "Events": events[0],
        **({"Competing events": events[1]} if competing else {}),
        "Median event-free time" if competing else "Median survival": [
            median(one.median_survival, one.patients) for one in cohorts
        ],
        "Median follow-up": [median(one.median_follow_up, one.patients) for one in cohorts],
    }
    rows = [[label, "", *texts, ""] for label, texts in heading.items()]
    for name in cohorts[0].columns:
        described = [one.columns[name] for one in cohorts]
        labels, counts = _level_counts(described, private)
        lines = [[label, *row] for label, row in zip(labels, cells(counts), strict=True) if label]
        if any(one.quartiles for one in described):
            lines.insert(0, ["median (quartiles)", *(_quartiles(c, private) for c in described)])
        gap = f"{gaps[name]:.2f}" if gaps and name in gaps else ""
        rows += [["" if i else name, *line, "" if i else gap] for i, line in enumerate(lines)]
    table = pd.DataFrame(rows, columns=["Characteristic", "Level", *columns, GAP])
    return table if gaps else table.iloc[:, :-1]


def about(count: int) -> str:
    return f"about {_tens(count):,}"


def _tens(count: int) -> int:
    return max(round(count, -1), 10)


def _rounded(count: int, total: int) -> str:
    """The share is that of the rounded count, or it would give the exact one back."""
    if count < SMALLEST_CELL:
        return SMALL if count else "0"
    return f"{about(count)} ({min(_tens(count) / total, 1):.0%})"


def _level_counts(
    columns: Sequence[Distribution], private: bool
) -> tuple[list[str], list[list[int]]]:
    """Labels, and each cohort's count for each. A count without a label gets no row."""
    totals = pd.DataFrame([column.counts for column in columns]).max()
    named = totals[totals >= (SMALLEST_CELL if private else 1)].nlargest(MOST_LEVELS).index
    levels = [level for level in totals.index if level in named]
    counts = []
    for column in columns:
        own, counted = (
            [column.counts.get(level, 0) for level in levels],
            sum(column.counts.values()),
        )
        counts.append([*own, counted - sum(own), column.missing, column.known - counted])
    labels = [*levels, "other levels", "missing", ""]
    return [label * any(own[i] for own in counts) for i, label in enumerate(labels)], counts


def _quartiles(column: Distribution, private: bool) -> str:
    if not column.known:
        return "no values"
    if not column.quartiles or (private and column.known < FEWEST_FOR_QUARTILES):
        return "too few values"
    # A quartile is one patient's value, so it must not keep the digits that make it theirs.
    years = 1900 <= column.quartiles[0] <= column.quartiles[-1] <= 2100
    values = (float(f"{q:.{4 if years else 3}g}") if private else q for q in column.quartiles)
    low, median, high = map(number_in_words, values)
    return f"{median} ({low} to {high})"


def shares(counts: Sequence[int], total: int, private: bool) -> list[str]:
    """Where a small count is hidden, the largest is rounded, or subtraction would give it back."""
    cells = [f"{count:,} ({count / total:.1%})" if count else "0" for count in counts]
    small = [index for index, count in enumerate(counts) if 0 < count < SMALLEST_CELL]
    if private and small:
        largest = max(counts)
        cells[counts.index(largest)] = _rounded(largest, total)
        for index in small:
            cells[index] = SMALL
    return cells
