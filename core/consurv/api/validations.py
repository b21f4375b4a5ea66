"""Trying a study on other patients."""

from pathlib import Path
from typing import Any

import pandas as pd

from consurv.api.cohorts import choices_of
from consurv.cohort.records import Choices, Cohort
from consurv.cohort.table import Table, as_table
from consurv.matching.columns import Mapping
from consurv.study.records import Study
from consurv.validation import external


def validate(
    study: Study,
    other: Cohort | pd.DataFrame | Table | str | Path,
    horizon: float | None = None,
    *,
    choices: Choices | None = None,
    mapping: Mapping | None = None,
    study_unit: str | None = None,
    **options: Any,
) -> external.Validation:
    """Score the study's model on a second cohort, which `options` read as in `read_cohort`."""
    choices = choices or choices_of(**options)
    table = other if isinstance(other, Cohort) else as_table(other, choices.sheet)
    second = external.match_second_cohort(study.cohort, table, choices, mapping, study_unit)
    at = study.horizon if horizon is None else horizon
    return external.validate(study, second, at).validation
