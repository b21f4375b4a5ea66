"""Another file's patients on a model's terms, with or without their outcome."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort.choices import outcome_columns, same_column
from consurv.cohort.endpoint.patients import Patients, as_cohort, identifiers
from consurv.cohort.endpoint.proposal import patient_id
from consurv.cohort.records import Cohort, Reading
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.matching.columns import match_predictors, required_columns
from consurv.matching.endpoints import ask_for_entry, endpoint_notices, with_entry
from consurv.matching.mapping import Mapping
from consurv.matching.overlap import NOT_FOUND, find_in_study
from consurv.matching.time_scale import TimeScale, reconcile
from consurv.notices import Notice
from consurv.study.model import NEW, Model
from consurv.study.records import Study, model_in_use
from consurv.words import listed, quoted


@dataclass(frozen=True, eq=False)
class NewPatients:
    """One entry for each row of the file, in its order."""

    ids: np.ndarray | None
    predictors: pd.DataFrame
    fold: np.ndarray  # the study's fold that held the patient out, or `NEW`
    id_column: str | None = None


@dataclass(frozen=True, eq=False)
class SecondCohort:
    cohort: Cohort  # times in the model's unit; `reading.endpoint.unit` is still the file's
    fold: np.ndarray  # the study's fold that held the patient out, or `NEW`
    mapping: Mapping
    scale: TimeScale
    notices: tuple[Notice, ...]


def match_patients(
    source: Study | Model, table: Table, mapping: Mapping | None = None
) -> NewPatients:
    """A file of patients to predict for. Only a study can tell its own among them."""
    reading = model_in_use(source, None).reading
    predictors = match_predictors(table, reading, mapping or Mapping())
    own_id = same_column(reading.choices.id, table.frame.columns) if reading.choices.id else None
    id_column = own_id or patient_id(table.frame)
    ids = identifiers(table.frame[id_column], np.arange(len(predictors))) if id_column else None
    fold = np.full(len(predictors), NEW)
    if isinstance(source, Study):
        fold = _folds(source, find_in_study(source.cohort, predictors, ids))
    return NewPatients(ids, predictors, fold, id_column)


def match_cohort(
    source: Study | Model,
    other: Patients | Cohort,
    mapping: Mapping | None = None,
    study_unit: str | None = None,
) -> SecondCohort:
    """A cohort with its own outcome and exactly the model's predictors, unscreened."""
    model, mapping = model_in_use(source, None), mapping or Mapping()
    cohort = _with_predictors(other, model.reading, mapping)
    own, entry = cohort.reading, model.reading.endpoint.entry
    scale = reconcile(model, cohort.outcome, own.endpoint.unit, study_unit)
    if entry and own.endpoint.entry:
        cohort.predictors[entry] = cohort.predictors[entry] * scale.factor
    fold = np.full(len(cohort), NEW)
    if isinstance(source, Study):
        fold = _folds(source, _study_rows(source.cohort, cohort, scale))
    cohort = replace(cohort, outcome=cohort.outcome.rescale(scale.factor))
    notices = (*scale.notices, *endpoint_notices(model.reading, own.endpoint, own.choices))
    return SecondCohort(cohort, fold, mapping, scale, notices)


def _with_predictors(other: Patients | Cohort, reading: Reading, mapping: Mapping) -> Cohort:
    if isinstance(other, Cohort):
        # The file's own columns, since this cohort's screening may have dropped or retyped some.
        kept = Table(other.predictors.join(other.descriptors), "", other.reading.sha256)
        table, rows = replace(other.source or kept, verbatim={}), None
        frame, endpoint, choices = table.frame, other.reading.endpoint, other.reading.choices
    else:
        table, rows = other.table, other.rows
        frame, endpoint, choices = other.frame, other.endpoint, other.choices
    ask_for_entry(reading, choices)
    mapping = with_entry(mapping, reading, endpoint)
    sources, outcome = required_columns(table, reading, mapping), outcome_columns(choices)
    for name, column in sources.items():
        if column in outcome and column not in (choices.entry, choices.start):
            raise InputError(
                f"Column {quoted(column)} is part of the outcome, so it cannot stand for the "
                f"predictor {quoted(name)}. Choose another column for one of them."
            )
    values = match_predictors(table, reading, mapping, frame, rows, choices.date_order)
    nothing, notes = pd.DataFrame(index=values.index), []
    if isinstance(other, Cohort):
        own = replace(other.reading, predictors=reading.predictors, excluded={}, leaking=())
        return replace(other, reading=own, predictors=values, descriptors=nothing, source=None)
    if differing := sorted(other.disagreeing.intersection(sources.values())):
        named = listed(map(quoted, differing))
        notes.append(f"A patient's rows differ in {named}; the first value was taken.")
    return as_cohort(other, reading.predictors, values, nothing, {}, notes, ())


def _study_rows(study: Cohort, cohort: Cohort, scale: TimeScale) -> np.ndarray:
    """`cohort` is still in its own unit."""
    if scale.factor != 1:  # a converted time was probably rounded, so round the study's alike
        time = cohort.outcome.time
        exact = (n for n in range(6) if np.allclose(time.round(n), time, 0, 1e-9))
        rounded = np.round(study.outcome.time / scale.factor, next(exact, 12))
        study = replace(study, outcome=replace(study.outcome, time=rounded))
    ids = cohort.ids if cohort.reading.choices.id else None
    return find_in_study(study, cohort.predictors, ids, cohort.outcome)


def _folds(study: Study, rows: np.ndarray) -> np.ndarray:
    return np.where(rows == NOT_FOUND, NEW, study.fold[rows])
