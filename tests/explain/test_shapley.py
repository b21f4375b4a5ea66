from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from consurv.errors import InputError
from consurv.explain import coding
from consurv.explain.reference import reference_of
from consurv.explain.shapley import check_explainable, explain
from tests.explain.studies import HORIZON, clinical_study, study_with
from tests.simulate import true_log_hazard

pytestmark = pytest.mark.slow


def explained(study, frame, fold=-1, time=HORIZON):
    return explain(study, reference_of(study), frame, time, fold)


def true_risk(frame):
    return 1 - np.exp(-HORIZON * np.exp(true_log_hazard(frame)) / 100)


def shapley_by_definition(risk, cohort, patient):
    """Every order of the columns, from every patient of the cohort."""
    orders = list(permutations(cohort))
    effects = dict.fromkeys(cohort, 0.0)
    for order in orders:
        mixed = cohort.copy()
        for name in order:
            before = risk(mixed).mean()
            mixed[name] = patient[name]
            effects[name] += (risk(mixed).mean() - before) / len(orders)
    return pd.Series(effects)


def test_effects_match_the_definition_and_an_unused_column_gets_none():
    study = study_with(true_risk)
    cohort = study.cohort.predictors
    why = explained(study, cohort[:5])
    for row in range(5):
        exact = shapley_by_definition(true_risk, cohort, cohort.iloc[row])
        np.testing.assert_allclose(why.effects.iloc[row], exact, atol=0.008)
    np.testing.assert_allclose(why.effects["marker"], 0, atol=1e-12)


@pytest.mark.parametrize("new", [False, True])
def test_effects_lead_exactly_from_the_cohorts_average_to_the_risk(new):
    study = clinical_study()
    frame = study.cohort.predictors[:20].astype({"stage": object})
    frame.loc[0, "stage"], frame.loc[1, "age"] = "IV", np.nan
    why = explained(study, frame, -1 if new else study.fold[:20])
    np.testing.assert_allclose(why.baseline, study.held_out_risk().mean(), atol=1e-6)
    np.testing.assert_allclose(why.baseline + why.effects.sum(axis=1), why.risk, atol=1e-12)
    assert np.allclose(why.risk[2:], study.held_out_risk()[2:20], atol=1e-5) != new


def test_a_trained_model_recovers_the_true_effects_and_ignores_noise():
    study = clinical_study()
    frame = study.cohort.predictors[:100]
    found = explained(study, frame, study.fold[:100]).effects
    truth = explained(study_with(true_risk), frame).effects
    for name in ("age", "stage", "treated"):
        assert found[name].corr(truth[name]) > 0.9
        assert found[name].abs().mean() == pytest.approx(truth[name].abs().mean(), rel=0.35)
    # In this sample the marker predicts a little by chance: spline Cox gives it 0.023.
    assert found["marker"].abs().mean() < min(0.03, found["age"].abs().mean() / 4)


def test_a_patient_is_explained_alike_alone_and_in_any_batch(monkeypatch):
    study = clinical_study()
    frame = study.cohort.predictors[:6]
    alone = explained(study, frame[4:5]).effects.iloc[0]
    np.testing.assert_allclose(explained(study, frame).effects.iloc[4], alone, atol=1e-6)
    monkeypatch.setattr(coding, "CELLS_A_CALL", 3000)
    np.testing.assert_allclose(explained(study, frame).effects.iloc[4], alone, atol=1e-6)


def test_a_constant_model_credits_no_column():
    study = study_with(lambda frame: np.full(len(frame), 0.3))
    why = explained(study, study.cohort.predictors[:2])
    np.testing.assert_allclose(why.effects, 0, atol=1e-12)
    np.testing.assert_allclose(why.baseline, 0.3)


def test_with_many_columns_the_work_is_bounded_and_each_still_has_an_effect():
    asked = []

    def risk(frame):
        asked.append(len(frame))
        return 0.5 + 0.06 * frame["g7"] - 0.04 * frame["g250"]

    genes = pd.DataFrame(np.random.default_rng(5).normal(size=(1500, 400))).add_prefix("g")
    study = study_with(risk, replace(clinical_study().cohort, predictors=genes))
    asked.clear()
    why = explained(study, genes[:1].assign(g7=2.0, g250=2.0))
    assert sum(asked) < 1500
    effects = why.effects.iloc[0]
    assert why.baseline[0] + effects.sum() == pytest.approx(why.risk[0], abs=1e-12)
    np.testing.assert_allclose(effects[["g7", "g250"]], [0.12, -0.08], atol=0.015)
    assert effects.drop(["g7", "g250"]).abs().max() < 0.002


def test_nothing_is_explained_past_the_follow_up():
    study = clinical_study()
    why = explained(study, study.cohort.predictors[:2], time=1000)
    assert np.isnan(why.baseline).all() and why.effects.isna().all(axis=None)


def test_too_long_a_file_is_refused_with_the_limit():
    with pytest.raises(InputError, match=r"up to [\d,]+ patients .* Split the file"):
        check_explainable(reference_of(clinical_study()), 1_000_000)
