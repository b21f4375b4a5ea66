import numpy as np
import pytest
from pytest import approx

from consurv.observed import observed_risk
from consurv.outcome import Outcome


@pytest.mark.parametrize(
    ("event", "median"),
    [([1, 1, 1, 1], 2.5), ([1, 1, 0, 1], 3), ([1, 1, 0, 0], 2), ([1, 0, 0, 0], None)],
)
def test_median_where_the_curve_rests_on_one_half(event, median):
    assert observed_risk(Outcome.of([1, 2, 3, 4], event)).median == median


def test_events_at_time_zero_and_ties():
    curve = observed_risk(Outcome.of([0, 1, 1, 2], [1, 1, 0, 1]))
    assert curve.risk[0] == 0
    assert curve.event_free_at([0, 1, 1.5, 9]) == approx([0.75, 0.5, 0.5, 0])
    assert curve.at_risk_at([0, 1, 1.5, 9]).tolist() == [4, 3, 1, 0]
    assert (curve.low <= curve.risk).all() and (curve.risk <= curve.high).all()


def test_a_competing_event_removes_the_patient_for_good():
    incidence = observed_risk(Outcome.of([1, 2, 3, 4], [2, 1, 0, 0]))
    found = incidence.estimate_at(3)
    assert found.low < found.value == approx(0.25)  # Kaplan-Meier says a third
    assert incidence.estimate_at(5).value is None


def test_late_entry_leaves_a_patient_out_of_the_earlier_risk_sets():
    outcome = Outcome.of([2, 3, 4, 5], [1, 1, 0, 1])
    curve = observed_risk(outcome, entry=np.array([0, 0, 2, 3.5]))
    assert curve.at_risk_at([2, 3, 4, 5]).tolist() == [2, 2, 2, 1]
    assert curve.event_free_at([2, 3]) == approx([1 / 2, 1 / 4])


@pytest.mark.parametrize("seed", range(5))
def test_the_causes_and_event_free_add_up_to_one(seed):
    rng = np.random.default_rng(seed)
    outcome = Outcome.of(rng.integers(0, 12, 80), rng.integers(0, 4, 80), causes=3)
    curves = [observed_risk(outcome, cause) for cause in (1, 2, 3)]
    assert sum(curve.risk for curve in curves) + curves[0].event_free == approx(1)
