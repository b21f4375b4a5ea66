import numpy as np
import pytest

from consurv.curves import Curves
from consurv.evaluation.comparison import compare
from consurv.evaluation.d_calibration import d_calibration
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.ties import coarse_times
from consurv.outcome import Outcome


def rounded_cohort(patients, rounding):
    """Times in whole units, and the true curves of those times for rates scaled by a factor."""
    rng = np.random.default_rng(0)
    rate = np.exp(rng.normal(-1.2, 0.8, patients))
    onset, lost = rounding(rng.exponential(1 / rate)), rng.integers(1, 12, patients)
    grid = np.arange(13.0)

    def curves(factor=1.0):
        ends = grid + (rounding is np.floor)
        return Curves.of_survival(grid, np.exp(-np.outer(rate * factor, ends)))

    return Outcome.of(np.minimum(onset, lost), onset <= lost), curves


@pytest.mark.parametrize("rounding", [np.ceil, np.floor])
@pytest.mark.parametrize("patients", [100, 3000])
def test_d_calibration_passes_true_curves_on_rounded_times(rounding, patients):
    outcome, curves = rounded_cohort(patients, rounding)
    assert d_calibration(outcome, curves()).p_value > 0.05
    assert d_calibration(outcome, curves(3)).p_value < 0.001


def test_curves_that_start_from_no_risk_are_not_blamed_for_events_at_time_zero():
    outcome, curves = rounded_cohort(3000, np.floor)
    learnt = curves()
    learnt.incidence[:, :, 0] = 0
    comparison = compare({"ConSurv": Predictions(outcome, learnt)}, 5)
    assert comparison.methods[0].d_calibration_p.value > 0.05
    assert comparison.brier_times == (1, 2, 3, 4, 5)


def test_curves_are_judged_only_where_an_event_can_be_recorded():
    outcome, curves = rounded_cohort(3000, np.ceil)
    # Steps that are too low would win between the years, where nobody is recorded to have died.
    fine = np.linspace(0, 12, 1201)
    steps = Curves(fine, curves(0.7).risk(np.floor(fine + 1e-9))[:, None])
    both = {"ConSurv": Predictions(outcome, curves()), "CoxPH": Predictions(outcome, steps)}
    comparison = compare(both, 5)
    assert comparison.brier_times == (0, 1, 2, 3, 4, 5)
    assert comparison.prediction_error.finding == "better"


def test_fine_times_are_not_coarse():
    days = np.random.default_rng(0).integers(1, 2000, 300)
    assert len(coarse_times(Outcome.of(days, days > 0), 1826)) == 0
