"""A file of patients in, a table of risks out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.explain.reference import reference_of
from consurv.explain.shapley import check_explainable, explain
from consurv.explain.unusual import ordinary_patients
from consurv.matching.mapping import Mapping
from consurv.matching.patients import match_patients
from consurv.notices import Notice
from consurv.patient.flags import flag_patients, with_flag
from consurv.patient.times import read_time, time_caveat
from consurv.study.model import NEW, Model
from consurv.study.progress import OnProgress
from consurv.study.records import Study, model_in_use

IN_STUDY = "was in the study, so this is the held-out risk"


@dataclass(frozen=True, eq=False)
class RiskTable:
    table: pd.DataFrame  # id, risk_T, competing_risk_T, in_study, flags, baseline, effect_COL
    model: Model
    in_study: int | None  # None for a model file, which cannot tell
    flagged: int  # rows with values that the study never saw, or with a blank that matters
    notes: tuple[str, ...]  # about the times asked for
    notices: tuple[Notice, ...]


def predict_table(
    source: Study | Model,
    table: Table,
    at: Sequence[str],
    *,
    method: str | None = None,
    mapping: Mapping | None = None,
    explained: bool = False,
    on_progress: OnProgress = lambda step: None,
) -> RiskTable:
    """A row for each of `table`. `at` holds times as typed; a number is in the study's unit.

    `explained` adds the Shapley contributions to the risk at the first time.
    """
    study, model = source if isinstance(source, Study) else None, model_in_use(source, method)
    times = {typed: read_time(typed, model.reading.endpoint.unit) for typed in at}
    if not times:
        raise InputError("Give at least one time.")
    if explained and not study:
        raise InputError(
            "An explanation compares a patient with the patients of the cohort, and a model file "
            "holds none. Give the study's folder instead, or ask for the risks alone."
        )
    patients = match_patients(source, table, mapping)
    frame, fold, known, ordinary = patients.predictors, patients.fold, patients.fold != NEW, None
    if study:
        reference = reference_of(study, model.method)
        if explained:
            check_explainable(reference, len(frame))
        ordinary = ordinary_patients(reference)

    latest = max((time for time in times.values() if time <= model.longest_follow_up), default=0)
    flags = flag_patients(model, ordinary, frame, latest, fold)
    flagged = int(np.count_nonzero(flags != ""))
    notes = tuple(filter(None, (time_caveat(source, time) for time in times.values())))
    flags = with_flag(with_flag(flags, np.where(known, IN_STUDY, "")), "; ".join(notes))

    ids = np.arange(1, len(frame) + 1) if patients.ids is None else patients.ids
    columns: dict[str, Any] = {"id": ids}
    incidence = model.incidence(frame, list(times.values()), fold).astype(float)
    for typed, risks in zip(times, incidence.T, strict=True):
        columns[f"risk_{typed}"] = risks[0]
        if len(risks) > 1:
            columns[f"competing_risk_{typed}"] = risks[1:].sum(axis=0)
    columns |= {"in_study": known.astype(int) if study else np.nan, "flags": flags}
    result = pd.DataFrame(columns)
    if study and explained:
        why = explain(study, reference, frame, times[at[0]], fold, on_progress)
        result[f"risk_{at[0]}"], result["baseline"] = why.risk, why.baseline
        result = pd.concat([result, why.effects.add_prefix("effect_")], axis=1)
    in_study = int(known.sum()) if study else None
    return RiskTable(result, model, in_study, flagged, notes, source.notices)
