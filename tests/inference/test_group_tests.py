"""Tests between groups, against R (tests/reference/group_tests.R) and in simulation."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from lifelines.statistics import multivariate_logrank_test
from pytest import approx

import consurv
from consurv.estimate import Z_95, standard_error
from consurv.evaluation.influence import risk_influence, time_lost
from consurv.evaluation.splits import split_column
from consurv.inference.group_tests import compare_groups, group_test
from consurv.observed import observed_risk
from consurv.outcome import Outcome
from consurv_dashboard.cli import main

R = json.loads((Path(__file__).parents[1] / "reference/group_tests.json").read_text())
ARM, FAMILY = np.array(R["data"]["arm"]), np.array(R["data"]["family"])
COMPETING = Outcome.of(R["data"]["time"], R["data"]["status"])
SINGLE, SPLIT = COMPETING.cause_specific(), split_column(ARM)


def error(estimate):
    return (estimate.high - estimate.value) / Z_95


def test_the_tests_agree_with_survival_and_cmprsk():
    assert group_test(SINGLE, ARM).chi_squared == approx(R["log_rank"])
    assert group_test(SINGLE, ARM, FAMILY).chi_squared == approx(R["robust_log_rank"])
    gray = group_test(COMPETING, ARM)
    assert (gray.name, gray.degrees) == ("Gray's test", 2)
    assert [gray.chi_squared, gray.p] == approx(R["gray"])


@pytest.mark.parametrize(
    ("outcome", "key"), [(SINGLE, "restricted_mean"), (COMPETING, "time_lost")]
)
def test_restricted_means_and_their_difference_agree_with_r(outcome, key):
    groups = compare_groups(outcome, SPLIT, R["horizon"], reference="1").groups
    value, errors = R[key]["value"], R[key]["error"]
    assert [one.restricted_mean.value for one in groups] == approx(value)
    assert [error(one.restricted_mean) for one in groups] == approx(errors)
    assert groups[1].difference is None
    assert groups[2].difference.value == approx(value[2] - value[1])
    assert error(groups[2].difference) == approx(np.hypot(*errors[1:]))


def test_a_difference_between_related_patients_has_r_s_error_widened_for_few_families():
    last = compare_groups(COMPETING, SPLIT, R["horizon"], FAMILY).groups[2]
    assert 1 < error(last.difference) / R["time_lost"]["robust_error"] < 1.03


def test_medians_agree_with_r():
    medians = [one.median for one in compare_groups(SINGLE, SPLIT, R["horizon"]).groups]
    assert [[one.value, one.low, one.high] for one in medians] == R["medians"]


def test_influences_add_up_to_the_observed_curve_s_error():
    times, curve = np.arange(0, 6, 0.5), observed_risk(COMPETING)
    influence = risk_influence(COMPETING, times, np.arange(len(ARM)))
    assert [standard_error(one) for one in influence.T] == approx(curve.error[curve.row_at(times)])
    assert influence.sum(axis=1) / 2 == approx(time_lost(COMPETING, 6)[1])
    by_family = [np.bincount(FAMILY, one) for one in influence.T]
    assert approx(np.array(by_family)) == risk_influence(COMPETING, times, FAMILY).T


@pytest.mark.slow
def test_gray_s_test_keeps_its_level_when_every_patient_is_entered_twice():
    random, rows, found = np.random.default_rng(0), np.arange(300) % 150, []
    for _ in range(400):
        arm = random.integers(2, size=150)
        onsets = random.exponential(np.column_stack([1 + 3 * arm, 1 + 0 * arm, 1 + 0 * arm]))
        outcome = Outcome.of(onsets.min(axis=1), onsets.argmin(axis=1)).take(rows)
        found.append([group_test(outcome, arm[rows], group).p < 0.05 for group in (None, rows)])
    plain, robust = np.mean(found, axis=0)
    assert plain > 0.12
    assert 0.02 < robust < 0.075


def test_blanks_and_a_group_without_follow_up_are_described_but_not_compared():
    arm = np.where(np.arange(len(ARM)) % 9 == 0, np.nan, ARM)
    arm[(SINGLE.time == 0) & SINGLE.censored] = -1
    found = compare_groups(SINGLE, split_column(arm), R["horizon"])
    known = ~np.isnan(arm)
    assert found.test == group_test(SINGLE.take(known), arm[known])
    assert found.reference == "0"
    assert [one.p is None for one in found.groups] == [True, True, False, False, True]
    assert found.groups[0].restricted_mean.value is None
    with pytest.raises(consurv.InputError, match='Use "0", "1" or "2"'):
        compare_groups(SINGLE, split_column(arm), R["horizon"], reference="(blank)")


def test_nothing_is_tested_in_one_group_without_events_or_in_an_exploratory_split():
    assert compare_groups(SINGLE, split_column(0 * ARM), 6).test is None
    assert compare_groups(Outcome(SINGLE.time, 0 * SINGLE.cause), SPLIT, 6).test is None
    found = compare_groups(SINGLE, replace(SPLIT, exploratory=True), 6)
    assert found.test is None
    assert [(one.difference, one.p) for one in found.groups] == [(None, None)] * 3


def test_python_and_the_command_agree(trained_study, trained_study_folder):
    def run(*options):
        return CliRunner().invoke(main, ["subgroups", str(trained_study_folder), *options])

    cohort, found = trained_study.cohort, consurv.compare_groups(trained_study, "age", cuts=[60])
    old = cohort.predictors["age"] >= 60
    expected = multivariate_logrank_test(cohort.outcome.time, old, cohort.outcome.event)
    printed = json.loads(run("--by", "age", "--cut", "60", "--json").stdout)
    assert printed["test"]["chi_squared"] == approx(expected.test_statistic)
    assert printed["groups"][1]["difference"]["value"] == found.table()["difference"][1] < 0
    assert " ".join(found.finding()) in run("--by", "age", "--cut", "60").stdout
    assert "≥ 60" in repr(found)
    assert "no p-value" in run().stdout
    refused = run("--by", "months")
    assert (refused.exit_code, "Use age, stage" in refused.stderr) == (2, True)
