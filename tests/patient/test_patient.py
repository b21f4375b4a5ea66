from dataclasses import replace

import numpy as np
import pytest
from lifelines import KaplanMeierFitter

import consurv
from consurv.curves import Curves
from consurv.methods import MAIN
from consurv.patient import records as facts
from consurv.patient.peers import of_similar_risk
from tests.explain.studies import HORIZON, clinical_study, prognosis

pytestmark = pytest.mark.slow


@pytest.fixture
def study():
    return clinical_study()


def test_a_cohort_patient_gets_their_held_out_risk_also_in_a_what_if(study):
    patient = facts.cohort_patient(study, 7)
    assert prognosis(study, patient).risk == pytest.approx(study.held_out_risk()[7], abs=1e-6)
    older = facts.changed(patient, {"age": 80, "stage": None})
    own_model = study.model().estimators[study.fold[7]]
    frame = study.cohort.predictors[7:8].assign(age=80.0, stage=None)
    expected = 1 - own_model.predict_survival_function(frame, [33.0])[0, 0]
    assert facts.risk_curve(study.model(), older, [33.0]).risk(33.0) == pytest.approx(
        expected, abs=1e-6
    )
    assert patient.value("age") == study.cohort.predictors["age"][7] != 80


def test_a_new_patient_has_only_the_values_given(study):
    patient = facts.new_patient(study, {"age": 150, "stage": "II"})
    assert patient.unknown == ["treated", "marker"]
    case = prognosis(study, patient)
    assert "age is 150, outside the study's range" in case.flags
    assert case.baseline + case.effects.sum() == pytest.approx(case.risk, abs=1e-6)
    low, high = case.curve.spread(HORIZON)
    assert low < case.risk < high
    assert np.isnan(case.curve.risk(1000))


@pytest.mark.parametrize("row", [0, 400, 1499])
def test_nobody_counts_among_their_own_similar_patients(study, row):
    case = prognosis(study, facts.cohort_patient(study, row))
    assert row not in case.neighbours.rows and row not in case.of_similar_risk.rows
    gaps = np.linalg.norm(study.maps[MAIN].embedding - study.maps[MAIN].embedding[row], axis=1)
    nearest_others = np.sort(gaps)[1 : len(case.neighbours.rows) + 1]
    np.testing.assert_allclose(gaps[case.neighbours.rows], nearest_others, atol=1e-4)
    np.testing.assert_array_equal(case.neighbours.place, study.maps[MAIN].xy[row])


def test_the_observed_risk_of_similar_patients_agrees_with_lifelines(study):
    group = of_similar_risk(study.held_out(), facts.new_patient(study, {}), 0.5, HORIZON)
    assert len(group.rows) == 150 and np.abs(group.predicted - 0.5).max() < 0.07
    theirs = study.cohort.outcome.take(group.rows)
    fit = KaplanMeierFitter().fit(theirs.time, theirs.event)
    low, high = fit.confidence_interval_cumulative_density_.loc[:HORIZON].iloc[-1].sort_values()
    assert group.observed.value == pytest.approx(1 - fit.predict(HORIZON))
    assert (group.observed.low, group.observed.high) == pytest.approx((low, high), abs=0.01)


def test_median_and_hazard_of_an_exponential_curve():
    times = np.linspace(0, 100, 1001)
    survival = np.exp(-0.02 * times)
    curve = facts.RiskCurve(*[Curves.of_survival(times, survival[None])] * 2)
    assert curve.median(100) == pytest.approx(np.log(2) / 0.02, abs=0.01)
    assert curve.median(30) is None
    np.testing.assert_allclose(facts.hazard(times, 1 - survival, survival), 0.02)


def test_the_hazard_of_one_cause_leaves_out_the_others():
    times = np.linspace(0, 100, 11)
    event_free = np.exp(-0.05 * times)
    np.testing.assert_allclose(facts.hazard(times, 0.4 * (1 - event_free), event_free), 0.02)


def test_a_patients_group_is_not_among_their_similar_patients(study):
    patient = facts.cohort_patient(study, 0)
    alone = prognosis(study, patient)
    family = [0, *alone.neighbours.rows[:5], *alone.of_similar_risk.rows[:5]]
    group = np.arange(len(study.cohort))
    group[family] = 0
    case = prognosis(replace(study, cohort=replace(study.cohort, group=group)), patient)
    assert not np.isin([*case.neighbours.rows, *case.of_similar_risk.rows], family).any()
    assert len(case.neighbours.rows) == len(alone.neighbours.rows)


def test_the_answer_does_not_wait_for_the_map(study):
    case = prognosis(replace(study, maps={}), facts.cohort_patient(study, 0))
    assert case.neighbours is None and case.risk == pytest.approx(study.held_out_risk()[0])


def test_a_notebook_plots_a_patient_by_identifier_or_by_values(study):
    risk = study.held_out_risk(method="CoxPH")[3]
    figure = consurv.plots.patient(study, study.cohort.ids[3], scale="Risk", method="CoxPH")
    assert figure.data[-1].y[0] == pytest.approx(risk)
    assert "age is 150" in consurv.plots.patient(study, {"age": 150}, "2 years").layout.title.text
    for who, cause in (
        ("nobody", "no patient"),
        ({"Age": 1}, "no predictor"),
        ({"age": "x"}, "text"),
    ):
        with pytest.raises(consurv.InputError, match=cause):
            consurv.plots.patient(study, who)
