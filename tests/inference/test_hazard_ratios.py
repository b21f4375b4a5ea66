import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import consurv
from consurv.inference import regression
from consurv.inference.hazard_ratios import hazard_ratios
from consurv.inference.sample_size import riley
from consurv.inference.terms import Adjustment
from consurv.outcome import Outcome
from consurv.present.hazard_ratios import method_notes, proportional_text, ratio_table
from consurv.present.sample_size import size_notices
from tests.simulate import as_cohort, clinical_cohort

ROOT = Path(__file__).parents[2]
R = json.loads((ROOT / "tests/reference/hazard_ratios.json").read_text())
MODEL = Adjustment(
    ("age", "tumour_size", "positive_nodes", "progesterone_receptor"),
    {"tumour_size": "20 mm or less"},
    {"age": 10, "positive_nodes": 1, "progesterone_receptor": 1},
)


@pytest.fixture(scope="module")
def gbsg():
    frame = pd.read_csv(ROOT / "assets/gbsg.csv")
    frame["months"] = np.ceil(frame.pop("follow_up_days") / 30)
    frame.loc[::9, "positive_nodes"] = np.nan
    return as_cohort(frame, event="recurrence_or_death")


def assert_as_in_r(ratios, expected):
    for key in ("ratio", "low", "high"):
        assert_allclose([getattr(one, key) for one in ratios], expected[key], rtol=1e-5)
    assert_allclose([one.p for one in ratios], expected["p"], rtol=1e-3)
    assert {one.patients for one in ratios} == set(expected["n"])


@pytest.mark.parametrize("most_walked", [10_000, 0])
def test_ratios_and_their_check_are_rs_with_ties_and_blanks(gbsg, most_walked, monkeypatch):
    monkeypatch.setattr("consurv.inference.hazard_ratios.MOST_WALKED", most_walked)
    found = hazard_ratios(gbsg, MODEL)
    assert_as_in_r(found.adjusted, R["adjusted"])
    assert_as_in_r(found.unadjusted[1:3], R["size_alone"])
    assert_allclose([one.chi_squared for one in found.drifts], R["drift"]["chi_squared"], rtol=1e-4)
    assert_allclose([one.p for one in found.drifts], R["drift"]["p"], rtol=1e-3)
    assert "having lost 77 to blanks" in method_notes(gbsg, found)[0]


def test_a_ratio_per_doubling_is_that_of_the_logarithm(gbsg):
    logged = replace(gbsg, predictors=np.log2(gbsg.predictors[["positive_nodes"]]))
    (expected,) = hazard_ratios(logged, Adjustment(per={"positive_nodes": 1})).adjusted
    table = consurv.hazard_ratios(gbsg, "positive_nodes", per={"positive_nodes": "doubling"})
    assert list(table["ratio"]) == pytest.approx([expected.ratio] * 2)


def test_groups_get_rs_robust_errors(gbsg):
    grouped = replace(gbsg, group=np.arange(len(gbsg)) // 3)
    assert_as_in_r(hazard_ratios(grouped, MODEL).adjusted, R["robust"])


def test_with_competing_events_ratios_are_cause_specific_and_say_so(gbsg):
    cause = gbsg.outcome.cause * np.where(np.arange(1, len(gbsg) + 1) % 4, 1, 2)
    cohort = replace(gbsg, outcome=Outcome.of(gbsg.outcome.time, cause))
    found = hazard_ratios(cohort, MODEL)
    assert_as_in_r(found.adjusted, R["cause_specific"])
    assert "concern the rate" in " ".join(method_notes(cohort, found))


def test_a_ratio_that_cannot_be_estimated_says_why_and_spoils_no_other():
    frame = clinical_cohort(300)
    spared = frame.index[frame["death"] == 0][:6]
    frame.loc[spared, "stage"] = "IV"
    cohort = as_cohort(frame)
    extra = {"twice": 2 * frame["age"], "same": 1.0, "order": -frame["months"].rank()}
    cohort = replace(cohort, predictors=cohort.predictors.assign(**extra))
    found = hazard_ratios(cohort, Adjustment(("age", "stage", "twice", "same")))
    reasons = {one.level or one.predictor: one.reason for one in found.adjusted if one.reason}
    assert reasons == {
        "IV": regression.NO_EVENTS,
        "twice": regression.DETERMINED,
        "same": regression.CONSTANT,
    }
    without = hazard_ratios(as_cohort(frame.drop(spared)), Adjustment(("age", "stage")))
    assert_allclose([r.ratio for r in found.adjusted[:3]], [r.ratio for r in without.adjusted])
    assert ratio_table(found).iloc[3, -2] == "Not estimable"

    against = hazard_ratios(cohort, Adjustment(("age", "stage"), {"stage": "IV"})).adjusted
    assert [one.reason for one in against] == [None, *[regression.NO_REFERENCE_EVENTS] * 3]
    assert against[0].ratio == pytest.approx(found.adjusted[0].ratio)
    tieless = replace(cohort.outcome, time=-extra["order"].rank(method="first").to_numpy() + 400)
    order = cohort.predictors.assign(order=-tieless.time)
    ordered = replace(cohort, outcome=tieless, predictors=order)
    age, perfect = hazard_ratios(ordered, Adjustment(("age", "order"))).adjusted
    assert (age.reason, perfect.reason) == (None, regression.SEPARATES)


def test_defaults_do_not_depend_on_who_had_the_event():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(100, 8))).add_prefix("x")
    cohort = as_cohort(clinical_cohort(100).drop(columns="marker").join(noise))
    shuffled = replace(cohort, outcome=cohort.outcome.take(np.arange(100)[::-1]))
    first, second = hazard_ratios(cohort), hazard_ratios(shuffled)
    terms = [
        [(r.predictor, r.level, r.reference, r.per) for r in one.adjusted]
        for one in (first, second)
    ]
    assert terms[0] == terms[1]
    assert terms[0][:2] == [("age", None, None, 10), ("stage", "II", "I", None)]
    assert len(terms[0]) == cohort.outcome.events // 10
    assert first.notices[0].topic == "default predictors"


