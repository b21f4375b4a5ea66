"""Simulated cohorts with a known truth."""

import numpy as np
import pandas as pd

from consurv import read_cohort
from consurv.cohort.build import build_cohort
from consurv.cohort.records import Choices
from consurv.cohort.table import read_table


def true_log_hazard(X):
    stage = X["stage"].map({"I": 0.0, "II": 0.6, "III": 1.2}).astype(float)
    return (0.05 * (X["age"] - 60) + stage - 0.5 * (X["treated"] == "yes")).to_numpy()


def clinical_cohort(patients=400, seed=0):
    """Columns id, age, stage, treated, marker (noise, with blanks), months and death.

    Hazards are constant: exp(`true_log_hazard`) / 100 a month.
    """
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"P{seed}-{number:05}" for number in range(patients)],
            "age": random.normal(60, 12, patients).round(),
            "stage": random.choice(["I", "II", "III"], patients),
            "treated": random.choice(["no", "yes"], patients),
            "marker": random.lognormal(size=patients).round(2),
        }
    )
    frame.loc[random.random(patients) < 0.1, "marker"] = np.nan
    death = random.exponential(100 / np.exp(true_log_hazard(frame)))
    end = random.uniform(12, 150, patients)
    return frame.assign(months=np.minimum(death, end).round(1), death=(death <= end).astype(int))


def competing_cohort(patients=400, seed=0):
    """`clinical_cohort` with `status` for `death`: 1 is that death, 2 another that age brings."""
    frame = clinical_cohort(patients, seed)
    other = np.random.default_rng([seed, 2]).exponential(150 / np.exp(0.06 * (frame["age"] - 60)))
    status = np.where(other < frame["months"], 2, frame.pop("death"))
    return frame.assign(months=np.minimum(frame["months"], other).round(1), status=status)


def as_competing_cohort(frame):
    return read_cohort(frame, time="months", event="status", event_value=1, competing_value=2)


def predictors_and_outcome(patients=400, seed=0):
    frame = clinical_cohort(patients, seed)
    y = pd.DataFrame({"event": frame["death"], "time": frame["months"]})
    return frame.drop(columns=["id", "months", "death"]), y


def table_of(source, name="simulated.csv"):
    """A frame or CSV text through the reader."""
    text = source.to_csv(index=False) if isinstance(source, pd.DataFrame) else source
    return read_table(text.encode(), name)


def as_cohort(frame, **choices):
    """`frame` through the reader, by default with the outcome of `clinical_cohort`."""
    choices = {"time": "months", "event": "death"} | choices
    return build_cohort(table_of(frame), Choices(**choices))
