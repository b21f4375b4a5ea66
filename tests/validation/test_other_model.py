import numpy as np
import pytest

import consurv
from consurv.errors import InputError
from consurv.evaluation.scores import score_at
from tests.simulate import clinical_cohort, competing_cohort, true_log_hazard
from tests.validation.conftest import COMPETING, OUTCOME


def with_risk(frame):
    return frame.assign(risk=-np.expm1(-np.exp(true_log_hazard(frame)) * 0.6))


@pytest.fixture(scope="module")
def frame(second):
    return with_risk(second)


def scored(frame, column="risk", **options):
    return consurv.score(frame, column, 60, **OUTCOME | options)


def values(scores):
    return [estimate.value for estimate in scores.measures.values()]


def test_blank_risks_are_left_out_and_counted(frame):
    result = scored(frame.assign(risk=frame["risk"].where(frame.index >= 20)))
    expected = score_at(frame["months"][20:], frame["death"][20:], frame["risk"][20:], 60)
    assert values(result.scores) == pytest.approx(values(expected))
    assert list(map(str, result.notices)) == ["Left out, 20 rows: No risk."]


def test_percentages_must_be_declared_and_be_percentages(frame):
    percent = frame.assign(risk=100 * frame["risk"])
    with pytest.raises(InputError, match="Are these percentages"):
        scored(percent)
    with pytest.raises(InputError, match="not like percentages"):
        scored(frame, percent=True)
    ipa = scored(percent, percent=True).scores.ipa.value
    assert ipa == pytest.approx(scored(frame).scores.ipa.value)


@pytest.mark.parametrize(
    ("column", "message"),
    [("stage", "holds text"), ("death", "part of the outcome"), ("rsk", 'Did you mean "risk"')],
)
def test_a_column_without_risks_is_refused(frame, column, message):
    with pytest.raises(InputError, match=message):
        scored(frame, column)


def test_survival_given_in_place_of_risk_is_noticed(frame):
    assert "1 minus it" in scored(frame.assign(risk=1 - frame["risk"])).notices[0].text


def test_competing_events_and_groups_reach_the_measures():
    frame = with_risk(competing_cohort(300)).assign(family=np.arange(300) // 3)
    found = consurv.score(frame, "risk", 60, group="family", **COMPETING).scores
    assert found == score_at(
        *frame[["months", "status", "risk"]].T.to_numpy(), 60, group=frame["family"]
    )


def test_the_studys_exported_risks_score_the_same_in_both_columns(trained_study):
    own = clinical_cohort(400).assign(risk=trained_study.held_out_risk(), fold=trained_study.fold)
    held_out = pytest.approx(values(trained_study.scores["ConSurv"]), abs=1e-4)
    assert values(scored(own, fold="fold").scores) == held_out
    for frame in (own[["id", "months", "death", "risk"]][::-1], own.drop(columns="id")):
        result = scored(frame, beside=trained_study)
        assert [values(scores) for scores in result.models.values()] == [held_out] * 2
        assert "400 of these patients are in the study" in result.notices[-1].text


def test_beside_it_new_patients_are_matched_as_in_a_validation(trained_study, frame, plain):
    respelt = frame.assign(stage="stage " + frame["stage"])
    with pytest.raises(consurv.Question, match="never saw"):
        scored(respelt, beside=trained_study)
    levels = {"stage": {f"stage {level}": level for level in ("I", "II", "III")}}
    result = scored(respelt, beside=trained_study, map_level=levels)
    assert values(result.models["ConSurv"]) == pytest.approx(values(plain.scores), abs=1e-5)
