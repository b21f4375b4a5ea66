"""The reference values come from tests/reference/measures.R."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import logit

from consurv.estimate import Z_95
from consurv.evaluation.concordance import harrell_c
from consurv.evaluation.net_benefit import decision_curve
from consurv.evaluation.scores import score_at
from consurv.observed import median_follow_up, observed_risk
from consurv.outcome import Outcome


@pytest.fixture(scope="module")
def scores(cohort):
    return score_at(cohort.time, cohort.event, cohort.risk, cohort.horizon)


def error_of(found):
    """The standard error behind an interval that was made on the logit scale."""
    return (logit(found.high) - logit(found.value)) / Z_95 * found.value * (1 - found.value)


def test_kaplan_meier(cohort):
    curve, r = observed_risk(cohort.outcome), cohort.r["kaplan_meier"]
    assert curve.event_free_at(r["times"]) == approx(r["survival"])
    assert curve.at_risk_at(r["times"]).tolist() == r["at_risk"]
    for ours, theirs in zip(curve.band_at(r["times"]), (r["high"], r["low"]), strict=True):
        theirs = 1 - np.array(theirs, float)
        assert ours[~np.isnan(theirs)] == approx(theirs[~np.isnan(theirs)])
    assert curve.median == approx(r["median"])
    assert median_follow_up(cohort.outcome) == approx(r["median_follow_up"])


def test_aalen_johansen(cohort):
    curve, r = (
        observed_risk(Outcome.of(cohort.time, cohort.event + 2 * cohort.other)),
        cohort.r["aalen_johansen"],
    )
    assert curve.at(r["times"]) == approx(r["risk"])
    rows = np.searchsorted(curve.times, r["times"], side="right") - 1
    assert curve.error[rows] == approx(r["error"])


def test_harrell_c_over_the_whole_follow_up(cohort):
    outcome = cohort.outcome, cohort.risk
    assert harrell_c(*outcome) == approx(cohort.r["c_index"]["value"])
    assert harrell_c(*outcome, cohort.fold) == approx(cohort.r["c_index_in_folds"]["value"])


@pytest.mark.parametrize("key", ["harrell_c", "uno_c", "auc", "brier"])
def test_value_and_standard_error(cohort, scores, key):
    found = scores.measures[key]
    assert found.value == approx(cohort.r[key]["value"])
    assert error_of(found) == approx(cohort.r[key]["error"], rel=0.02)


@pytest.mark.parametrize("key", ["observed_expected", "ipa", "ici", "e50", "e90"])
def test_value(cohort, scores, key):
    assert scores.measures[key].value == approx(cohort.r[key], abs=1e-6)


def test_slope(cohort, scores):
    assert [scores.slope.value, scores.slope.low, scores.slope.high] == approx(cohort.r["slope"])
    in_folds = score_at(cohort.time, cohort.event, cohort.risk, cohort.horizon, cohort.fold)
    assert in_folds.slope.value == approx(cohort.r["slope_in_folds"])


@pytest.mark.parametrize("line", ["observed", "low", "high"])
def test_smooth_calibration_curve(cohort, scores, line):
    curve, r = scores.calibration, cohort.r["smooth"]
    found = np.interp(r["predicted"], curve.predicted, getattr(curve, line))
    assert found == approx(r[line], abs=3e-4)


def test_net_benefit(cohort):
    r = cohort.r["net_benefit"]
    curve = decision_curve(cohort.outcome, cohort.risk, cohort.horizon, r["thresholds"])
    assert curve.model == approx(r["model"])
