"""A column of risks from any other model, scored like ConSurv's and set beside them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.cohort.choices import outcome_columns, with_file_names
from consurv.cohort.endpoint.patients import Patients, identifiers, select_patients
from consurv.cohort.numerals import to_numbers
from consurv.cohort.records import Choices
from consurv.cohort.table import Table
from consurv.curves import Curves
from consurv.errors import InputError
from consurv.evaluation.horizon import check_horizon
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import HorizonScores, score
from consurv.matching.overlap import NOT_FOUND
from consurv.matching.time_scale import reconcile
from consurv.notices import Notice
from consurv.outcome import Outcome
from consurv.questions import Question
from consurv.study.model import NEW
from consurv.study.records import Study
from consurv.validation.external import endpoint_notices, match_second_cohort
from consurv.words import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class ScoredColumn:
    column: str
    patients: Patients
    scored: np.ndarray  # which of the patients have a risk
    scores: HorizonScores
    notices: tuple[Notice, ...]


def score_column(
    table: Table, choices: Choices, column: str, horizon: float, percent: bool = False
) -> ScoredColumn:
    """`column` holds each patient's risk of the event by `horizon`, which is in the file's unit."""
    column = with_file_names(table, Choices(id=column)).id or column
    patients = select_patients(table, choices)
    risk = _risks(patients, column, percent)
    scored = ~np.isnan(risk)
    predicted = Predictions(patients.outcome, Curves.of_risk(risk, horizon)).take(scored)
    check_horizon(predicted.outcome, horizon, patients.endpoint.unit)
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
    return ScoredColumn(column, patients, scored, scores, (*notices, *patients.endpoint.notices))


def risk_columns(table: Table, choices: Choices) -> list[str]:
    """The columns that could hold risks: those within 0 to 1 first, then possible percentages."""
    numbers = table.frame.select_dtypes("number")
    low, high = numbers.min(), numbers.max()
    taken = {*outcome_columns(choices), choices.id}
    possible = [name for name in numbers.columns[(low >= 0) & (high <= 100)] if name not in taken]
    return sorted(possible, key=lambda name: ("risk" not in name.lower(), high[name] > 1))


def consurv_beside(study: Study, other: ScoredColumn) -> tuple[HorizonScores, list[Notice]]:
    """ConSurv on the same patients at the same time, and what to know about the match.

    Patients of the study get their held-out risk. An `InputError` says why there is none.
    """
    patients, own = other.patients, study.cohort
    scale = reconcile(own, patients.outcome, patients.endpoint.unit)
    horizon = round(other.scores.horizon * scale.factor, 9)
    check_horizon(own.outcome, horizon, scale.unit)
    outcome = patients.outcome.rescale(scale.factor)
    rows = _rows_by_id(study, patients, outcome)
    if rows is None:
        second = match_second_cohort(own, patients.table, patients.choices)
        rows, predictors = second.study_rows, second.cohort.predictors
    else:
        predictors = own.predictors.iloc[rows]
    fold = np.where(rows == NOT_FOUND, NEW, study.fold[rows])
    curves = study.model().curves(predictors, [horizon], fold)

    known = int((rows[other.scored] != NOT_FOUND).sum())
    predicted = Predictions(outcome, curves, fold + 1 if known else None).take(other.scored)
    notices = [
        *study.notices,
        *scale.notices,
        *endpoint_notices(own.reading, patients.endpoint, patients.choices),
    ]
    if known:
        text = f"{known:,} of these patients are in the study, and get its held-out risk."
        notices.append(Notice("overlap", text))
    return score(predicted, horizon), notices


def _rows_by_id(study: Study, patients: Patients, outcome: Outcome) -> np.ndarray | None:
    """The study's rows, if identifiers and outcomes show that every patient is one of its own."""
    own = study.cohort
    if not (patients.choices.id and own.reading.choices.id and pd.Index(own.ids).is_unique):
        return None
    ids = identifiers(patients.frame[patients.choices.id], patients.rows)
    rows = pd.Index(own.ids).get_indexer(pd.Index(ids))
    same = (rows >= 0) & (own.outcome.cause[rows] == outcome.cause)
    return (
        rows if np.all(same & np.isclose(own.outcome.time[rows], outcome.time, rtol=1e-3)) else None
    )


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
    return risk / 100 if percent else risk
