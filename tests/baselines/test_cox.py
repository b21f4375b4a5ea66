import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

from consurv import ConSurv, CoxPH, DeepSurv, SplineCox
from tests.simulate import predictors_and_outcome, true_log_hazard

X, Y = predictors_and_outcome(500)


@pytest.mark.parametrize("ridge", [1e-6, 1.0, 30.0])
def test_it_agrees_with_lifelines_under_heavy_ties(ridge):
    y = Y.assign(time=np.ceil(Y["time"] / 12))
    x = pd.get_dummies(X.drop(columns="marker"), drop_first=True, dtype=float)
    reference = CoxPHFitter(penalizer=ridge / len(x)).fit(x.join(y), "time", "event")
    score = np.log(-np.log(CoxPH(ridge=ridge).fit(x, y).predict_survival_function(x, [3])[:, 0]))
    expected = reference.predict_log_partial_hazard(x)
    np.testing.assert_allclose(score - score.mean(), expected - expected.mean(), atol=2e-3)


@pytest.mark.parametrize("kind", [CoxPH, DeepSurv, ConSurv])
def test_with_whole_years_the_mean_risk_is_the_observed_one(kind):
    random = np.random.default_rng(0)
    x = random.normal(size=(1500, 2))
    years = np.ceil(random.exponential(2.5 * np.exp(-0.7 * x[:, 0])))
    y = pd.DataFrame({"event": years <= 5, "time": np.minimum(years, 5)})
    risk = 1 - kind(random_state=0).fit(x, y).predict_survival_function(x, [1, 2, 5])
    observed = (years[:, None] <= [1, 2, 5]).mean(axis=0)
    np.testing.assert_allclose(risk.mean(axis=0), observed, atol=0.012)


@pytest.mark.parametrize("kind", [CoxPH, SplineCox])
def test_it_answers_under_collinearity_separation_and_more_columns_than_patients(kind):
    noise = np.random.default_rng(0).normal(size=(60, 400))
    for frame, y in [
        (X.assign(twin=X["age"], double=2 * X["age"]), Y),
        (X.assign(oracle=-Y["time"], died=Y["event"]), Y),
        (pd.DataFrame(noise[:, :150]).join(X[:60]), Y[:60]),
        (pd.DataFrame(noise).join(X[:60]), Y[:60]),
    ]:
        model = kind().fit(frame, y)
        assert np.isfinite(model.predict_survival_function(frame, [12, 60])).all()
        assert model.score(frame, y) > 0.6


def test_with_few_events_a_coefficient_the_default_penalty_stops_overfitting():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 50))).join(X)
    truth = np.exp(-0.6 * np.exp(true_log_hazard(X[120:])))

    def error(model):
        fitted = model.fit(noise[:120], Y[:120])
        return np.abs(fitted.predict_survival_function(noise[120:], [60])[:, 0] - truth).mean()

    assert error(CoxPH()) < 0.75 * error(CoxPH(ridge=1.0))
    np.testing.assert_array_equal(CoxPH().fit(X, Y).predict(X), CoxPH(ridge=1).fit(X, Y).predict(X))


@pytest.mark.parametrize("kind", [CoxPH, SplineCox, ConSurv])
@pytest.mark.parametrize("odd", [{"age": np.nan}, {"site": "other"}, {"site": None}])
def test_one_patients_blank_or_level_does_not_set_the_risk_of_all_who_share_it(kind, odd):
    x = pd.DataFrame({"age": X["age"], "site": np.resize(["north", "south"], len(X))})
    longest_survivor = Y["time"].mask(Y["event"] > 0).idxmax()
    x.loc[longest_survivor, list(odd)] = list(odd.values())
    model = kind(random_state=0).fit(x, Y)
    typical = {"age": X["age"].mean(), "site": "north"}
    risks = model.incidence(pd.DataFrame([typical, typical | odd]), np.array([60]))[:, 0, 0]
    assert risks[1] == pytest.approx(risks[0], abs=0.08)


def test_splines_find_a_u_shape():
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 1))
    y = pd.DataFrame({"event": 1, "time": random.exponential(np.exp(-(x[:, 0] ** 2)))})
    assert SplineCox().fit(x, y).score(x, y) > 0.7 > 0.55 > CoxPH().fit(x, y).score(x, y)


@pytest.mark.parametrize("on_log_scale", [True, False])
def test_a_skewed_value_is_logged_only_where_that_fits_better(on_log_scale):
    random = np.random.default_rng(0)
    x = random.lognormal(size=(600, 1))
    log_ratio = np.log(x[:, 0]) if on_log_scale else 0.4 * x[:, 0]
    y = pd.DataFrame({"event": 1, "time": random.exponential(np.exp(-log_ratio))})
    assert bool(CoxPH().fit(x, y).features_.numbers[0].log) == on_log_scale
    assert not CoxPH(logs=False).fit(x, y).features_.numbers[0].log
