import numpy as np
import pytest

import consurv
from consurv.errors import InputError
from consurv.observed import observed_risk
from consurv.outcome import Outcome
from consurv.present.recalibration import describe_recalibration
from consurv.study.recalibration import Recalibration, log_rates
from consurv.validation.rates import Rates, event_edges
from tests.simulate import clinical_cohort, competing_cohort, true_log_hazard
from tests.validation.conftest import COMPETING, OUTCOME


def site(patients, seed, factor=2.0, slope=1.0, competing=0.0):
    """The study's kind of patient, with other hazards."""
    frame, random = clinical_cohort(patients, seed), np.random.default_rng([seed, 1])
    death = random.exponential(100 / (factor * np.exp(slope * true_log_hazard(frame))))
    end = random.uniform(12, 150, patients)
    other = random.exponential(150 / (competing * np.exp(0.06 * (frame["age"] - 60)) + 1e-9))
    times = np.array([end, death, other])
    frame = frame.assign(months=times.min(axis=0).round(1), death=times.argmin(axis=0))
    return frame.rename(columns={"death": "status"}) if competing else frame


def observed_over_expected(model, frame, at=60, options=OUTCOME):
    cohort = consurv.read_cohort(frame, **options)
    observed = observed_risk(cohort.outcome).at(at)
    return observed / model.risk(cohort.predictors, at).mean()


@pytest.fixture(scope="module")
def doubled(model_file):
    return consurv.recalibrate(model_file, site(5000, 1), site="North", **OUTCOME)


def test_a_site_with_doubled_hazards_is_put_right_for_fresh_patients(doubled, tmp_path):
    consurv.export_model(doubled.model, tmp_path / "north.consurv")
    model = consurv.load(tmp_path / "north.consurv")
    assert doubled.before.observed_expected.value > 1.15
    assert observed_over_expected(model, site(20_000, 2)) == pytest.approx(1, abs=0.05)
    assert doubled.after.brier.value < doubled.before.brier.value
    assert '"North", a cohort of 5,000 patients' in str(model)


def test_there_is_no_risk_past_the_sites_follow_up(model_file):
    short = site(500, 3)
    short = short.assign(
        death=short["death"] * (short["months"] < 40), months=short["months"].clip(0, 40)
    )
    model = consurv.recalibrate(model_file, short, 36, **OUTCOME).model
    risks = consurv.predict(model, short[:3], at=[40, 41])
    assert risks["risk_40"].notna().all()
    assert risks["risk_41"].isna().all()
    assert model.horizon == 36


def test_no_change_is_best_where_the_model_is_right(trained_study):
    frame, times = clinical_cohort(500, 4), np.linspace(0, 120, 241)
    risk = trained_study.model().incidence(consurv.read_cohort(frame, **OUTCOME).predictors, times)
    passed = (risk[:, 0] < ((np.arange(500) + 0.5) / 500)[:, None]).sum(axis=1)
    frame = frame.assign(months=times[np.minimum(passed, 240)], death=(passed <= 240).astype(int))
    result = consurv.recalibrate(trained_study, frame, **OUTCOME)
    assert result.model.recalibration is None
    assert "500 patients" in result.model.published().notices[0].text
    assert describe_recalibration(result).finding.startswith("No change is best")


def test_weaker_effects_are_narrowed_and_a_second_site_starts_afresh(doubled):
    result = consurv.recalibrate(doubled.model, site(1500, 5, factor=1, slope=0.4), **OUTCOME)
    assert result.changes[0].slope < 0.85
    assert result.after.slope.value == pytest.approx(1, abs=0.15)
    assert "starts from the original" in result.notices[-1].text


def test_each_cause_gets_its_own_change(competing_study, trained_study):
    result = consurv.recalibrate(competing_study, site(3000, 6, 0.5, competing=2.5), **COMPETING)
    assert result.changes[0].shift < -0.3 < 0.5 < result.changes[1].shift
    fresh = site(6000, 7, 0.5, competing=2.5)
    assert observed_over_expected(result.model, fresh, 60, COMPETING) == pytest.approx(1, abs=0.1)
    with pytest.raises(InputError, match="model knows none"):
        consurv.recalibrate(trained_study, competing_cohort(200, 1), **COMPETING)


def test_a_handful_of_events_is_refused(model_file):
    with pytest.raises(InputError, match="needs at least 10"):
        consurv.recalibrate(model_file, site(60, 8, factor=0.05), **OUTCOME)


@pytest.mark.parametrize("step", [0.001, 1])
def test_the_true_shift_and_slope_are_found_even_from_whole_years(step):
    random = np.random.default_rng(0)
    x = random.normal(size=8000)
    death, end = random.exponential(4 / np.exp(0.7 + 0.6 * x)), random.integers(1, 9, 8000)
    outcome = Outcome.of(np.minimum(np.ceil(death / step) * step, end), death <= end)
    edges = event_edges(outcome, 8)
    rates = Rates.of(np.log(np.outer(np.exp(x) / 4, np.diff(edges))), edges, outcome, 1)
    assert rates.fit(2) == pytest.approx((0.7, 0.6), abs=0.04)


def test_adjusted_incidences_follow_the_closed_form():
    times = np.array([0, 1, 2.5, 6])

    def incidence(first, second):
        ended = -np.expm1(-(first + second) * times)
        return np.array([[first * ended, second * ended]]) / (first + second)

    base = incidence(0.1, 0.3)
    np.testing.assert_allclose(np.exp(log_rates(base))[0, 0], 0.1 * np.diff(times), rtol=1e-4)
    change = Recalibration(tuple(times), ((np.log(2),) * 3, (0.0,) * 3), (1.0, 1.0))
    np.testing.assert_allclose(change.apply(base, times), incidence(0.2, 0.3), atol=1e-5)
