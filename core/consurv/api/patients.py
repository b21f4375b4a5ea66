"""Risks for a table of patients."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from consurv.cohort.table import as_table
from consurv.patient.batch import predict_table
from consurv.study.model import Model
from consurv.study.records import Study


def predict(
    source: Study | Model,
    patients: pd.DataFrame | str | Path,
    at: float | str | Iterable[float | str] | None = None,
    explain: bool = False,
    method: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """A row a patient, as `consurv predict` writes it.

    `at` holds times in the study's unit, or such as "18 months"; by default the horizon. `explain`
    adds each predictor's contribution to the risk at the first. `method` is "ConSurv", "CoxPH" or
    "Spline Cox". The study's notices are in the result's `attrs["notices"]`.
    """
    wanted = source.horizon if at is None else at
    times = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    typed = [time if isinstance(time, str) else f"{time:.15g}" for time in times]
    table = as_table(patients, sheet)
    risks = predict_table(source, table, typed, method=method, explained=explain)
    risks.table.attrs["notices"] = [notice.text for notice in risks.notices]
    return risks.table
