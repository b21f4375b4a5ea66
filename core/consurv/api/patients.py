"""Risks for a table of patients."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from consurv.cohort.table import as_table
from consurv.patient.batch import predict_table
from consurv.study.model import Model
from consurv.study.records import Study


def predict(
    source: Study | Model,
    patients: pd.DataFrame | str | Path,
    at: float | Iterable[float] | None = None,
    explain: bool = False,
    sheet: str | None = None,
) -> pd.DataFrame:
    """A row a patient, as `consurv predict` writes it. `at` is by default the horizon.

    `explain` adds each predictor's contribution to the risk at the first time.
    """
    times = [source.horizon] if at is None else [at] if np.isscalar(at) else list(at)
    typed = [time if isinstance(time, str) else f"{time:.15g}" for time in times]
    return predict_table(source, as_table(patients, sheet), typed, explained=explain).table