def test_the_default_model_passes_over_a_predictor_that_repeats_the_others():
    frame = clinical_cohort(400)
    jitter = np.random.default_rng(0).normal(size=400)
    copies = {
        "band": frame["stage"].eq("I").map({True: "a", False: "b"}),
        "near": frame["age"] + jitter,
    }
    found = hazard_ratios(as_cohort(frame.assign(**copies)))
    assert {one.predictor for one in found.adjusted} == {"age", "stage", "treated", "marker"}
    assert '"band" and "near"' in found.notices[0].text


def test_an_effect_that_fades_is_named():
    random = np.random.default_rng(2)
    early = random.random(600) < 0.5
    soon, later = random.exponential(np.where(early, 2, 12)), 3 + random.exponential(12, 600)
    frame = pd.DataFrame({"months": np.where(soon < 3, soon, later), "death": 1, "early": early})
    frame.loc[::5, "death"] = 0
    assert 'that of "early" fades' in proportional_text(hazard_ratios(as_cohort(frame)))


def test_an_effect_that_reverses_is_given_its_direction():
    random = np.random.default_rng(2)
    crossing = random.random(600) < 0.5
    months = np.where(crossing, 11 * random.weibull(3, 600), 10 * random.weibull(1, 600))
    frame = pd.DataFrame({"months": months, "death": np.arange(600) % 5 > 0, "arm": crossing})
    assert "moves to a higher ratio" in proportional_text(hazard_ratios(as_cohort(frame)))


def test_the_frame_names_what_is_wrong_with_a_choice(gbsg):
    table = consurv.hazard_ratios(gbsg, "age", per={"age": 5})
    assert table[["model", "per"]].to_numpy().tolist() == [["unadjusted", 5], ["adjusted", 5]]
    for options, message in [
        ({"predictors": "agee"}, "Did you mean"),
        ({"reference": {"grade": "grade 9"}}, "no level"),
        ({"per": {"grade": 2}}, "no step"),
        ({"per": {"age": 0}}, "above 0"),
        ({"per": {"age": "ten"}}, "above 0"),
        ({"per": {"oestrogen_receptor": "doubling"}}, "no doubling"),
    ]:
        with pytest.raises(consurv.InputError, match=message):
            consurv.hazard_ratios(gbsg, **options)


def test_rileys_worked_example():
    size = riley(1000, 30, rate=0.065, mean_follow_up=2.07, horizon=2, r_squared=0.051)
    assert (size.needed, size.enough) == (5143, False)
    # At that size the interval of the overall risk just reaches 0.05 below it.
    slack = 1.96 * np.sqrt(0.065 / (size.for_overall_risk * 2.07))
    assert np.exp(-2 * (0.065 - slack)) - np.exp(-2 * 0.065) == pytest.approx(0.05, abs=0.001)


def test_too_few_patients_is_a_warning_that_states_its_assumption():
    (few,), (enough,) = (size_notices(as_cohort(clinical_cohort(n))) for n in (60, 1000))
    assert (few.serious, enough.serious) == (True, False)
    assert "(5 parameters)" in few.text
    assert "15% of the most" in few.text
