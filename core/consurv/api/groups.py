"""Comparing what happened in groups of a study's patients."""

from collections.abc import Sequence

from consurv.evaluation.horizon import check_horizon
from consurv.present.group_tests import GroupAccount, group_account
from consurv.present.subgroups import risk_label, study_split
from consurv.study.records import Study


def compare_groups(
    study: Study,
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
    cohort = study.cohort
    if horizon is not None:
        check_horizon(cohort.outcome, horizon, cohort.reading.endpoint.unit)
    split, name = study_split(study, by, cuts), by or risk_label(cohort, study.horizon)
    return group_account(cohort, split, horizon or study.horizon, name, reference)
