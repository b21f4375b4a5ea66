import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sksurv.metrics import concordance_index_censored

from consurv.cohort.records import Choices
from consurv.errors import InputError
from consurv.matching.columns import Mapping
from consurv.matching.time_scale import reconcile
from consurv.outcome import Outcome
from consurv.questions import Question
from consurv.study.store import data_folder, save_study
from consurv.validation import store as validation_store
from consurv.validation.external import match_second_cohort, new_patients, validate
from tests.simulate import clinical_cohort
from tests.validating import OUTCOME, own_frame, table_of, trained

DAYS_A_MONTH = 365.25 / 12


def validated(frame, choices=OUTCOME, mapping=None, at=60):
    second = match_second_cohort(trained().cohort, table_of(frame), choices, mapping)
    return validate(trained(), second, at)


def values(validation):
    return [estimate.value for estimate in validation.external["ConSurv"].measures.values()]


def study_in(unit):
    cohort = trained().cohort
    endpoint = replace(cohort.reading.endpoint, unit=unit)
    return replace(cohort, reading=replace(cohort.reading, endpoint=endpoint))


@pytest.fixture(scope="module")
def second():
    return clinical_cohort(600, seed=1)


@pytest.fixture(scope="module")
def plain(second):
    return validated(second).validation


def test_new_patients_are_scored_on_the_mean_of_the_five_models(second):
    result = validated(second, at=37.5)
    models = trained().model().estimators
    X = second[["age", "stage", "treated", "marker"]]
    risk = 1 - np.mean([model.predict_survival_function(X, [37.5])[:, 0] for model in models], 0)
    found = result.curves["ConSurv"].risk(37.5)
    assert found == pytest.approx(risk, abs=1e-5)
    by_then = (second["death"] == 1) & (second["months"] <= 37.5)
    reference = concordance_index_censored(by_then, second["months"], found)[0]
    external = result.validation.external["ConSurv"]
    assert external.harrell_c.value == pytest.approx(reference, abs=1e-4)
    assert result.validation.internal["ConSurv"].horizon == 37.5


def test_a_cohort_like_the_study_raises_no_notice(plain):
    assert plain.notices == ()
    assert plain.in_both == 0
    assert set(plain.external) == {"ConSurv", "CoxPH", "Spline Cox"}
    assert plain.external["ConSurv"].observed_expected.value == pytest.approx(1, abs=0.15)


def test_another_unit_is_converted_and_said(second, plain):
    frame = second.assign(days=second["months"] * DAYS_A_MONTH).drop(columns="months")
    converted = validated(frame, Choices(time="days", event="death")).validation
    assert values(converted) == pytest.approx(values(plain))
    assert "converted from days to months" in converted.notices[0].text


@pytest.mark.parametrize("factor", [DAYS_A_MONTH, DAYS_A_MONTH / 7, 1 / 12])
@pytest.mark.parametrize(
    ("study_unit", "file_unit", "asked"),
    [("months", None, "unit"), (None, "days", "study_unit"), (None, None, "unit")],
)
def test_an_unknown_unit_is_asked_only_where_the_times_differ(
    second, factor, study_unit, file_unit, asked
):
    outcome = Outcome.of(second["months"], second["death"])
    with pytest.raises(Question, match="far apart") as question:
        reconcile(study_in(study_unit), outcome.rescale(factor), file_unit)
    assert question.value.field == asked
    alike = reconcile(study_in(study_unit), outcome, file_unit)
    assert alike.factor == 1
    assert "taken to share one" in alike.notices[0].text


def test_units_that_are_stated_are_used_and_still_checked(second):
    outcome = Outcome.of(second["months"] / 12, second["death"])
    assert reconcile(study_in(None), outcome, "years", "Month").factor == 12
    assert "Check the time unit" in reconcile(study_in("months"), outcome, "months").notices[0].text
    with pytest.raises(InputError, match="can be converted"):
        reconcile(study_in("months"), outcome, "cycles")
    with pytest.raises(InputError, match="are in months, not in days"):
        reconcile(study_in("months"), outcome, "years", "days")


def test_mapped_columns_and_levels_give_the_same_result(second, plain):
    frame = second.rename(columns={"age": "alter"}).replace({"stage": {"III": "late"}})
    mapped = validated(frame, mapping=Mapping({"age": "alter"}, {"stage": {"late": "III"}}))
    assert values(mapped.validation) == values(plain)
    unmapped = validated(frame, mapping=Mapping({"age": "alter"})).validation
    assert unmapped.unfamiliar[0].levels == ("late",)
    assert unmapped.unfamiliar[0].patients == (second["stage"] == "III").sum()
    assert any('levels of "stage"' in notice.text for notice in unmapped.notices)


