from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from consurv.curves import Curves
from consurv.errors import InputError
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.splits import split_column
from consurv.outcome import Outcome
from consurv.study import performance
from tests.simulate import clinical_cohort, true_log_hazard


def test_another_horizon_is_held_out_too(trained_study):
    nearly = performance.held_out_scores(trained_study, 60 + 1e-7)
    for name, scores in trained_study.scores.items():
        assert nearly[name].brier.value == pytest.approx(scores.brier.value, abs=1e-5)
    with pytest.raises(InputError, match="latest supported horizon"):
        performance.held_out_scores(trained_study, 500)


def test_a_model_that_fails_one_group_shows_it():
    frame = clinical_cohort(3000)
    hazard = np.exp(true_log_hazard(frame)) * np.where(frame["stage"] == "II", 0.5, 1)
    predictions = Predictions(
        Outcome.of(frame["months"], frame["death"]),
        Curves.of_risk(np.asarray(-np.expm1(-0.6 * hazard)), 60),
    )
    groups = performance.scores_by_group(predictions, 60, split_column(frame["stage"]))
    assert performance.misjudged(groups) == {"II": "too low"}


def test_sex_age_and_site_are_found_by_whole_words(trained_study):
    names = ["stage", "dosage", "AgeAtDiagnosis", "StudyCentre", "SEX", "essex"]
    cohort = replace(trained_study.cohort, predictors=pd.DataFrame(columns=names))
    assert performance.key_columns(cohort) == ["SEX", "AgeAtDiagnosis", "StudyCentre"]
