import numpy as np
from pytest import approx
from sksurv.metrics import brier_score, integrated_brier_score
from sksurv.util import Surv

from consurv.curves import BLOCK_ROWS, Curves
from consurv.evaluation.brier import brier_over_time, brier_times, integrated_brier
from tests.evaluation.simulations import exponential_curves, outcomes


def test_against_scikit_survival_with_weights_from_other_patients():
    rng = np.random.default_rng(0)
    x = rng.normal(size=BLOCK_ROWS + 50)
    (time, event), curves = outcomes(rng, x, 2.5), exponential_curves(x)
    training = outcomes(rng, x[:500], 4)
    time[0], event[0] = 0, False  # scikit-survival starts no earlier than the first patient
    theirs = Surv.from_arrays(*training[::-1]), Surv.from_arrays(event, time)
    times = brier_times(2)
    expected = brier_score(*theirs, curves.at(times), times)[1]
    assert brier_over_time(time, event, curves, times, training) == approx(expected)
    expected = integrated_brier_score(*theirs, curves.at(times), times)
    assert integrated_brier(time, event, curves, 2, training) == approx(expected)


def test_against_r(cohort):
    survival = np.column_stack([np.ones(len(cohort.risk)), 1 - cohort.risk])
    curves = Curves(np.array([0, cohort.horizon]), survival)
    found = brier_over_time(cohort.time, cohort.event, curves, cohort.horizon)
    assert found == approx([cohort.r["brier"]["value"]])


def test_ties_by_hand():
    # At time 1 the event precedes the censoring, which leaves 2 of 3 under follow-up. The
    # patient censored at the horizon is event-free.
    time, event = [0, 1, 1, 2, 3], [1, 1, 0, 0, 1]
    curves = Curves(np.array([0.0, 2]), np.tile([1, 0.6], (5, 1)))
    expected = (2 * 0.6**2 + 2 * 1.5 * 0.4**2) / 5
    assert brier_over_time(time, event, curves, 2) == approx([expected])
