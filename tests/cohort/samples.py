"""Small cohorts, and reading them from memory."""

import numpy as np
import pandas as pd

from consurv.cohort.build import build_cohort
from consurv.cohort.records import Choices
from tests.simulate import table_of


def read(source, **choices):
    return build_cohort(table_of(source), Choices(**choices))


def used(cohort):
    return [predictor.name for predictor in cohort.reading.predictors]


def simulated(patients=300, seed=0):
    random = np.random.default_rng(seed)
    age = random.normal(60, 10, patients).round(1)
    death = random.exponential(1000 * np.exp((60 - age) / 25))
    end = random.uniform(100, 2500, patients)
    return pd.DataFrame(
        {
            "age": age,
            "sex": random.choice(["female", "male"], patients),
            "time": np.ceil(np.minimum(death, end)),
            "event": (death <= end).astype(int),
        }
    )