def test_a_predictor_in_another_unit_or_all_blank_is_noticed(second):
    notices = " ".join(
        map(str, validated(second.assign(age=second["age"] * 12, marker=np.nan)).validation.notices)
    )
    assert 'values of "age" outside' in notices
    assert 'has a value for "marker"' in notices


def test_standardised_differences_match_a_hand_calculation(second, plain):
    own = own_frame()
    spread = np.sqrt((own["age"].var(ddof=0) + second["age"].var(ddof=0)) / 2)
    assert plain.standardised["age"] == pytest.approx(
        abs(own["age"].mean() - second["age"].mean()) / spread
    )
    p, q = (own["treated"] == "yes").mean(), (second["treated"] == "yes").mean()
    expected = abs(p - q) / np.sqrt((p * (1 - p) + q * (1 - q)) / 2)
    assert plain.standardised["treated"] == pytest.approx(expected)


def test_another_endpoint_is_noticed(second):
    frame = second.rename(columns={"death": "relapse"})
    notices = validated(frame, Choices(time="months", event="relapse")).validation.notices
    assert any("The endpoint is called" in notice.text for notice in notices)


def test_patients_of_the_study_are_left_out_and_counted(second, plain):
    mixed = validated(pd.concat([own_frame()[:50], second])).validation
    assert mixed.in_both == mixed.reading.flow[-1].rows == 50
    assert values(mixed) == values(plain)


def test_they_are_found_without_identifiers_in_another_unit(second):
    frame = pd.concat([own_frame()[:50], second]).drop(columns="id")
    frame["days"] = (frame.pop("months") * DAYS_A_MONTH).round()
    choices = Choices(time="days", event="death")
    assert len(new_patients(match_second_cohort(trained().cohort, table_of(frame), choices))) == 600


def test_they_are_found_by_telling_predictors_after_longer_follow_up(second):
    study = trained().cohort
    known = study.predictors["marker"].fillna(pd.Series(np.arange(400.0) + 0.5))
    study = replace(study, predictors=study.predictors.assign(marker=known))
    updated = own_frame().assign(marker=known, months=lambda frame: frame["months"] + 6)[:50]
    frame = pd.concat([updated, second]).drop(columns="id")
    assert len(new_patients(match_second_cohort(study, table_of(frame), OUTCOME))) == 600


def test_the_studys_own_file_is_refused():
    with pytest.raises(InputError, match="none is left to validate on"):
        validated(own_frame().sample(frac=1, random_state=0))


def test_a_handful_of_new_patients_is_refused(second):
    with pytest.raises(InputError, match="only 3 patients whom the study has not seen"):
        validated(pd.concat([own_frame(), second[:3]]))


def test_a_horizon_past_either_follow_up_is_refused_with_the_latest(second):
    short = second.assign(months=second["months"].clip(upper=50))
    with pytest.raises(InputError, match=r"second cohort.*latest supported horizon is 50 months"):
        validated(short)
    with pytest.raises(InputError, match=r"In the study.*latest supported horizon"):
        validated(second.assign(months=second["months"] * 1.6), at=170)


def test_a_cohort_without_events_gets_reasons_and_no_crash(second):
    scores = validated(second.assign(death=0)).validation.external["ConSurv"]
    assert "too few events" in scores.harrell_c.reason


def test_validations_are_stored_replaced_and_removed(tmp_path, second, plain):
    study, folder = trained(), tmp_path / "study"
    save_study(study, folder)
    later = validated(second, at=24).validation
    for one in (plain, later, plain):
        validation_store.save_validation(one, folder, study.id)
    assert validation_store.load_validations(folder, study.id) == ([plain, later], [])
    assert not any(b"P1-0" in path.read_bytes() for path in folder.rglob("validation-*"))
    validation_store.remove_validation(plain, folder, study.id)
    assert validation_store.load_validations(folder, study.id) == ([later], [])

    (data_folder(folder, study.id) / "validation-a.json").write_text("{")
    newer = json.dumps({"consurv_validation_format": 99})
    (data_folder(folder, study.id) / "validation-b.json").write_text(newer)
    kept, problems = validation_store.load_validations(folder, study.id)
    assert kept == [later]
    assert "damaged" in problems[0]
    assert "newer version" in problems[1]
