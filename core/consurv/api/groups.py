"""Comparing what happened in groups of a study's patients."""

from collections.abc import Sequence

from consurv.cohort.columns import column_of
from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.evaluation.splits import split_column
from consurv.present.group_tests import GroupAccount, group_account
from consurv.present.subgroups import risk_label, split_name, study_split
from consurv.study.checks import study_horizon
from consurv.study.records import Settings, Study


def compare_groups(
    source: Study | Cohort,
    by: str | None = None,
    *,
    cuts: Sequence[float] = (),
    reference: str | None = None,
    horizon: float | None = None,
) -> GroupAccount:
    """Each group's median, risk and restricted mean, with the log-rank test or Gray's.

    `by` is a column; a number is split at `cuts`, or else into thirds. Without `by`, the groups are
    those of predicted risk (cuts in percent) and get no test. `reference` is a group's label.
    """
    cohort = source.cohort if isinstance(source, Study) else source
    if isinstance(source, Study) and not by:
        split, name = study_split(source, None, cuts), risk_label(cohort, source.horizon)
    elif isinstance(cohort, Cohort) and by:
        name = split_name(cohort, by)
        split = split_column(column_of(cohort, name), cuts=cuts)
    else:
        raise InputError("Give a study, or a cohort and the column to split it by.")
    horizon = source.horizon if horizon is None and isinstance(source, Study) else horizon
    horizon = study_horizon(cohort, Settings(horizon=horizon))
    return group_account(cohort, split, horizon, name, reference)
