"""Small cohorts, and reading them from memory."""

import numpy as np
import pandas as pd
import pytest

from consurv.api.cohorts import read_cohort
from consurv.questions import Question
from tests.simulate import table_of


def read(source, **choices):
    return read_cohort(table_of(source), **choices)


def asked(field, source, **choices):
    """The question that reading `source` raises, which must be about `field`."""
    with pytest.raises(Question) as question:
        read(source, **choices)
    assert question.value.field == field
    assert question.value.option in question.value.for_terminal
    return question.value


def asks(field, source, **choices):
    return [(answer.value, answer.count) for answer in asked(field, source, **choices).answers]


def flow(cohort):
    return {step.reason: step.rows for step in (*cohort.reading.flow, *cohort.reading.counted)}


def repeats_alike(source, cohort):
    """Whether the cohort's complete choices give it again, with no question."""
    again = read_cohort(table_of(source), cohort.reading.choices)
    same = again.reading.choices == cohort.reading.choices
    return same and np.array_equal(again.outcome.cause, cohort.outcome.cause)


def with_status(values, name="status"):
    return pd.DataFrame({"time": 10.0 * np.arange(1, len(values) + 1), name: values})


def two_endpoints(patients=300, seed=0):
    """Relapse and death, each with its own time. Some die without a relapse."""
    random = np.random.default_rng(seed)
    relapse, end = random.exponential(900, patients), random.uniform(300, 2500, patients)
    death = np.minimum(
        random.exponential(3000, patients), relapse + random.exponential(700, patients)
    )
    last = np.minimum(death, end)
    return pd.DataFrame(
        {
            "age": random.integers(30, 80, patients),
            "relapse_days": np.ceil(np.minimum(relapse, last)),
            "relapse": (relapse <= last).astype(int),
            "death_days": np.ceil(last),
            "death": (death <= end).astype(int),
        }
    )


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
