"""ConSurv recovers risks that are known, in cohorts of very different kinds."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulations import TIMES, draw, recovered
from consurv import ConSurv, CoxPH, Outcome
from consurv.model import sample

pytestmark = pytest.mark.slow


def outcome_of(log_ratio, random, rate=0.4):
    onset = random.exponential(1 / (rate * np.exp(log_ratio)))
    end = random.uniform(0.3, 4, len(onset))
    return Outcome.of(np.minimum(onset, end), onset <= end)


@pytest.mark.parametrize(
    ("kind", "least"),
    [
        ("A treatment that works in half", 0.75),
        ("Three columns acting together", 0.78),
        ("Bends among 300 columns", 0.75),
        ("Products among 300 columns", 0.9),
        ("Crossing curves among 300 columns", 0.88),
        ("Small effects in all 500 columns", 0.5),
        ("Two pathways of 12, one U-shaped", 0.85),
        ("A count of 100 rare illnesses", 0.9),
        ("A threshold that 4% pass", 0.75),
        ("A few bad hospitals of 100", 0.9),
    ],
)
def test_most_of_the_true_risk_is_recovered(kind, least):
    X, outcome, new, truth = draw(kind, seed=10)
    risk = ConSurv(random_state=0).fit(X, outcome).incidence(new, TIMES)[:, 0]
    assert recovered(risk, truth) > least


@pytest.mark.parametrize("kind", [ConSurv, CoxPH])
def test_one_more_column_is_no_cliff(kind):
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 201))
    log_ratio = x[:, :4] @ [0.7, -0.6, 0.5, 0.5]
    outcome, truth = outcome_of(log_ratio[:500], random), -np.expm1(-0.4 * np.exp(log_ratio[500:]))
    for count in (60, 61, 200, 201):
        risk = kind(random_state=0).fit(x[:500, :count], outcome).incidence(x[500:, :count], [1])
        assert recovered(risk[:, 0], truth[:, None]) > 0.7


@pytest.mark.parametrize("kind", [ConSurv, CoxPH])
def test_every_one_of_300_levels_counts(kind):
    random = np.random.default_rng(0)
    code, effects = random.integers(300, size=3000), random.normal(size=300)
    X = pd.DataFrame({"diagnosis": pd.Categorical(code)})
    model = kind(random_state=0).fit(X, outcome_of(effects[code], random))
    assert np.corrcoef(model.predict(pd.DataFrame({"diagnosis": range(300)})), effects)[0, 1] > 0.8


@pytest.mark.parametrize("count", [20, 100])
def test_findings_are_counted_however_they_are_coded(count):
    random = np.random.default_rng(0)
    ill = random.random((500, count)) < 3 / count
    codings = [(1, 0), (1, 2), ("present", "absent"), ("a", "b")]
    X = pd.DataFrame({f"x{j}": np.where(ill[:, j], *codings[j % 4]) for j in range(count)})
    X = X.mask(random.random(X.shape) < 0.002)
    model = ConSurv(random_state=0).fit(X, outcome_of(0.35 * ill.sum(axis=1), random, 0.15))
    assert np.corrcoef(model.predict(X), ill.sum(axis=1))[0, 1] > 0.9


def test_noise_among_many_columns_gives_everyone_about_the_same_risk():
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 1000))
    model = ConSurv(random_state=0).fit(x[:300], outcome_of(np.zeros(300), random))
    assert model.incidence(x[300:], [1]).std() < 0.03


def test_a_sample_of_a_large_cohort_keeps_its_rare_events_and_their_risk(monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 5000)
    random = np.random.default_rng(0)
    X = pd.DataFrame({"carrier": random.random(20_000) < 0.2})
    outcome = outcome_of(2.0 * X["carrier"], random, rate=0.01)
    drawn = sample.draw_sample(X, outcome)
    assert drawn.outcome.events == outcome.events and len(drawn.outcome) < 5200
    risk = ConSurv(random_state=0).fit(X, outcome).incidence(X, [2])[:, 0, 0]
    np.testing.assert_allclose(risk, -np.expm1(-0.02 * np.exp(2.0 * X["carrier"])), rtol=0.15)


def test_patients_entered_twice_are_no_stronger_evidence_for_noise():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(250, 20))).add_prefix("x")
    y = pd.DataFrame({"time": random.exponential(size=250), "event": random.random(250) < 0.7})
    twice, groups = (pd.concat([X, X]), pd.concat([y, y])), np.tile(np.arange(250), 2)
    drawn = sample.draw_sample(twice[0], Outcome.of_target(twice[1]), groups)
    assert drawn.worth == pytest.approx(0.5)
    new = pd.DataFrame(random.normal(size=(500, 20))).add_prefix("x")
    model = ConSurv(random_state=0).fit(*twice, groups=groups)
    assert model.predict_survival_function(new, [1.0]).std() < 0.06
