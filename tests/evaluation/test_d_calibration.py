import numpy as np
from pytest import approx
from scipy.stats import chisquare, entropy

from consurv.curves import Curves
from consurv.evaluation.d_calibration import d_calibration
from consurv.outcome import Outcome
from tests.evaluation.simulations import exponential_curves, outcomes


def test_by_hand():
    # Survival at the patients' own times: events at 1, 0.55 and 0.55; censored at 1, 0.25 and 0.
    curves = Curves.of_survival(np.array([0.0, 1]), np.tile([1.0, 0], (6, 1)))
    found = d_calibration(Outcome.of([0, 0.45, 0.45, 0, 0.75, 1], [1, 1, 1, 0, 0, 0]), curves)
    counts = np.array([0.4 + 1, 0.4, 0.2, 0, 0, 2, 0, 0, 0, 1]) + 0.1
    assert found.histogram == approx(counts / 6)
    assert found.p_value == approx(chisquare(counts).pvalue)
    assert found.ddc == approx(entropy(counts, np.ones(10), base=10))
    assert found.ddc_events_only == approx(1 - entropy([1, 2], base=10))
    assert found.ddc_censored_only == approx(1 - entropy([1, 1, 1], base=10))


def test_true_curves_pass_under_heavy_censoring_and_wrong_ones_fail():
    rng = np.random.default_rng(0)
    x = rng.normal(size=5000)
    outcome = outcomes(rng, x, follow_up=1)
    right = d_calibration(outcome, exponential_curves(x))
    assert right.p_value > 0.05
    assert right.ddc < 0.001 < 0.05 < right.ddc_events_only
    assert d_calibration(outcome, exponential_curves(x + 0.5)).p_value < 0.001
