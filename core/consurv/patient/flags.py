"""Reasons to distrust a patient's risk, the same on the page and in a file of risks."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from consurv.explain.unusual import Ordinary, cautions
from consurv.matching.columns import flag_rows
from consurv.patient.blanks import blank_flags
from consurv.study.model import Model


def flag_patients(
    model: Model, ordinary: Ordinary | None, frame: pd.DataFrame, time: float, fold: ArrayLike
) -> np.ndarray:
    """For each row, its flags as phrases; "" if none. A model file has no `ordinary` patients."""
    flags = flag_rows(frame, model.reading.predictors)
    for words, holds in (cautions(ordinary, frame) if ordinary else {}).items():
        flags = with_flag(flags, np.where(holds, words, ""))
    return with_flag(flags, blank_flags(model, frame, time, fold))


def with_flag(flags: np.ndarray, words: np.ndarray | str) -> np.ndarray:
    return np.where((flags != "") & (words != ""), flags + "; ", flags) + np.asarray(words, object)
