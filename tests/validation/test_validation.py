import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import AalenJohansenFitter
from sksurv.metrics import concordance_index_censored

import consurv
from consurv.errors import InputError
from consurv.matching.time_scale import reconcile
from consurv.outcome import Outcome
from consurv.present.validation import describe_validation
from consurv.questions import Question
from consurv.study.store import data_folder
from consurv.validation import store
from tests.simulate import clinical_cohort, competing_cohort
from tests.validation.conftest import COMPETING, OUTCOME

DAYS_A_MONTH = 365.25 / 12
OWN = clinical_cohort(400)


@pytest.fixture
def validated(trained_study):
    return lambda frame, source=trained_study, **options: consurv.validate(
        source, frame, **OUTCOME | options
    )


def values(validation):
    return [estimate.value for estimate in validation.scores.measures.values()]


def said(validation):
    return " ".join(map(str, validation.notices))


def in_unit(study, unit):
    reading = study.model().reading
    endpoint = replace(reading.endpoint, unit=unit)
    return replace(study.model(), reading=replace(reading, endpoint=endpoint))


def test_new_patients_are_scored_on_the_mean_of_the_five_models(validated, trained_study, second):
    result, X = validated(second, at=37.5), second[["age", "stage", "treated", "marker"]]
    models = trained_study.model().estimators
    risk = 1 - np.mean([model.predict_survival_function(X, [37.5])[:, 0] for model in models], 0)
    assert result.scores.expected == pytest.approx(risk.mean(), abs=1e-5)
    by_then = (second["death"] == 1) & (second["months"] <= 37.5)
    reference = concordance_index_censored(by_then, second["months"], risk)[0]
    assert result.scores.harrell_c.value == pytest.approx(reference, abs=1e-4)
    assert result.internal["ConSurv"].horizon == 37.5


def test_a_cohort_like_the_study_raises_no_notice(plain):
    assert plain.notices == ()
    assert plain.in_both == 0
    assert list(plain.external) == ["ConSurv", "CoxPH", "Spline Cox"]
    assert plain.scores.observed_expected.value == pytest.approx(1, abs=0.15)


def test_a_model_file_gives_the_same_scores_with_no_study(validated, model_file, second, plain):
    alone = validated(second, model_file)
    assert values(alone) == pytest.approx(values(plain))
    assert alone.internal["ConSurv"].measures == plain.internal["ConSurv"].measures
    assert "cannot be checked" in said(alone)
    assert list(describe_validation(alone).differences)[2:] == ["Second cohort"]
    with pytest.raises(InputError, match="in the study too"):
        validated(OWN, model_file)


def test_a_cohort_serves_though_its_own_screening_left_a_predictor_out(validated, trained_study):
    frame = clinical_cohort(200, seed=1).assign(treated="no")
    cohort = consurv.read_cohort(frame, **OUTCOME, exclude="age")
    assert list(cohort.predictors) == ["stage", "marker"]
    assert values(consurv.validate(trained_study, cohort)) == values(validated(frame))
    with pytest.raises(InputError, match="part of the outcome"):
        validated(frame, map={"age": "months"})


def test_another_unit_is_converted_and_said(validated, second, plain):
    frame = second.assign(days=second["months"] * DAYS_A_MONTH).drop(columns="months")
    converted = validated(frame, time="days")
    assert values(converted) == pytest.approx(values(plain))
    assert "converted from days to months" in said(converted)


@pytest.mark.parametrize("factor", [DAYS_A_MONTH, DAYS_A_MONTH / 7, 1 / 12])
@pytest.mark.parametrize(
    ("study_unit", "file_unit", "asked"),
    [("months", None, "unit"), (None, "days", "study_unit"), (None, None, "unit")],
)
def test_an_unknown_unit_is_asked_only_where_the_times_differ(
    trained_study, second, factor, study_unit, file_unit, asked
):
    outcome, own = Outcome.of(second["months"], second["death"]), in_unit(trained_study, study_unit)
    for model in (own, replace(own, origin=None)):
        with pytest.raises(Question, match="far apart") as question:
            reconcile(model, outcome.rescale(factor), file_unit)
        assert question.value.field == asked
        alike = reconcile(model, outcome, file_unit)
        assert alike.factor == 1
        assert "taken to share one" in alike.notices[0].text


def test_units_that_are_stated_are_used_and_still_checked(trained_study, second):
    outcome, model = Outcome.of(second["months"] / 12, second["death"]), trained_study.model()
    assert reconcile(in_unit(trained_study, None), outcome, "years", "Month").factor == 12
    assert "Check the time unit" in reconcile(model, outcome, "months").notices[0].text
    with pytest.raises(InputError, match="can be converted"):
        reconcile(model, outcome, "cycles")
    with pytest.raises(InputError, match="are in months, not in days"):
        reconcile(model, outcome, "years", "days")


def test_mapped_columns_and_levels_give_the_same_result(validated, second, plain):
    frame = second.rename(columns={"age": "alter"}).replace({"stage": {"III": "late"}})
    mapped = validated(frame, map={"age": "alter"}, map_level={"stage": {"late": "III"}})
    assert values(mapped) == values(plain)
    unmapped = validated(frame, map={"age": "alter"})
    assert unmapped.unfamiliar[0].levels == ("late",)
    assert unmapped.unfamiliar[0].patients == (second["stage"] == "III").sum()
    assert 'levels of "stage"' in said(unmapped)


def test_another_endpoint_and_odd_predictors_are_noticed(validated, second):
    frame = second.assign(age=second["age"] * 12, marker=np.nan)
    notices = said(validated(frame.rename(columns={"death": "relapse"}), event="relapse"))
    assert 'values of "age" outside' in notices
    assert 'has a value for "marker"' in notices
    assert "The endpoint is called" in notices


