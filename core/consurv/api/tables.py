"""Table 1."""

from collections.abc import Sequence

import pandas as pd

from consurv.cohort.choices import column_named
from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.evaluation.splits import split_column
from consurv.present.cohort_tables import baseline_table
from consurv.study.records import Study


def table_one(
    source: Study | Cohort,
    by: str | None = None,
    *,
    cuts: Sequence[float] | None = None,
    exact: bool = True,
) -> pd.DataFrame:
    """The patients' outcome and predictors as text, in all and in each group of the column `by`.

    A number is split at `cuts`, or into thirds. Without `exact`, small counts are hidden and
    others rounded, as in the report.
    """
    if not isinstance(source, Study | Cohort):
        raise InputError("Table 1 describes patients, so it needs a study or a cohort.")
    cohort = source.cohort if isinstance(source, Study) else source
    if by is None:
        return baseline_table(cohort, private=not exact)
    column = _column(cohort, by)
    dated = column.dtype == float and column.dropna().between(1800, 2100).all()
    split = split_column(column // 1 if dated and not cuts else column, cuts=cuts)  # whole years
    return baseline_table(cohort, split, str(column.name), private=not exact)


def _column(cohort: Cohort, name: str) -> pd.Series:
    """A predictor, a column left out, the status, or any other that the cohort's file had."""
    status = cohort.reading.choices.event or "status"
    labels = pd.Index(["censored", "event", "competing event"])
    ended = pd.DataFrame({status: pd.Categorical.from_codes(cohort.outcome.cause, labels)})
    frames = [cohort.predictors, cohort.descriptors, ended]
    frames += [cohort.source.frame.reset_index(drop=True)] if cohort.source else []
    names = pd.Index(dict.fromkeys(one for frame in frames for one in frame.columns))
    found = column_named(name, names)
    return next(frame[found] for frame in frames if found in frame)
