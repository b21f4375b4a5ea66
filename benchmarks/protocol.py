"""How one split is scored, and how results are printed."""

import numpy as np
import pandas as pd

from benchmarks.cohorts import Data
from consurv.curves import Curves
from consurv.evaluation.brier import integrated_brier
from consurv.evaluation.concordance import harrell_c
from consurv.evaluation.d_calibration import d_calibration


def horizon_of(train: Data) -> float:
    return float(np.quantile(train.time, 0.95))


def curve_times(train: Data) -> np.ndarray:
    at_events = np.quantile(train.time[train.event], np.linspace(0, 1, 101))
    return np.union1d(np.linspace(0, train.time.max(), 201), [*at_events, horizon_of(train)])


def measure(train: Data, test: Data, curves: Curves) -> dict[str, float]:
    horizon, outcome = horizon_of(train), (test.time, test.event)
    return {
        "C": harrell_c(*outcome, -curves.restricted_mean(horizon)),
        "IBS": integrated_brier(*outcome, curves, horizon, (train.time, train.event)),
        "D-cal": float(d_calibration(*outcome, curves).p_value > 0.05),
    }


def markdown(table: pd.DataFrame) -> str:
    rows = [[table.index.name or "", *table.columns], ["---"] * (table.shape[1] + 1)]
    rows += [[name, *row] for name, row in table.iterrows()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)
