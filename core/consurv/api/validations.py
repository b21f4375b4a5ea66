"""Trying a model on other patients, adjusting it to them, and scoring any other model.

`options` read the second file, as in `read_cohort`. Three more match it to the model:
`map={"age": "alter"}`, `map_level={"stage": {"late": "III"}}` and `accept_unseen="centre"`.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from consurv.api.cohorts import choices_of
from consurv.api.studies import load
from consurv.cohort.endpoint.patients import select_patients
from consurv.cohort.records import Choices, Cohort
from consurv.cohort.table import Table, as_table
from consurv.errors import InputError
from consurv.failures import describe
from consurv.matching.mapping import take_mapping
from consurv.matching.patients import SecondCohort, match_cohort
from consurv.methods import MAIN
from consurv.notices import Notice
from consurv.patient.times import read_time
from consurv.present.validation import REPLACED
from consurv.study.model import Model
from consurv.study.progress import OnProgress, listener
from consurv.study.records import Study, model_in_use
from consurv.validation import centres, external, updating
from consurv.validation.other_model import ScoredColumn, score_column, with_model_beside
from consurv.validation.store import save_result

Source = Study | Model | str | Path
type File = pd.DataFrame | Table | str | Path


def validate(
    source: Source,
    other: Cohort | File,
    horizon: float | str | None = None,
    *,
    save: bool = False,
    **options: Any,
) -> external.Validation:
    """Score a study or a model on a second cohort. Nothing is refitted.

    `horizon` is in the study's unit, or such as "3 years", and by default the study's own. With
    `save`, the result is kept in the study's folder, for its report.
    """
    opened, second, at = _matched(source, other, horizon, options)
    result = external.validate(opened, second, at).validation
    return keep(result, opened) if save else result


def recalibrate(
    source: Source,
    other: Cohort | File,
    horizon: float | str | None = None,
    *,
    site: str | None = None,
    method: str | None = None,
    save: bool = False,
    **options: Any,
) -> updating.Recalibrated:
    """Adjust a model's rates to a second cohort. The new model is the result's `model`.

    It names the `site`, or else the file, so that its users know where it was adjusted.
    """
    opened, second, at = _matched(source, other, horizon, options)
    result = updating.recalibrate(opened, second, at, site, method)
    return keep(result, opened) if save else result


def leave_out(
    study: Study | str | Path,
    column: str,
    horizon: float | None = None,
    *,
    method: str | None = None,
    progress: OnProgress | bool = True,
    save: bool = False,
) -> centres.LeftOut:
    """Refit without each centre and score on it; for a year or a date, on the latest third."""
    opened = _opened(study)
    if not isinstance(opened, Study):
        raise InputError("Leaving out centres refits the model, so it needs the study's patients.")
    result = centres.leave_out(opened, column, horizon, method or MAIN, listener(progress))
    return keep(result, opened) if save else result


def score(
    file: File,
    risk: str,
    at: float,
    *,
    percent: bool = False,
    fold: str | None = None,
    beside: Source | None = None,
    **options: Any,
) -> ScoredColumn:
    """Measure any model, from the column `risk` with its risks by the time `at`.

    `fold` names the column of folds behind cross-validated risks. A study or model `beside` it
    is measured on the same patients.
    """
    ours = None if beside is None else _opened(beside)
    mapping = take_mapping(model_in_use(ours, None).reading, options) if ours else None
    study_unit = options.pop("study_unit", None)
    choices = choices_of(options.pop("choices", None), **options)
    scored = score_column(as_table(file, choices.sheet), choices, risk, at, percent, fold)
    return with_model_beside(ours, scored, mapping, study_unit) if ours else scored


def keep[Kept: (external.Validation, updating.Recalibrated, centres.LeftOut)](
    result: Kept, source: Study | Model
) -> Kept:
    """Save a result with its study. A notice says if that fails, or replaces an earlier one."""
    if not isinstance(source, Study):
        return result
    if source.folder is None:
        raise InputError("The study has no folder to keep the result in. Save the study first.")
    try:
        if not save_result(result, source.folder, source.id):
            return result
        notice = Notice("saving", REPLACED, serious=False)
    except OSError as error:
        notice = Notice("saving", f"The result is not kept for the report. {describe(error)}")
    return replace(result, notices=(*result.notices, notice))


def _opened(source: Source) -> Study | Model:
    if isinstance(source, updating.Recalibrated):
        return source.model
    opened = load(source) if isinstance(source, str | Path) else source
    return opened if isinstance(opened, Study) else model_in_use(opened, None)


def _matched(
    source: Source, other: Cohort | File, horizon: float | str | None, options: dict[str, Any]
) -> tuple[Study | Model, SecondCohort, float]:
    opened = _opened(source)
    mapping, unit = (
        take_mapping(model_in_use(opened, None).reading, options),
        options.pop("study_unit", None),
    )
    at = options.pop("at", None) if horizon is None else horizon
    choices = choices_of(options.pop("choices", None), **options)
    if not isinstance(other, Cohort):
        second = match_cohort(
            opened, select_patients(as_table(other, choices.sheet), choices), mapping, unit
        )
    elif choices == Choices():
        second = match_cohort(opened, other, mapping, unit)
    else:
        raise InputError("This cohort is already read. Give its reading options to read_cohort.")
    if isinstance(at, str):
        at = read_time(at, second.scale.unit)
    return opened, second, opened.horizon if at is None else at
