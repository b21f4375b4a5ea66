import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from consurv.curves import Curves
from consurv.evaluation.residuals import deviance_residuals
from consurv.outcome import Outcome


def test_deviance_residuals_agree_with_lifelines():
    random = np.random.default_rng(0)
    x = random.normal(size=80)
    frame = pd.DataFrame({"x": x, "t": random.exponential(np.exp(x)), "e": random.random(80) < 0.7})
    cox = CoxPHFitter().fit(frame, "t", "e")
    survival = cox.predict_survival_function(frame)
    curves = Curves.of_survival(survival.index.to_numpy(), survival.to_numpy().T)
    expected = cox.compute_residuals(frame, "deviance")["deviance"].sort_index()
    found = deviance_residuals(Outcome.of(frame["t"], frame["e"]), curves)
    assert found == pytest.approx(expected.to_numpy(), abs=0.015)


def test_an_event_at_time_zero_and_a_curve_at_zero_stay_finite():
    curves = Curves.of_survival(np.array([0.0, 1.0]), np.array([[1.0, 0.0]] * 2))
    early, late = deviance_residuals(Outcome.of([0, 1], [True, False]), curves)
    assert 3 < early < 5
    assert -5 < late < -3


def test_a_competing_event_leaves_the_residual_to_the_rate_of_the_event():
    times = np.linspace(0, 2, 201)
    shares = np.array([0.25, 0.75])[:, None] * (1 - np.exp(-2 * times))  # rates of 0.5 and 1.5
    outcome = Outcome.of([0.5, 1, 1.5], [1, 2, 0])
    alone = Curves.of_survival(times, np.tile(np.exp(-times / 2), (3, 1)))
    found = deviance_residuals(outcome, Curves(times, np.tile(shares, (3, 1, 1))))
    assert found == pytest.approx(deviance_residuals(outcome.cause_specific(), alone))
