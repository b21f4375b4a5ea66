import numpy as np
import pytest

from consurv.errors import InputError
from consurv.evaluation.scores import score_at
from consurv.validation.external import match_second_cohort, validate
from consurv.validation.other_model import consurv_beside, score_column
from tests.simulate import clinical_cohort, true_log_hazard
from tests.validating import OUTCOME, own_frame, table_of, trained


@pytest.fixture(scope="module")
def frame():
    frame = clinical_cohort(600, seed=2)
    return frame.assign(risk=-np.expm1(-np.exp(true_log_hazard(frame)) * 0.6))


def scored(frame, column="risk", **options):
    return score_column(table_of(frame), OUTCOME, column, 60, **options)


def test_blank_risks_are_left_out_and_counted(frame):
    result = scored(frame.assign(risk=frame["risk"].where(frame.index >= 20)))
    expected = score_at(frame["months"][20:], frame["death"][20:], frame["risk"][20:], 60)
    assert result.scores.brier.value == pytest.approx(expected.brier.value)
    assert list(map(str, result.notices)) == ["Left out, 20 rows: No risk."]


def test_percentages_must_be_declared(frame):
    percent = frame.assign(risk=100 * frame["risk"])
    with pytest.raises(InputError, match="percentages"):
        scored(percent)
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


def test_beside_it_the_studys_patients_get_their_held_out_risk():
    own = own_frame().assign(risk=lambda frame: frame["age"] / 200)
    for frame in (own[["id", "months", "death", "risk"]][::-1], own.drop(columns="id")):
        scores, notices = consurv_beside(trained(), scored(frame))
        for key in ("harrell_c", "brier"):
            held_out = trained().scores["ConSurv"].measures[key].value
            assert scores.measures[key].value == pytest.approx(held_out, abs=1e-4)
        assert "400 of these patients are in the study" in notices[0].text


def test_beside_it_new_patients_are_scored_as_in_a_validation(frame):
    second = match_second_cohort(trained().cohort, table_of(frame), OUTCOME)
    external = validate(trained(), second, 60).validation.external["ConSurv"]
    scores, _ = consurv_beside(trained(), scored(frame))
    assert scores.brier.value == pytest.approx(external.brier.value, abs=1e-6)
