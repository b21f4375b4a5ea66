"""A column of risks from any other model, scored like ConSurv's and set beside them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort.choices import column_named, outcome_columns
from consurv.cohort.endpoint.patients import Patients, identifiers, select_patients
from consurv.cohort.numerals import to_numbers
from consurv.cohort.records import Choices, Endpoint
from consurv.cohort.table import Table
from consurv.curves import Curves
from consurv.errors import InputError
from consurv.evaluation.horizon import check_horizon
from consurv.evaluation.measures import MEASURES
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import HorizonScores, score
from consurv.matching.mapping import Mapping
from consurv.matching.patients import SecondCohort, match_cohort
from consurv.matching.time_scale import reconcile
from consurv.notices import Notice, Summarised
from consurv.questions import Question
from consurv.study.model import NEW, Model
from consurv.study.records import Study, model_in_use
from consurv.validation.external import check_events, check_model_horizon, predictor_notices
from consurv.words import counted, duration, listed, quoted


@dataclass(frozen=True, eq=False, repr=False)
class ScoredColumn(Summarised):
    column: str
    patients: Patients
    scored: np.ndarray  # which of the patients have a risk
    predictions: Predictions  # of those
    scores: HorizonScores
    notices: tuple[Notice, ...]
    beside: tuple[str, HorizonScores] | None = None  # a method of ours on the same patients

    @property
    def endpoint(self) -> Endpoint:
        return self.patients.endpoint

    @property
    def models(self) -> dict[str, HorizonScores]:
        if not self.beside:
            return {self.column: self.scores}
        method, scores = self.beside
        return {self.column + " (column)" * (self.column == method): self.scores, method: scores}

    def summary(self) -> dict[str, str]:
        when, models = duration(self.scores.horizon, self.endpoint.unit), self.models
        return {
            "Patients": f"{self.scores.patients:,}, with {self.scores.events:,} events by {when}",
            **{
                MEASURES[key].by(when).label: "; ".join(
                    f"{name} " * (len(models) > 1) + own.measures[key].text()
                    for name, own in models.items()
                )
                for key in self.scores.measures
            },
        }


def score_column(
    table: Table,
    choices: Choices,
    column: str,
    horizon: float,
    percent: bool = False,
    fold: str | None = None,
) -> ScoredColumn:
    """`column` holds each patient's risk of the event by `horizon`, which is in the file's unit.

    `fold` names the column that says whose model gave each cross-validated risk.
    """
    column, patients = column_named(column, table.frame.columns), select_patients(table, choices)
    risk = _risks(patients, column, percent)
    scored = ~np.isnan(risk)
    folds, groups = (
        _codes(patients.frame[column_named(name, table.frame.columns)]) if name else None
        for name in (fold, patients.choices.group)
    )
    predicted = Predictions(patients.outcome, Curves.of_risk(risk, horizon), folds, groups)
    predicted = predicted.take(scored)
    check_horizon(predicted.outcome, horizon, patients.endpoint.unit)
    check_events(predicted.outcome, horizon, patients.endpoint.unit)
    scores = score(predicted, horizon)

    left_out = {reason: len(rows) for reason, rows in patients.left_out.items()}
    left_out["No risk"] = int((~scored).sum())
    notices = [
        Notice("left out", f"Left out, {counted(rows, 'row')}: {why}.")
        for why, rows in left_out.items()
        if rows
    ]
    if (scores.harrell_c.high or 1) < 0.5:
        text = (
            f"Patients with a higher {quoted(column)} did better. If the column is the chance of "
            "staying event-free, score 1 minus it."
        )
        notices.append(Notice("reversed", text))
    notices += [*patients.overruled, *patients.endpoint.notices]
    return ScoredColumn(column, patients, scored, predicted, scores, tuple(notices))


def _codes(column: pd.Series) -> np.ndarray:
    """A blank is shared with nobody."""
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def risk_columns(table: Table, choices: Choices) -> list[str]:
    """The columns that could hold risks: those within 0 to 1 first, then possible percentages."""
    numbers = table.frame.select_dtypes("number")
    low, high = numbers.min(), numbers.max()
    taken = {*outcome_columns(choices), choices.id}
    possible = [name for name in numbers.columns[(low >= 0) & (high <= 100)] if name not in taken]
    return sorted(possible, key=lambda name: ("risk" not in name.lower(), high[name] > 1))


def with_model_beside(
    source: Study | Model,
    other: ScoredColumn,
    mapping: Mapping | None = None,
    study_unit: str | None = None,
) -> ScoredColumn:
    """Add our model on the same patients at the same time.

    Patients of the study get their held-out risk. Both columns are then scored on the same
    pairs, those within a fold.
    """
    model, patients = model_in_use(source, None), other.patients
    second = own_patients(source, patients, study_unit)
    second = second or match_cohort(source, patients, mapping, study_unit)
    horizon = round(other.scores.horizon * second.scale.factor, 9)
    check_model_horizon(source, horizon, second.scale.unit)
    cohort, fold = second.cohort.take(other.scored), second.fold[other.scored]

    known, theirs = int((fold != NEW).sum()), other.predictions
    group = cohort.group if theirs.group is None else theirs.group
    theirs = replace(theirs, fold=fold - NEW if known else theirs.fold, group=group)
    risk = model.risk(cohort.predictors, horizon, fold)
    ours = replace(theirs, curves=Curves.of_risk(risk, other.scores.horizon))
    notices = [*other.notices, *source.notices, *second.notices, *predictor_notices(cohort)]
    if known:
        text = (
            f"{known:,} of these patients are in the study, and get its held-out risk. So both "
            "models are judged on pairs of patients within one fold."
        )
        notices.append(Notice("overlap", text, serious=False))
    return replace(
        other,
        scores=score(theirs, other.scores.horizon),
        beside=(model.method, score(ours, other.scores.horizon)),
        notices=tuple(dict.fromkeys(notices)),
    )


def own_patients(
    source: Study | Model, patients: Patients, study_unit: str | None = None
) -> SecondCohort | None:
    """Where identifiers and outcomes show that all are the study's, the file needs no predictor."""
    if not (isinstance(source, Study) and patients.choices.id):
        return None
    own, ids = source.cohort, identifiers(patients.frame[patients.choices.id], patients.rows)
    rows = pd.Index(own.ids).get_indexer(pd.Index(ids)) if pd.Index(own.ids).is_unique else [-1]
    if np.min(rows) < 0 or np.any(own.outcome.cause[rows] != patients.outcome.cause):
        return None
    scale = reconcile(source.model(), patients.outcome, patients.endpoint.unit, study_unit)
    if not np.allclose(own.outcome.time[rows], patients.outcome.time * scale.factor, rtol=1e-3):
        return None
    return SecondCohort(own.take(np.asarray(rows)), source.fold[rows], Mapping(), scale, ())


