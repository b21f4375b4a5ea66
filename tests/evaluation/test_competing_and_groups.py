"""The reference values come from tests/reference/measures.R."""

import numpy as np
import pytest
from pytest import approx

from consurv.estimate import Z_95
from consurv.evaluation.censoring import fit_censoring
from consurv.evaluation.comparison import compare
from consurv.evaluation.net_benefit import decision_curve
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import score, score_at
from consurv.observed import observed_risk
from tests.evaluation.simulations import competing_cohort, exponential_curves, outcomes
from tests.evaluation.test_against_r import error_of


def scored(c, **options):
    return score_at(c.time, c.event, c.risk, c.horizon, **options)


def test_the_reference_cohort_is_a_hard_one(competing):
    lost = competing.outcome.censored & (competing.time < competing.horizon)
    assert lost.mean() > 0.3 and len(np.unique(competing.time)) <= 30


@pytest.mark.parametrize("key", ["observed", "harrell_c", "auc", "brier"])
def test_value_and_standard_error(competing, key):
    found = getattr(scored(competing), key)
    assert found.value == approx(competing.r[key]["value"])
    assert error_of(found) == approx(competing.r[key]["error"], rel=0.02)


def test_calibration_and_net_benefit(competing):
    found, r = scored(competing), competing.r
    for key in ("observed_expected", "ipa", "ici", "e50", "e90"):
        assert found.measures[key].value == approx(r[key], abs=1e-6), key
    assert [found.slope.value, found.slope.low, found.slope.high] == approx(r["slope"])
    thresholds = r["net_benefit"]["thresholds"]
    curve = decision_curve(competing.outcome, competing.risk, competing.horizon, thresholds)
    assert curve.model == approx(r["net_benefit"]["model"])


def uno_by_pairs(outcome, risk, horizon):
    time, weight = outcome.time, fit_censoring(outcome).weight(outcome.time)
    case = outcome.event & (time <= horizon)
    later = (time > time[:, None]) | ((time == time[:, None]) & ~outcome.event)
    other = np.where(later, weight[:, None], weight * outcome.competing)
    pairs = (case * weight)[:, None] * other
    return np.average((1 + np.sign(risk[:, None] - risk)) / 2, weights=pairs)


def test_weighted_c_against_a_direct_count_and_the_jackknife(competing):
    rows = np.arange(240)
    outcome, risk, horizon = competing.outcome.take(rows), competing.risk[rows], competing.horizon
    found = score_at(outcome.time, outcome.cause, risk, horizon).uno_c
    assert found.value == approx(uno_by_pairs(outcome, risk, horizon))
    left_out = [uno_by_pairs(outcome.take(rows != i), risk[rows != i], horizon) for i in rows]
    assert error_of(found) == approx(np.std(left_out) * np.sqrt(len(rows) - 1), rel=0.05)


def test_true_incidences_pass_and_the_rate_alone_does_not():
    outcome, curves = competing_cohort(np.random.default_rng(0), 8000, 3.0)
    true = Predictions(outcome, curves)
    found = score(true, 1)
    assert found.observed_expected.value == approx(1, abs=0.04)
    assert found.ici.value < 0.015 and found.competing_events > 1000
    comparison = compare({"true": true}, 1)
    assert comparison.methods[0].d_calibration_p.value > 0.05
    assert comparison.methods[0].ibs.value < comparison.kaplan_meier_ibs
    assert score(Predictions(outcome.cause_specific(), curves), 1).observed_expected.low > 1.1


def test_errors_by_group_are_rs_robust_ones(competing):
    found, r = scored(competing, group=competing.group), competing.r["errors_by_group"]
    curve = observed_risk(competing.outcome, group=competing.group)
    ours = {
        "observed": curve.error[curve.row_at(competing.horizon)],
        "harrell_c": error_of(found.harrell_c),
        "slope": (found.slope.high - found.slope.value) / Z_95,
    }
    # R makes no allowance for the number of groups, which adds 0.9% here.
    assert ours == approx({key: 1.009 * error for key, error in r.items()}, rel=0.005)
    assert found.observed == curve.estimate_at(competing.horizon)  # one interval on every page


def test_a_patient_entered_twice_counts_once():
    rng = np.random.default_rng(0)
    x, twice = rng.normal(size=600), np.repeat(np.arange(600), 2)
    outcome, results = outcomes(rng, x), []
    curves = {"ConSurv": exponential_curves(x), "CoxPH": exponential_curves(x + rng.random(600))}
    for rows, group in ((np.arange(600), None), (twice, twice)):
        own = {
            n: Predictions(outcome.take(rows), c.take(rows), None, group) for n, c in curves.items()
        }
        comparison, scores = compare(own, 1), score(own["CoxPH"], 1)
        estimates = [*scores.measures.values(), *(v.difference for v in comparison.verdicts)]
        estimates += [comparison.methods[1].c_index, comparison.methods[1].ibs]
        widths = [one.high - one.low for one in estimates]
        results.append([*widths, comparison.methods[0].d_calibration_p.value])
    assert results[1] == approx(results[0], rel=0.12)
