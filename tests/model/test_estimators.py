"""What holds for all eleven methods."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import consurv
from consurv.evaluation.concordance import harrell_c
from consurv.methods import METHODS, estimator_class
from consurv.model.state import dump_estimator, load_estimator
from consurv.outcome import Outcome
from tests.simulate import predictors_and_outcome, true_log_hazard

X, Y = predictors_and_outcome(400)
NEW, NEW_Y = predictors_and_outcome(1000, seed=1)
QUICK = ("ConSurv", "CoxPH", "Spline Cox")
TIMES = np.linspace(0, Y["time"].max(), 60)
RIVALS = [pytest.param(name, marks=pytest.mark.slow) for name in METHODS if name not in QUICK]


@pytest.fixture(scope="module", params=[*QUICK, *RIVALS])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name):
    return estimator_class(name)(random_state=0).fit(X, Y)


def test_it_is_a_public_name(name):
    assert getattr(consurv, METHODS[name][1]) is estimator_class(name)


def test_curves_start_at_one_and_never_rise_even_for_strange_patients(model):
    strange = pd.DataFrame(
        {
            "age": [np.nan, -1e9, 1e9],
            "stage": [None, "IV", "I"],
            "treated": ["", "yes", "maybe"],
            "marker": [np.nan, 0, 1e12],
        }
    )
    survival = model.predict_survival_function(pd.concat([NEW, strange]), TIMES)
    assert survival.shape == (1003, 60)
    assert (survival[:, 0] == 1).all()
    assert (np.diff(survival) <= 0).all()
    assert (survival >= 0).all()


def test_it_learns_a_simulated_signal(model):
    best = harrell_c(Outcome.of_target(NEW_Y), true_log_hazard(NEW))
    assert model.score(NEW, NEW_Y) > best - 0.03


def test_a_clone_with_the_same_seed_repeats_the_result(model):
    np.testing.assert_array_equal(clone(model).fit(X, Y).predict(NEW), model.predict(NEW))


def test_days_and_years_give_the_same_curves(model):
    in_days = clone(model).fit(X, Y.assign(time=Y["time"] * 30.4375))
    np.testing.assert_allclose(
        in_days.predict_survival_function(NEW, TIMES[:-1] * 30.4375),
        model.predict_survival_function(NEW, TIMES[:-1]),
        atol=1e-4,
    )


def test_there_is_no_prediction_past_the_longest_follow_up(model):
    with pytest.warns(UserWarning, match="longest follow-up"):
        survival = model.predict_survival_function(NEW[:3], [12, TIMES[-1] * 1.1])
    assert np.isfinite(survival[:, 0]).all()
    assert np.isnan(survival[:, 1]).all()


def test_a_patient_is_predicted_alike_alone_and_with_columns_in_any_order(model):
    alone = model.predict(NEW.iloc[[7], ::-1].assign(extra=1))
    assert alone[0] == pytest.approx(model.predict(NEW)[7], abs=1e-5)


def test_its_state_is_plain_data_that_restores_it(name, model):
    restored = load_estimator(name, tuple(X.columns), *dump_estimator(model))
    np.testing.assert_array_equal(restored.predict(NEW), model.predict(NEW))


def test_the_smallest_cohort_with_tied_and_zero_times_gives_curves(name):
    y = pd.DataFrame({"event": [1, 0] * 5, "time": [0, 0, 1, 1, 1, 2, 2, 2, 3, 3]})
    model = estimator_class(name)(random_state=0).fit(X[:10], y)
    survival = model.predict_survival_function(X[:10], [0, 1, 3])
    assert ((survival >= 0) & (survival <= 1)).all()


def test_a_lone_predictor_whose_levels_are_all_rare_can_be_fitted(name):
    sites = pd.DataFrame({"site": [f"site {row % 15}" for row in range(60)]})
    risk = estimator_class(name)(random_state=0).fit(sites, Y[:60]).predict(sites)
    assert ((risk > 0) & (risk < 1)).all()
