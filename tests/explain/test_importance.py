import numpy as np
import pandas as pd

from consurv.explain.importance import effect_curve, held_out_importance
from consurv.explain.reference import reference_of
from consurv.explain.unusual import is_sparse, is_unusual, ordinary_patients
from tests.explain.studies import clinical_study, study_with
from tests.simulate import as_cohort, clinical_cohort


def test_true_predictors_matter_and_noise_does_not():
    study = clinical_study()
    results = held_out_importance(study, reference_of(study))
    assert [one.name for one in results][2:] == ["treated", "marker"]
    assert all(one.fall.low > 0 for one in results[:3])
    assert abs(results[3].fall.value) < 0.005


def test_effect_curves_follow_a_known_model():
    study = study_with(lambda frame: 0.005 * frame["age"] + 0.2 * (frame["stage"] == "III"))
    reference, cohort = reference_of(study), study.cohort.predictors
    age = effect_curve(study, reference, "age")
    expected = 0.005 * age.values + 0.2 * (cohort["stage"] == "III").mean()
    np.testing.assert_allclose(age.risk, expected, atol=0.005)
    stage = effect_curve(study, reference, "stage")
    assert list(stage.values) == ["I", "II", "III"]
    np.testing.assert_allclose(stage.risk - stage.risk[0], [0, 0, 0.2], atol=1e-9)


def with_menopause(seed):
    frame = clinical_cohort(1500, seed)
    return frame.assign(menopause=np.where(frame["age"] > 52, "after", "before"))


def test_ordinary_values_in_an_unseen_combination_are_unusual():
    study = study_with(lambda frame: frame["age"] / 200, as_cohort(with_menopause(0)))
    ordinary = ordinary_patients(reference_of(study))
    assert is_unusual(ordinary, with_menopause(1)).mean() < 0.01
    pair = pd.DataFrame({"age": 88.0, "menopause": ["after", "before"]})
    pair = pair.assign(stage="II", treated="no", marker=1.0)
    assert list(is_unusual(ordinary, pair)) == [False, True]


def test_a_patient_with_most_values_unknown_is_sparse():
    study = clinical_study()
    frame = study.cohort.predictors.dropna()[:2].reset_index(drop=True)
    frame.loc[0, "marker"] = frame.loc[1, ["marker", "age", "stage"]] = np.nan
    assert list(is_sparse(reference_of(study), frame)) == [False, True]
