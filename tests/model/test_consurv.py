from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv import metrics
from sksurv.util import Surv

from consurv import NLL, NLLNCE, ConSurv, CoxPH
from consurv.errors import InputError
from consurv.model import base
from consurv.model.batches import as_batch
from consurv.model.folds import deal_folds
from consurv.outcome import Outcome
from tests.simulate import predictors_and_outcome

X, Y = predictors_and_outcome(300)


@pytest.mark.slow
def test_it_recovers_crossing_curves_which_cox_cannot():
    random = np.random.default_rng(0)
    arm = random.choice(["surgery", "drug"], 4000)
    shape = {"surgery": 0.6, "drug": 2.0}
    death = random.weibull(pd.Series(arm).map(shape))
    end = random.uniform(0.5, 4, 4000)
    frame = pd.DataFrame({"arm": arm, "noise": random.normal(size=4000)})
    y = pd.DataFrame({"event": death <= end, "time": np.minimum(death, end)})
    times, patients = np.linspace(0, 2, 21), pd.DataFrame({"arm": list(shape), "noise": 0.0})
    truth = np.exp(-(times ** np.array([[0.6], [2.0]])))

    def worst_error(model):
        return np.abs(model.fit(frame, y).predict_survival_function(patients, times) - truth).max()

    assert worst_error(ConSurv(random_state=0)) < 0.05
    assert worst_error(CoxPH()) > 0.12


def test_it_learns_an_interaction_which_cox_cannot():
    random = np.random.default_rng(0)
    x = random.normal(size=(4000, 4))
    y = Surv.from_arrays(np.ones(4000, bool), random.exponential(np.exp(-x[:, 0] * x[:, 1])))
    assert ConSurv(random_state=0).fit(x[:2000], y[:2000]).score(x[2000:], y[2000:]) > 0.65
    assert CoxPH().fit(x[:2000], y[:2000]).score(x[2000:], y[2000:]) < 0.55


@pytest.mark.slow
def test_it_works_in_a_pipeline_and_a_grid_search():
    pipeline = make_pipeline(StandardScaler(), ConSurv(random_state=0))
    search = GridSearchCV(pipeline, {"consurv__beta": [0.0, 0.5]}, cv=2)
    y = Surv.from_arrays(Y["event"], Y["time"], name_event="dead", name_time="months")
    assert search.fit(X[["age", "marker"]], y).best_score_ > 0.6


@pytest.mark.slow
def test_it_works_in_the_scorers_of_scikit_survival():
    y, times = Surv.from_arrays(Y["event"], Y["time"]), [12, 24, 60]
    model = ConSurv(random_state=0)
    assert metrics.as_concordance_index_ipcw_scorer(model, tau=60).fit(X, y).score(X, y) > 0.6
    assert metrics.as_cumulative_dynamic_auc_scorer(model, times).fit(X, y).score(X, y) > 0.6
    scorer = metrics.as_integrated_brier_score_scorer(model, times).fit(X, y)
    curves = scorer.estimator_.predict_survival_function(X, times)
    expected = metrics.integrated_brier_score(y, y, curves, times)
    assert -scorer.score(X, y) == pytest.approx(expected)


def test_it_takes_sparse_input_and_gives_a_frame_on_request():
    x = pd.get_dummies(X.drop(columns="marker"), dtype=float).to_numpy()
    model = ConSurv(random_state=0).fit(sparse.csr_array(x), Y)
    dense = ConSurv(random_state=0).fit(x, Y)
    np.testing.assert_allclose(model.predict(sparse.csc_matrix(x)), dense.predict(x))
    frame = model.set_output(transform="pandas").transform(pd.DataFrame(x)[5:9])
    assert frame.index.tolist() == [5, 6, 7, 8]
    np.testing.assert_array_equal(frame, dense.transform(x[5:9]))


@pytest.mark.slow
def test_seeds_and_the_contrastive_term_change_the_embedding():
    embedding = ConSurv(random_state=0).fit(X, Y).transform(X)
    assert len(embedding) == len(X)
    changed = [ConSurv(random_state=0, **change) for change in ({"beta": 0}, {"donor": "random"})]
    for other in (ConSurv(random_state=1), *changed, NLL(random_state=0)):
        assert not np.allclose(other.fit(X, Y).transform(X), embedding, atol=1e-3)


