import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from consurv import CoxPH
from consurv.embedding.neighbours import nearest
from consurv.errors import InputError
from consurv.outcome import Outcome
from consurv.study import spare_cores
from consurv.study.cross_validation import CrossValidation
from consurv.study.records import Settings
from consurv.study.run import run_study
from consurv_dashboard.examples import GBSG
from tests.simulate import as_cohort, clinical_cohort

pytestmark = pytest.mark.slow
FRAME = clinical_cohort(400)


@pytest.fixture(scope="module")
def progress():
    return []


@pytest.fixture(scope="module")
def study(progress):
    return run_study(as_cohort(FRAME), Settings(repeats=1), progress.append)


def test_a_study_has_both_cox_models_a_map_and_held_out_measures(study):
    assert list(study.methods) == list(study.scores) == ["ConSurv", "CoxPH", "Spline Cox"]
    assert study.horizon == 60
    assert study.comparison.method("ConSurv").c_index.value > 0.66
    assert study.maps["ConSurv"].concordance.is_pattern


def test_progress_rises_and_carries_the_loss_curves(study, progress):
    assert (np.diff([step.fraction for step in progress]) >= 0).all()
    assert {loss.fold for loss in progress[-1].losses} == set(range(5))


def test_a_patients_curve_does_not_depend_on_their_own_outcome(study):
    held_out, cohort = study.fold == 2, study.cohort
    outcome = Outcome.of(
        np.where(held_out, 1.0, cohort.outcome.time), cohort.outcome.event | held_out
    )
    changed = replace(cohort, outcome=outcome)
    folds = CrossValidation(changed, study.settings, study.horizon, study.fold)
    for name, result in study.methods.items():
        before, after = result.curves.risk(60), folds.run(name, lambda *_: None).curves.risk(60)
        np.testing.assert_array_equal(after[held_out], before[held_out])
        assert (after[~held_out] != before[~held_out]).any()


def test_the_cohort_is_answered_by_one_fold_and_new_patients_by_all(study):
    model, frame = study.model(), study.cohort.predictors
    each = np.stack([one.predict_survival_function(frame, [24])[:, 0] for one in model.estimators])
    own = each[study.fold, np.arange(len(frame))]
    np.testing.assert_allclose(study.held_out_risk(24), 1 - own, atol=1e-6)
    np.testing.assert_allclose(model.risk(frame, 24), 1 - each.mean(axis=0), atol=1e-6)
    assert np.isnan(study.held_out_risk(1000)).all()


def test_the_map_does_not_sort_patients_by_fold(study):
    _, rows = nearest(study.maps["ConSurv"].xy, 30)
    assert (study.fold[rows] == study.fold[:, None]).mean() < 0.26


def test_nothing_leaks_from_real_outcomes_and_pure_noise():
    outcome = pd.read_csv(GBSG.path)[[GBSG.choices.time, GBSG.choices.event]]
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(686, 300))).add_prefix("noise")
    cohort = as_cohort(outcome.join(noise), time=GBSG.choices.time, event=GBSG.choices.event)
    study = run_study(cohort, Settings(repeats=1))
    assert len(cohort.reading.predictors) == 300
    assert study.comparison.method("ConSurv").c_index.value < 0.57
    assert study.maps["ConSurv"].concordance.value < 0.57


def test_the_smallest_cohort_with_one_binary_predictor_makes_a_study():
    frame = FRAME[["treated", "months"]][:30].assign(death=[1, 0, 0] * 10)
    assert np.isfinite(run_study(as_cohort(frame), Settings(repeats=1)).maps["ConSurv"].xy).all()


def test_a_rival_that_fails_gives_its_reason_and_the_study_goes_on(monkeypatch):
    def fail(*_):
        raise InputError("It did not work.")

    monkeypatch.setattr(CoxPH, "fit", fail)
    study = run_study(as_cohort(FRAME[:100]), Settings(repeats=1))
    assert study.failures == {"CoxPH": "It did not work.", "Spline Cox": "It did not work."}
    assert study.comparison.discrimination.finding == "not estimable"


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (FRAME.assign(death=(FRAME.index < 4).astype(int)), Settings(), "death.*4 events"),
        (FRAME[["months", "death"]], Settings(), "no predictors"),
        (FRAME, Settings(horizon=500), "latest supported"),
        (FRAME, Settings(swap_share=2), "swap_share"),
        (FRAME, Settings(seed=-1), "seed"),
        (FRAME, Settings(device="abacus"), "abacus"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_the_cause(frame, settings, message):
    with pytest.raises(InputError, match=message):
        run_study(as_cohort(frame), settings)


def test_repeats_move_only_the_leading_figures_wherever_they_run(study, monkeypatch):
    repeated = run_study(study.cohort, Settings(repeats=3), with_map=False)
    monkeypatch.setattr(spare_cores, "helpers", lambda: 0)
    alone = run_study(study.cohort, Settings(repeats=3), with_map=False)
    once, thrice = (one.comparison.method("ConSurv") for one in (study, repeated))
    assert (thrice.repeats, repeated.maps) == (3, {})
    assert 0 < abs(thrice.c_index.value - once.c_index.value) < 0.02
    assert alone.comparison.method("ConSurv").c_index.value == pytest.approx(thrice.c_index.value)
    assert repeated.scores == study.scores
    np.testing.assert_array_equal(repeated.fold, study.fold)


def test_cox_answers_new_patients_from_one_fit_to_the_whole_cohort(study):
    cohort, model = study.cohort, study.model("CoxPH")
    whole = CoxPH().fit(cohort.predictors, cohort.outcome)
    expected = 1 - whole.predict_survival_function(cohort.predictors, [60])[:, 0]
    for one in (model, model.published()):
        np.testing.assert_allclose(one.risk(cohort.predictors, 60), expected, atol=1e-5)
    held_out = model.risk(cohort.predictors, 60, study.fold)
    np.testing.assert_allclose(held_out, study.held_out_risk(method="CoxPH"), atol=1e-6)
    assert np.abs(held_out - expected).max() > 0.01


def test_a_result_too_good_to_be_true_names_its_columns_with_the_study_and_the_model(study):
    random = np.random.default_rng(1)
    parts = random.normal(size=(3, 400))
    frame = FRAME.assign(a=parts[0], b=parts[1], c=parts[2], death=1)
    frame["months"] = np.exp(3 + (parts.sum(axis=0) + random.normal(0, 0.1, 400)) / 2).round(1)
    frame.loc[::7, "death"] = 0
    leaky = run_study(as_cohort(frame), Settings(repeats=1), with_map=False)
    notice = leaky.notices[0]
    assert notice.topic == "too good"
    assert set(re.findall('"(.*?)"', notice.text)) == {"a", "b", "c"}
    assert leaky.model().published().notices[0] == notice
    assert study.findings == ()
