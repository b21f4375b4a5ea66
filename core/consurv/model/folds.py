"""The one validator of the outcome that estimators are given."""

from typing import Any

import numpy as np
import pandas as pd

from consurv.errors import InputError


def check_outcome(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return (time, event) from a frame with those columns or a structured (event, time) array."""
    if isinstance(y, pd.DataFrame) and {"event", "time"} <= set(y.columns):
        status, duration = y["event"], y["time"]
    elif isinstance(y, np.ndarray) and y.dtype.names and len(y.dtype.names) == 2:
        names = ("event", "time") if set(y.dtype.names) == {"event", "time"} else y.dtype.names
        status, duration = (pd.Series(y[name]) for name in names)
    else:
        raise InputError(
            "y must be a DataFrame with 'event' and 'time' columns, "
            "or a structured array of (event, time) as in scikit-survival."
        )
    if duration.dtype.kind in "mM":
        raise InputError("'time' holds dates or intervals. Convert it to a number, such as days.")
    time = pd.to_numeric(duration, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    bad_time = ~np.isfinite(time) | (time < 0)
    if bad_time.any():
        raise InputError(
            f"'time' must be a number of 0 or more for every patient, "
            f"but holds {duration[bad_time].tolist()[0]!r}. Correct or drop such rows."
        )
    bad_status = ~status.astype(object).isin([0, 1])
    if bad_status.any():
        raise InputError(
            f"'event' must be 1 (or True) for an event and 0 (or False) for censoring, "
            f"but holds {status[bad_status].tolist()[0]!r}. Recode it."
        )
    return time, status.to_numpy(dtype=bool)


def deal_folds(time: np.ndarray, event: np.ndarray, folds: int, seed: int | None) -> np.ndarray:
    """Each patient's fold, stratified by event and time: neighbours in time are dealt apart."""
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(time)), time, ~event))
    hands = np.tile(np.arange(folds), (-(-len(time) // folds), 1))
    fold = np.empty(len(time), dtype=np.int64)
    fold[order] = random.permuted(hands, axis=1).ravel()[: len(time)]
    return fold
