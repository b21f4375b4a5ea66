"""Risks for a table of patients."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from consurv.cohort.table import as_table
from consurv.matching.mapping import mapping_of
from consurv.patient.batch import predict_table
from consurv.study.model import Model
from consurv.study.records import Study, model_in_use


def predict(
    source: Study | Model,
    patients: pd.DataFrame | Mapping[str, Any] | pd.Series | str | Path,
    at: float | str | Iterable[float | str] | None = None,
    explain: bool = False,
    method: str | None = None,
    sheet: str | None = None,
    **matching: Any,
) -> pd.DataFrame:
    """A row a patient, as `consurv predict` writes it. A dictionary is one patient.

    `at` holds times in the study's unit, or such as "18 months"; by default the horizon. `explain`
    adds each predictor's contribution to the risk at the first. `method` is "ConSurv", "CoxPH" or
    "Spline Cox". `matching` takes `map`, `map_level` and `accept_unseen`, as `validate` does. The
    study's notices are in the result's `attrs["notices"]`.
    """
    model = model_in_use(source, method)
    wanted = model.horizon if at is None else at
    times = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    typed = [time if isinstance(time, str) else f"{time:.15g}" for time in times]
    if isinstance(patients, Mapping | pd.Series):
        patients = pd.DataFrame([dict(patients)])
    table, mapping = as_table(patients, sheet), mapping_of(model.reading, **matching)
    risks = predict_table(source, table, typed, method=method, mapping=mapping, explained=explain)
    risks.table.attrs["notices"] = [notice.text for notice in risks.notices]
    return risks.table