def test_a_status_that_names_no_event_is_noticed_by_a_model_file(validated, second, trained_study):
    frame, model = second.rename(columns={"death": "status"}), trained_study.model().published()
    assert '"death" in the study and "status" in' in said(validated(frame, model, event="status"))


def test_standardised_differences_match_a_hand_calculation(second, plain):
    spread = np.sqrt((OWN["age"].var(ddof=0) + second["age"].var(ddof=0)) / 2)
    assert plain.standardised["age"] == pytest.approx(
        abs(OWN["age"].mean() - second["age"].mean()) / spread
    )
    p, q = (OWN["treated"] == "yes").mean(), (second["treated"] == "yes").mean()
    expected = abs(p - q) / np.sqrt((p * (1 - p) + q * (1 - q)) / 2)
    assert plain.standardised["treated"] == pytest.approx(expected)


def test_patients_of_the_study_are_left_out_and_counted(validated, second, plain):
    mixed = validated(pd.concat([OWN[:50], second]))
    assert mixed.in_both == mixed.reading.flow[-1].rows == 50
    assert values(mixed) == values(plain)


def test_they_are_found_without_identifiers_in_another_unit(validated, second):
    frame = pd.concat([OWN[:50], second]).drop(columns="id")
    frame["days"] = (frame.pop("months") * DAYS_A_MONTH).round()
    assert validated(frame, time="days").in_both == 50


@pytest.mark.parametrize("change", [{}, {"id": np.arange(400) + 5000, "marker": np.nan}])
def test_the_studys_own_patients_are_refused(validated, change):
    with pytest.raises(InputError, match="none is left to validate on"):
        validated(OWN.assign(**change).sample(frac=1, random_state=0))


def test_a_handful_of_new_patients_is_refused(validated, second):
    with pytest.raises(InputError, match="only 3 patients whom the study has not seen"):
        validated(pd.concat([OWN, second[:3]]))


def test_a_horizon_past_either_follow_up_is_refused_with_the_latest(validated, model_file, second):
    short, long = (
        second.assign(months=m) for m in (second["months"].clip(0, 50), second["months"] * 1.6)
    )
    with pytest.raises(InputError, match=r"second cohort.*latest supported horizon is 50 months"):
        validated(short)
    for source in ({}, {"source": model_file}):
        with pytest.raises(InputError, match=r"In the study.*latest supported horizon"):
            validated(long, at=170, **source)


def test_a_cohort_without_events_is_refused(validated, second):
    with pytest.raises(InputError, match="No patient of the file has the event"):
        validated(second.assign(death=0))


def test_relatives_widen_the_intervals(validated, model_file, second, plain):
    twice = pd.concat([second, second]).rename(columns={"id": "family"})
    ratio = validated(twice, model_file, group="family").scores.observed_expected
    own = plain.scores.observed_expected
    assert (ratio.low, ratio.high) == pytest.approx((own.low, own.high), abs=1e-3)


@pytest.mark.filterwarnings("ignore:Tied event times")
def test_competing_events_are_observed_by_aalen_johansen(competing_study, trained_study):
    frame = competing_cohort(1500, seed=1)
    result = consurv.validate(competing_study, frame, **COMPETING)
    fitted = AalenJohansenFitter(calculate_variance=False, seed=0)
    reference = fitted.fit(frame["months"], frame["status"], 1).predict(60.01)
    assert result.scores.observed.value == pytest.approx(reference, abs=2e-3)
    assert result.scores.observed_expected.value == pytest.approx(1, abs=0.2)
    assert "Competing events" in set(describe_validation(result).differences["Characteristic"])
    assert "does not allow for" in said(consurv.validate(trained_study, frame[:300], **COMPETING))
    censored = consurv.validate(competing_study, clinical_cohort(300, seed=1), **OUTCOME)
    assert "shows no competing event" in said(censored)


def test_a_model_with_delayed_entry_asks_for_the_files_and_converts_it(trained_study, second):
    model = trained_study.model()
    endpoint = replace(model.reading.endpoint, entry="age")
    model = replace(model, reading=replace(model.reading, endpoint=endpoint))
    with pytest.raises(Question, match="holds the entry"):
        consurv.validate(model, second, **OUTCOME)
    direct = consurv.validate(model, second, **OUTCOME, no_entry=True)
    frame = second.assign(joined=second["age"] / 12, years=(second["age"] + second["months"]) / 12)
    frame = frame.drop(columns=["age", "months"])
    shifted = consurv.validate(model, frame, time="years", event="death", entry="joined")
    assert values(shifted) == pytest.approx(values(direct), abs=2e-3)


def test_validations_are_stored_replaced_and_removed(validated, copied, second):
    study = consurv.load(copied)
    first = validated(second[:150], study, save=True)
    reversed_roles = validated(second[:150], study, event_value=0, save=True)
    assert "replaces" not in said(reversed_roles)
    assert store.load_validations(copied, study.id) == ([first, reversed_roles], [])
    assert "replaces" in said(validated(second[:150], study, save=True))
    assert not any(b"P1-0" in path.read_bytes() for path in copied.rglob("validation-*"))
    for _ in range(2):
        store.remove_result(first, copied, study.id)
    assert store.load_validations(copied, study.id) == ([reversed_roles], [])

    (data_folder(copied, study.id) / "validation-a.json").write_text("{")
    newer = json.dumps({"consurv_validation_format": 99})
    (data_folder(copied, study.id) / "validation-b.json").write_text(newer)
    kept, problems = store.load_validations(copied, study.id)
    assert kept == [reversed_roles]
    assert "damaged" in problems[0]
    assert "newer version" in problems[1]
