"""What a paper reports beside its model: hazard ratios, and whether there were enough patients."""

from collections.abc import Mapping, Sequence

import pandas as pd

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.inference import hazard_ratios as inference
from consurv.inference import sample_size as sizes
from consurv.inference.terms import Adjustment
from consurv.present.hazard_ratios import method_notes, proportional_text, ratio_numbers
from consurv.study.checks import study_horizon
from consurv.study.records import Settings, Study


def hazard_ratios(
    source: Study | Cohort,
    predictors: str | Sequence[str] = (),
    *,
    reference: Mapping[str, str] | None = None,
    per: Mapping[str, float | str] | None = None,
) -> pd.DataFrame:
    """Unadjusted and adjusted hazard ratios from Cox regression on the whole cohort, a row each.

    `reference` gives a category's reference level, and `per` a number's step or "doubling".
    The frame's `attrs["notes"]` say how they were made and whether they hold over time.
    """
    cohort, names = _cohort(source), [predictors] if isinstance(predictors, str) else predictors
    found = inference.hazard_ratios(cohort, Adjustment(tuple(names), reference or {}, per or {}))
    table = ratio_numbers(found)
    notices = dict.fromkeys(notice.text for notice in (*source.notices, *found.notices))
    table.attrs["notes"] = [*notices, *method_notes(cohort, found), proportional_text(found)]
    return table


def sample_size(
    source: Study | Cohort, *, horizon: float | None = None, r_squared: float | None = None
) -> sizes.SampleSize:
    """The patients that a Cox model with these predictors needs, by Riley's criteria.

    `r_squared` is Cox and Snell's, from an earlier study: never the one that this cohort gives.
    """
    horizon = source.horizon if horizon is None and isinstance(source, Study) else horizon
    cohort = _cohort(source)
    return sizes.sample_size(cohort, study_horizon(cohort, Settings(horizon=horizon)), r_squared)


def _cohort(source: Study | Cohort) -> Cohort:
    if not isinstance(source, Study | Cohort):
        raise InputError("This needs the patients themselves: give a study or a cohort.")
    return source.cohort if isinstance(source, Study) else source