def _risks(patients: Patients, column: str, percent: bool) -> np.ndarray:
    name = quoted(column)
    if column in outcome_columns(patients.choices):
        raise InputError(f"Column {name} is part of the outcome. Choose the column of risks.")
    if column in patients.disagreeing:
        raise InputError(f"A patient's rows differ in {name}. Keep one row for each patient.")
    risk, stray = to_numbers(patients.frame[column])
    if stray:
        raise InputError(
            f"Column {name} holds text, such as {listed(map(quoted, stray[:3]))}. It must hold "
            "each patient's risk of the event by the horizon, from 0 to 1."
        )
    if np.isnan(risk).all():
        raise InputError(f"Column {name} is blank for every patient. Choose the column of risks.")
    low, high = np.nanmin(risk), np.nanmax(risk)
    if low < 0 or high > 100:
        raise InputError(
            f"Column {name} runs from {low:g} to {high:g}, so it holds no risks. Turn points or a "
            "linear predictor into the probability of the event by the horizon, from 0 to 1."
        )
    if high > 1 and not percent:
        raise Question(
            f"Column {name} runs from {low:g} to {high:g}, but a risk lies between 0 and 1. Points "
            "must first be turned into risks. Are these percentages?",
            "percent",
        )
    if high <= 1 and percent:
        raise InputError(
            f"Column {name} runs from {low:g} to {high:g}, so it looks like risks and not like "
            "percentages. Score it as it is; or, if no risk is above 1%, divide it by 100 first."
        )
    return risk / 100 if percent else risk
