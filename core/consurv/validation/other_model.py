"""A column of risks from any other model, scored like ConSurv's and set beside them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.cohort.choices import outcome_columns, with_file_names
from consurv.cohort.endpoint.patients import Selection, identifiers, select_patients
from consurv.cohort.numerals import to_numbers
from consurv.cohort.records import Choices
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.evaluation.horizon import check_horizon
from consurv.evaluation.scores import HorizonScores, score_at
from consurv.matching.overlap import NOT_FOUND
from consurv.matching.time_scale import reconcile
from consurv.methods import MAIN
from consurv.present.cohort import competing_caveat
from consurv.study.records import Study
from consurv.validation.external import endpoint_notice, match_second_cohort
from consurv.words import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class ScoredColumn:
    column: str
    selection: Selection
    scored: np.ndarray  # which of the selection's patients have a risk
    scores: HorizonScores
    notices: tuple[str, ...]


def score_column(
    table: Table, choices: Choices, column: str, horizon: float, percent: bool = False
) -> ScoredColumn:
    """`column` holds each patient's risk of the event by `horizon`, which is in the file's unit."""
    column = with_file_names(table, Choices(id=column)).id or column
    selection = select_patients(table, choices)
    risk = _risks(selection, column, percent)
    scored = ~np.isnan(risk)
    time, event = selection.time[scored], selection.event[scored]
    check_horizon(time, event, horizon, selection.endpoint.unit)
    scores = score_at(time, event, risk[scored], horizon)

    left_out = {reason: len(rows) for reason, rows in selection.left_out.items()}
    left_out["No risk"] = int((~scored).sum())
    notices = [f"Left out, {counted(n, 'row')}: {why}." for why, n in left_out.items() if n]
    if (scores.harrell_c.high or 1) < 0.5:
        notices.append(
            f"Patients with a higher {quoted(column)} did better. If the column is the chance of "
            "staying event-free, score 1 minus it."
        )
    if caveat := competing_caveat(selection.endpoint):
        notices.append(caveat)
    return ScoredColumn(column, selection, scored, scores, tuple(notices))


def risk_columns(table: Table, choices: Choices) -> list[str]:
    """The columns that could hold risks: those within 0 to 1 first, then possible percentages."""
    numbers = table.frame.select_dtypes("number")
    low, high = numbers.min(), numbers.max()
    taken = {*outcome_columns(choices), choices.id}
    possible = [name for name in numbers.columns[(low >= 0) & (high <= 100)] if name not in taken]
    return sorted(possible, key=lambda name: ("risk" not in name.lower(), high[name] > 1))


def consurv_beside(study: Study, other: ScoredColumn) -> tuple[HorizonScores, list[str]]:
    """ConSurv on the same patients at the same time, and what to know about the match.

    Patients of the study get their held-out risk. An `InputError` says why there is none.
    """
    selection, own = other.selection, study.cohort
    scale = reconcile(own, selection.time, selection.event, selection.endpoint.unit)
    horizon = float(scale.convert(np.array(other.scores.horizon)))
    check_horizon(own.time, own.event, horizon, scale.unit)
    time = scale.convert(selection.time)
    rows = _rows_by_id(study, selection, time)
    if rows is None:
        second = match_second_cohort(own, selection.table, selection.choices)
        rows, predictors = second.study_rows, second.cohort.predictors
    else:
        predictors = own.predictors.iloc[rows]
    fold = np.where(rows == NOT_FOUND, NOT_FOUND, study.fold[rows])  # -1 also marks a new patient
    risk = 1 - study.methods[MAIN].models.survival(predictors, [horizon], fold)[:, 0]

    keep, known = other.scored, int((rows[other.scored] != NOT_FOUND).sum())
    folds = fold[keep] + 1 if known else None
    scores = score_at(time[keep], selection.event[keep], risk[keep], horizon, folds)
    notices = [
        scale.notice,
        endpoint_notice(own.reading, selection.endpoint, selection.choices),
        f"{known:,} of these patients are in the study, and get its held-out risk."
        if known
        else "",
    ]
    return scores, list(filter(None, notices))


def _rows_by_id(study: Study, selection: Selection, time: np.ndarray) -> np.ndarray | None:
    """The study's rows, if identifiers and outcomes show that every patient is one of its own."""
    own = study.cohort
    if not (selection.choices.id and own.reading.choices.id and pd.Index(own.ids).is_unique):
        return None
    ids = identifiers(selection.frame[selection.choices.id], selection.rows)
    rows = pd.Index(own.ids).get_indexer(pd.Index(ids))
    same = (rows >= 0) & (own.event[rows] == selection.event)
    return rows if np.all(same & np.isclose(own.time[rows], time, rtol=1e-3)) else None


def _risks(selection: Selection, column: str, percent: bool) -> np.ndarray:
    name = quoted(column)
    if column in outcome_columns(selection.choices):
        raise InputError(f"Column {name} is part of the outcome. Choose the column of risks.")
    if column in selection.disagreeing:
        raise InputError(f"A patient's rows differ in {name}. Keep one row for each patient.")
    risk, stray = to_numbers(selection.frame[column])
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
        raise InputError(
            f"Column {name} runs from {low:g} to {high:g}, but a risk lies between 0 and 1. If "
            "these are percentages, say so (--percent). Points must first be turned into risks."
        )
    return risk / 100 if percent else risk
