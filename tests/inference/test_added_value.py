import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from pytest import approx

import consurv
from consurv.evaluation.comparison import compare
from consurv.inference import added_value
from consurv.inference.added_value import WITH, chosen_columns
from consurv.inference.added_value_store import load_added_values, remove_added_value
from consurv.present.added_value import added_value_table, answer_text
from consurv_dashboard.cli import main
from tests.evaluation.added_value_simulation import gain_rates
from tests.simulate import as_cohort, clinical_cohort


def test_the_command_answers_and_the_study_keeps_it(trained_study_folder, trained_study, tmp_path):
    folder = shutil.copytree(trained_study_folder, tmp_path / "study")
    run = CliRunner().invoke(main, ["added-value", str(folder), "--over", "marker", "--json"])
    found = json.loads(run.stdout)
    assert found["add"] == ["age", "stage", "treated"]
    assert found["c_index"]["low"] > 0 > found["ibs"]["high"]
    assert found["cox"]["c_index"]["low"] > 0
    c_index = found["c_index"]
    assert c_index["value"] == approx(c_index["with"]["value"] - c_index["without"]["value"])
    assert found["sentence"].startswith(
        'With ConSurv, adding "age", "stage" and "treated" to "marker" improves the ranking of '
        "patients and the accuracy of the risks. Differences, with 95% intervals: C-index +0."
    )
    assert found["sentence"].endswith("). CoxPH agrees.")
    treated = [
        (trained_study.held_out_risk() > t).sum()
        for t in found["decision_curves"]["with"]["thresholds"]
    ]
    assert not {*-np.diff(treated), treated[-1]} & {1, 2, 3, 4}

    (kept,), problems = load_added_values(folder, trained_study.id)
    assert answer_text(kept) == found["sentence"] and not problems
    own = compare({"ConSurv": trained_study.held_out()}, 60).methods[0]
    assert kept.gains[0].comparison.method(WITH).c_index.value == approx(own.c_index.value)
    assert f"{c_index['value']:+.3f}" in added_value_table(kept)["Difference"][0]
    remove_added_value(kept, folder, trained_study.id)
    assert load_added_values(folder, trained_study.id) == ([], [])


def test_the_reference_may_be_a_points_score_that_is_no_predictor(trained_study):
    points = np.round(100 - 90 * trained_study.held_out_risk())  # high is good, and no probability
    points[:40] = np.nan
    cohort = as_cohort(clinical_cohort(400).assign(points=points), exclude=("points",))
    study = replace(trained_study, cohort=cohort, folder=None)
    result = consurv.added_value(study, "points", "marker", progress=False)
    assert "makes no clear difference" in result.sentence or "worsens" in result.sentence
    assert "improves" not in repr(result)
    assert all(
        side.c_index.value > 0.6 for gain in result.gains for side in gain.comparison.methods
    )
    assert "40 of 400 patients have no value for the reference" in result.notices[0].text


def test_a_helper_process_gives_the_same_answer(trained_study, monkeypatch):
    def answer():
        return consurv.added_value(trained_study, "age", "marker", keep=False, progress=False).gains

    alone = answer()
    monkeypatch.setattr(added_value, "FEWEST_FOR_HELPER", 0)
    assert answer() == alone


@pytest.mark.parametrize(
    ("over", "add", "message"),
    [
        ([], [], "Name the reference"),
        (["Age"], [], "no column “Age”. It has age"),
        (["age"], ["age"], "both"),
        (["age", "stage", "treated", "marker"], [], "nothing is left"),
        (["constant"], [], "not kept with the study"),
    ],
)
def test_a_question_that_cannot_be_asked_says_why(over, add, message):
    cohort = as_cohort(clinical_cohort(60).assign(constant=1))
    with pytest.raises(consurv.InputError, match=message):
        chosen_columns(cohort, over, add)


@pytest.mark.slow
def test_noise_is_no_gain_and_a_real_marker_is_found():
    assert gain_rates("CoxPH", 2.0, 1.0, runs=10)["either"] == 0
    assert gain_rates("CoxPH", 2.0, 1.5, runs=10)["either"] >= 0.8
