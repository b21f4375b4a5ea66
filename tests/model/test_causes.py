"""Competing events, against a simulation whose risks are known."""

import numpy as np
import pandas as pd
import pytest

from consurv import ConSurv, CoxPH
from consurv.methods import METHODS, estimator_class
from consurv.model.state import dump_estimator, load_estimator

TIMES = np.array([1.0, 2.0, 4.0])


def cohort(patients, seed):
    """`marker` acts on the event alone, and `age` on the competing event alone."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(patients, 3)), columns=["marker", "age", "noise"])
    rates = 0.2 * np.exp(X[["marker", "age"]].to_numpy() * [0.6, 0.9])
    times = np.c_[random.uniform(1, 10, patients), random.exponential(1 / rates)]
    total = rates.sum(axis=1)[:, None, None]
    truth = rates[..., None] / total * -np.expm1(-total * TIMES)
    return X, pd.DataFrame({"event": times.argmin(axis=1), "time": times.min(axis=1)}), truth


@pytest.mark.parametrize("kind", [ConSurv, CoxPH])
def test_both_risks_are_recovered(kind):
    (X, y, _), (new, _, truth) = cohort(3000, 0), cohort(500, 1)
    states = kind(random_state=0).fit(X, y).predict_cumulative_incidence(new, TIMES)
    assert (np.abs(states[:, 1:] - truth).mean(axis=(0, 2)) < 0.02).all()


@pytest.mark.parametrize("kind", [ConSurv, CoxPH])
def test_whole_years_give_the_right_mean_risks(kind):
    X, y, truth = cohort(4000, 0)
    y = y.assign(time=np.where(y["event"] > 0, np.ceil(y["time"]), np.floor(y["time"])))
    y = y[y["time"] > 0]
    risks = kind(random_state=0).fit(X, y).incidence(X, TIMES[:1])
    np.testing.assert_allclose(risks.mean(axis=0), truth[..., :1].mean(axis=0), atol=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("name", METHODS)
def test_every_method_gives_rising_risks_that_sum_to_one_and_can_be_stored(name):
    X, y, _ = cohort(60, 0)
    y.loc[0, "event"] = 3
    model = estimator_class(name)(random_state=0).fit(X, y)
    states = model.predict_cumulative_incidence(X, np.linspace(0, 4, 30))
    assert states.shape == (60, 4, 30)
    np.testing.assert_allclose(states.sum(axis=1), 1)
    assert (np.diff(states[:, 1:]) >= -1e-12).all()
    restored = load_estimator(name, tuple(X.columns), *dump_estimator(model))
    np.testing.assert_array_equal(restored.incidence(X, TIMES), model.incidence(X, TIMES))
