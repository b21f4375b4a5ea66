import numpy as np
from pytest import approx
from sksurv.metrics import brier_score, integrated_brier_score
from sksurv.util import Surv

from consurv.curves import BLOCK_ROWS, Curves
from consurv.evaluation.brier import brier_over_time, brier_times, integrated_brier
from consurv.outcome import Outcome
from tests.evaluation.simulations import exponential_curves, outcomes


def test_against_scikit_survival_with_weights_from_other_patients():
    rng = np.random.default_rng(0)
    x = rng.normal(size=BLOCK_ROWS + 50)
    outcome, curves = outcomes(rng, x, 2.5), exponential_curves(x)
    training = outcomes(rng, x[:500], 4)
    outcome.time[0] = outcome.cause[0] = (
        0  # scikit-survival starts no earlier than the first patient
    )
    theirs = [Surv.from_arrays(one.event, one.time) for one in (training, outcome)]
    times = brier_times(outcome, 2)
    expected = brier_score(*theirs, curves.event_free(times), times)[1]
    assert brier_over_time(outcome, curves, times, training) == approx(expected)
    expected = integrated_brier_score(*theirs, curves.event_free(times), times)
    assert integrated_brier(outcome, curves, 2, training) == approx(expected)


def test_against_r(cohort):
    curves = Curves.of_risk(cohort.risk, cohort.horizon)
    found = brier_over_time(cohort.outcome, curves, cohort.horizon)
    assert found == approx([cohort.r["brier"]["value"]])


def test_ties_by_hand():
    # At time 1 the event precedes the censoring, which leaves 2 of 3 under follow-up. The
    # patient censored at the horizon is event-free.
    outcome = Outcome.of([0, 1, 1, 2, 3], [1, 1, 0, 0, 1])
    curves = Curves.of_risk(np.full(5, 0.4), 2)
    expected = (2 * 0.6**2 + 2 * 1.5 * 0.4**2) / 5
    assert brier_over_time(outcome, curves, 2) == approx([expected])