def test_the_blind_ablations_contrastive_term_ignores_outcomes():
    outcome = Outcome.of_target(Y)
    for kind, blind in ((NLLNCE, True), (ConSurv, False)):
        model, losses = kind(random_state=0).fit(X, Y), []
        x = torch.as_tensor(model.features_.transform(X))
        for own in (outcome, outcome.take(slice(None, None, -1))):
            batch = as_batch(x, own, model.edges_, model.horizon_).take(
                torch.arange(50).expand(5, -1)
            )
            losses.append(model.new_network(np.random.default_rng(0)).extra_loss(batch))
        assert torch.equal(*losses) == blind


def test_inner_splits_keep_a_group_together(monkeypatch):
    groups, seen = np.arange(len(X)) % 3, []
    monkeypatch.setattr(base, "train", lambda network, patients, splits, *_: seen.extend(splits))
    ConSurv().fit(X, Y, groups=groups)
    assert len(seen) == 5
    assert all(
        len(aside) and not np.isin(groups[aside], groups[rows]).any() for rows, aside in seen
    )


@pytest.mark.slow
def test_fits_in_two_threads_do_not_disturb_each_other():
    def risks(seed):
        return ConSurv(random_state=seed).fit(X, Y).predict(X)

    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_array_equal(list(pool.map(risks, [0, 1])), [risks(0), risks(1)])


def test_the_members_curves_surround_the_prediction():
    model = ConSurv(random_state=0).fit(X, Y)
    members = model.member_incidence(X, np.array([24.0]))
    prediction = model.incidence(X, np.array([24.0]))
    assert (members.min(axis=0) < prediction + 0.005).all()
    assert (members.max(axis=0) > prediction - 0.005).all()


@pytest.mark.parametrize(
    ("frame", "y", "message"),
    [
        (X, Y.assign(event=0), "0 events"),
        (X, Y.assign(event=Y["event"] + 1), "holds only 1, 2"),
        (X, Y.assign(event=Y["event"].mask(Y.index == 3)), "holds nan"),
        (X, Y.assign(time=-Y["time"]), "0 or more"),
        (X, Y.assign(time="soon"), "'soon'"),
        (X, Y.assign(time=0), "0 for every patient"),
        (X, Y["time"], "'event' and 'time'"),
        (X[:50], Y, "50 rows"),
        (X[[]], Y, "no columns"),
        (X.assign(age=np.inf), Y, "'age' holds an infinite"),
        (X.assign(seen=pd.Timestamp("2020-01-01")), Y, "'seen' holds dates"),
    ],
)
def test_bad_input_is_named(frame, y, message):
    with pytest.raises(InputError, match=message):
        ConSurv().fit(frame, y)


def test_bad_settings_and_bad_new_patients_are_named():
    with pytest.raises(InputError, match="sigma"):
        ConSurv(sigma=0).fit(X, Y)
    with pytest.raises(NotFittedError):
        ConSurv().predict(X)
    model = ConSurv().fit(X, Y)
    with pytest.raises(InputError, match="'stage'"):
        model.predict(X.drop(columns="stage"))
    with pytest.raises(InputError, match=r"'age'.*'old'"):
        model.predict(X.assign(age="old"))
    with pytest.raises(InputError, match="0 or more"):
        model.predict_survival_function(X, [-1])


def test_folds_share_out_events_and_patients_evenly():
    outcome = Outcome.of_target(Y)
    fold = deal_folds(outcome, 5, seed=0)
    assert np.ptp(np.bincount(fold)) <= 1
    assert np.ptp(np.bincount(fold[outcome.event])) <= 1


def test_a_group_stays_in_one_fold_and_the_seed_still_matters():
    outcome, group = Outcome.of_target(Y), np.random.default_rng(0).integers(80, size=len(Y))
    fold = deal_folds(outcome, 5, 0, group)
    assert (pd.Series(fold).groupby(group).nunique() == 1).all()
    assert np.ptp(np.bincount(fold[outcome.event])) <= 5
    assert (deal_folds(outcome, 5, 1, group) != fold).mean() > 0.5
