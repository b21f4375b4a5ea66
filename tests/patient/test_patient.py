from dataclasses import replace

import numpy as np
import pytest
from lifelines import KaplanMeierFitter

from consurv.curves import Curves
from consurv.explain.reference import reference_of
from consurv.methods import MAIN
from consurv.outcome import Outcome
from consurv.patient import records as facts
from consurv.patient.competing import competing_risks, proneness_of
from consurv.patient.prognosis import population_of, prognosis_of
from tests.explain.studies import HORIZON, clinical_study, study_with
from tests.simulate import as_cohort, clinical_cohort


@pytest.fixture
def study():
    return clinical_study()


def consulted(study, patient, time=HORIZON):
    return prognosis_of(study, population_of(study, reference_of(study)), patient, time)


def test_a_cohort_patient_gets_their_held_out_risk_also_in_a_what_if(study):
    patient = facts.cohort_patient(study, 7)
    assert consulted(study, patient).risk == pytest.approx(study.held_out_risk()[7], abs=1e-6)
    older = facts.changed(patient, {"age": 80, "stage": None})
    own_model = study.model().estimators[study.fold[7]]
    frame = study.cohort.predictors[7:8].assign(age=80.0, stage=None)
    expected = 1 - own_model.predict_survival_function(frame, [33.0])[0, 0]
    assert facts.risk_curve(study, older, [33.0]).risk(33.0) == pytest.approx(expected, abs=1e-6)
    assert patient.value("age") == study.cohort.predictors["age"][7] != 80


def test_a_new_patient_has_only_the_values_given(study):
    patient = facts.new_patient(study, {"age": 150, "stage": "II"})
    assert patient.unknown == ["treated", "marker"]
    case = consulted(study, patient)
    assert "age is 150, outside the study's range" in case.flags[0]
    assert case.baseline + case.effects.sum() == pytest.approx(case.risk, abs=1e-6)
    low, high = case.curve.spread(HORIZON)
    assert low < case.risk < high
    assert np.isnan(case.curve.risk(1000))


@pytest.mark.parametrize("row", [0, 400, 1499])
def test_nobody_counts_among_their_own_similar_patients(study, row):
    case = consulted(study, facts.cohort_patient(study, row))
    assert row not in case.neighbours.rows and row not in case.of_similar_risk.rows
    gaps = np.linalg.norm(study.maps[MAIN].embedding - study.maps[MAIN].embedding[row], axis=1)
    nearest_others = np.sort(gaps)[1 : len(case.neighbours.rows) + 1]
    np.testing.assert_allclose(gaps[case.neighbours.rows], nearest_others, atol=1e-4)
    np.testing.assert_array_equal(case.place, study.maps[MAIN].xy[row])


def test_the_observed_risk_of_similar_patients_agrees_with_lifelines(study):
    group = facts.of_similar_risk(study, facts.new_patient(study, {}), 0.5, HORIZON)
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
    np.testing.assert_allclose(facts.hazard(times, survival), 0.02)


def test_other_events_are_observed_in_patients_as_prone_to_them():
    frame, random = clinical_cohort(3000), np.random.default_rng(3)
    cohort = as_cohort(frame)
    rates = 0.01, np.where(frame["stage"] == "III", 0.02, 1e-9)
    own, other = (random.exponential(1 / rate, 3000) for rate in rates)
    cohort = replace(
        cohort, outcome=Outcome.of(np.minimum(own, other), own < other), other_event=other < own
    )
    study = study_with(lambda frame: np.full(len(frame), 0.45), cohort)
    proneness = proneness_of(study, reference_of(study))

    def observed(stage):
        patient = facts.new_patient(study, {"stage": stage})
        group = competing_risks(study, proneness, patient, 0.45, HORIZON)
        return group.event.value, group.other_event.value

    either = 1 - np.exp(-0.03 * HORIZON)
    assert observed("III") == pytest.approx((either / 3, 2 * either / 3), abs=0.09)
    assert observed("I") == pytest.approx((1 - np.exp(-0.01 * HORIZON), 0), abs=0.09)
