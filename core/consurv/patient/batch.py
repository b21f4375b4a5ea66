"""A file of patients in, a table of risks out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.cohort.records import Endpoint
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.evaluation.horizon import latest_horizon
from consurv.explain.reference import reference_of
from consurv.explain.shapley import check_explainable, explain
from consurv.explain.unusual import cautions, ordinary_patients
from consurv.matching.columns import match_patients
from consurv.matching.overlap import NOT_FOUND, find_in_study
from consurv.notices import Notice
from consurv.study.model import NEW, Model
from consurv.study.progress import OnProgress
from consurv.study.records import Study
from consurv.words import duration

IN_STUDY = "was in the study, so this is the held-out risk"


@dataclass(frozen=True, eq=False)
class RiskTable:
    table: pd.DataFrame  # id, risk_T, in_study, flags, baseline, effect_COL
    endpoint: Endpoint
    in_study: int | None  # None for a model file, which cannot tell
    flagged: int  # rows with a value or a combination of values that the study never saw
    notes: tuple[str, ...]  # about the times asked for
    notices: tuple[Notice, ...]


def read_time(typed: str) -> float:
    try:
        time = float(typed)
    except ValueError:
        time = math.nan
    if not 0 <= time < math.inf:
        raise InputError(f"“{typed}” is not a time. Give a number of 0 or more, such as 5 or 2.5.")
    return time


def time_caveat(source: Study | Model, time: float) -> str | None:
    """Why there is no risk at this time, or why it rests on little."""
    model = source.model() if isinstance(source, Study) else source
    longest, unit = model.longest_follow_up, model.reading.endpoint.unit
    when = duration(time, unit)
    if time > longest:
        return f"no risk at {when}: past the longest follow-up, {duration(longest, unit)}"
    if isinstance(source, Study) and time > latest_horizon(source.cohort.outcome):
        followed = source.cohort.outcome.at_risk(time)
        return f"the risk at {when} is unsure: only {followed} of the study were followed this long"
    return None


def predict_table(
    source: Study | Model,
    table: Table,
    at: Sequence[str],
    *,
    explained: bool = False,
    on_progress: OnProgress = lambda step: None,
) -> RiskTable:
    """A row for each of `table`. `at` holds times in the study's unit, as typed.

    `explained` adds the Shapley contributions to the risk at the first time.
    """
    times = {typed: read_time(typed) for typed in at}
    study = source if isinstance(source, Study) else None
    model = source.model() if isinstance(source, Study) else source
    if explained and not study:
        raise InputError(
            "An explanation compares a patient with the patients of the cohort, and a model file "
            "holds none. Give the study's folder instead, or ask for the risks alone."
        )
    patients = match_patients(table, model.reading)
    frame, flags = patients.predictors, patients.flags
    fold, known = np.full(len(frame), NEW), np.zeros(len(frame), bool)
    if study:
        reference = reference_of(study)
        if explained:
            check_explainable(reference, len(frame))
        rows = find_in_study(study.cohort, frame, patients.ids)
        known = rows != NOT_FOUND
        fold[known] = study.fold[rows[known]]
        for words, holds in cautions(ordinary_patients(reference), frame).items():
            flags = _add_flag(flags, holds, words)
    flagged = int(np.count_nonzero(flags != ""))
    flags = _add_flag(flags, known, IN_STUDY)
    notes = tuple(filter(None, (time_caveat(source, time) for time in times.values())))
    for note in notes:
        flags = _add_flag(flags, np.ones(len(frame), bool), note)

    risks = model.incidence(frame, list(times.values()), fold)[:, 0].astype(float)
    result = pd.DataFrame(risks, columns=[f"risk_{typed}" for typed in times])
    result.insert(0, "id", np.arange(1, len(frame) + 1) if patients.ids is None else patients.ids)
    result["in_study"] = known.astype(int) if study else np.nan
    result["flags"] = flags
    if study and explained:
        why = explain(study, reference, frame, times[at[0]], fold, on_progress)
        result[f"risk_{at[0]}"], result["baseline"] = why.risk, why.baseline
        result = pd.concat([result, why.effects.add_prefix("effect_")], axis=1)
    return RiskTable(
        result,
        model.reading.endpoint,
        int(known.sum()) if study else None,
        flagged,
        notes,
        source.notices,
    )


def _add_flag(flags: np.ndarray, rows: np.ndarray, words: str) -> np.ndarray:
    return np.where(rows, np.where(flags == "", flags, flags + "; ") + words, flags)
