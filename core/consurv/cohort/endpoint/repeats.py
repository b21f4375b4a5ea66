"""One row a patient: merging the rows that repeat one, and asking where their outcomes differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.cohort import names
from consurv.cohort.asking import Fork, Reply
from consurv.cohort.choices import outcome_columns, searched, value_counts
from consurv.cohort.endpoint.follow_up import FollowUp
from consurv.cohort.numerals import is_text
from consurv.cohort.records import Choices
from consurv.questions import Answer
from consurv.words import counted, quoted

MISSING_OUTCOME = "Outcome missing"
NEGATIVE_TIME = "Negative time"
REPEATED = "Repeats a patient (merged)"
_MOST_ENDPOINTS = 12


@dataclass(frozen=True, eq=False)
class PatientRows:
    """Which rows became patients."""

    rows: np.ndarray  # each patient's row
    patient: np.ndarray  # for each row, its patient's number; -1 if it adds to none
    left_out: dict[str, np.ndarray]  # reason -> rows


def share_outcome(frame: pd.DataFrame, choices: Choices) -> pd.DataFrame:
    """Complete an outcome that is spread over a patient's rows, as REDCap spreads it over forms."""
    if not choices.id or not frame[choices.id].dropna().duplicated().any():
        return frame
    columns = outcome_columns(choices)
    by_patient = frame[columns].groupby(pd.factorize(frame[choices.id])[0])
    agreed = frame[choices.id].notna()
    for name in columns:
        agreed &= by_patient[name].transform("nunique") <= 1
    shared = frame.copy(deep=False)
    for name in columns:
        shared[name] = frame[name].mask(agreed, by_patient[name].transform("first"))
    return shared


def find_patients(frame: pd.DataFrame, follow_up: FollowUp) -> PatientRows:
    """Give each patient the first of their rows that has a usable outcome."""
    time, id_column = follow_up.time, follow_up.choices.id
    person = np.arange(len(frame))
    if id_column:
        codes = pd.factorize(frame[id_column])[0]
        person = np.where(codes >= 0, codes, len(frame) + person)  # a blank is nobody else

    timed = np.flatnonzero(np.isfinite(time))
    _, first, inverse = np.unique(person[timed], return_index=True, return_inverse=True)
    lead = timed[first][inverse]
    differs = ~np.isclose(time[timed], time[lead], rtol=1e-9, atol=0)
    differs |= follow_up.cause[timed] != follow_up.cause[lead]
    if differs.any():
        raise _which_rows(frame.iloc[timed], follow_up, person[timed], len(set(lead[differs])))

    rows = np.sort(timed[first])
    rows = rows[time[rows] >= 0]
    patient = pd.Index(person[rows]).get_indexer(person)
    repeats = patient >= 0
    repeats[rows] = False
    untimed, left_out = (patient < 0) & np.isnan(time), {}
    for reason, rows_with in follow_up.left_out.items():
        left_out[reason], untimed = untimed & rows_with, untimed & ~rows_with
    left_out = {MISSING_OUTCOME: untimed, **left_out, NEGATIVE_TIME: time < 0, REPEATED: repeats}
    return PatientRows(rows, patient, {why: np.flatnonzero(out) for why, out in left_out.items()})


def _which_rows(
    frame: pd.DataFrame, follow_up: FollowUp, person: np.ndarray, affected: int
) -> Fork:
    """Offer the values of the columns that tell a patient's rows apart."""
    choices = follow_up.choices
    answers: list[Answer] = []
    for name in searched(frame):
        codes, values = pd.factorize(frame[name])
        if name in outcome_columns(choices) or not 1 < len(values) <= _MOST_ENDPOINTS:
            continue
        pairs = pd.Series(person * (_MOST_ENDPOINTS + 1) + codes)
        if pairs.duplicated().mean() < 0.01 and not names.names_entry(name):
            answers += [Answer(f"{name}={a.value}", a.count) for a in value_counts(frame[name])]
    return Fork(
        f"{counted(affected, 'patient')} in column {quoted(str(choices.id))} appear on several "
        "rows with different outcomes, and the model needs one row a patient. Which rows are to "
        "be kept? If they are start/stop intervals, reduce them to one row with baseline values.",
        "where",
        [
            Reply("keep all, as for two eyes, but together", {"group": choices.id}),
            Reply("that column does not identify patients", {"no_id": True}),
        ],
        answers,
    )


def merge_rows(frame: pd.DataFrame, patients: PatientRows) -> tuple[pd.DataFrame, set[str]]:
    """A row a patient with their first value in each column, and the columns that disagree."""
    if len(patients.rows) == len(frame):
        return frame.reset_index(drop=True), set()
    if not len(patients.left_out[REPEATED]):
        return frame.take(patients.rows).reset_index(drop=True), set()
    used = np.flatnonzero(patients.patient >= 0)
    owner = patients.patient[used]
    merged, disagree = {}, set()
    for name, column in frame.items():
        text = is_text(column)
        values = (column.cat.codes if text else column).to_numpy(float)[used]
        filled = np.flatnonzero(values >= 0 if text else np.isfinite(values))
        owners, first = np.unique(owner[filled], return_index=True)
        own = np.full(len(patients.rows), -1.0 if text else np.nan)
        own[owners] = values[filled[first]]
        if (values[filled] != own[owner[filled]]).any():
            disagree.add(str(name))
        merged[name] = (
            pd.Categorical.from_codes(own.astype(int), dtype=column.dtype) if text else own
        )
    return pd.DataFrame(merged), disagree
