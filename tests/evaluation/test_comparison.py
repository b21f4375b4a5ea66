import numpy as np
import pytest
from pydantic import TypeAdapter
from pytest import approx

from consurv.curves import Curves
from consurv.estimate import Z_95
from consurv.evaluation.brier import integrated_brier
from consurv.evaluation.comparison import Comparison, compare, extended, repeat_count, verdict_text
from consurv.evaluation.concordance import harrell_c
from consurv.evaluation.d_calibration import d_calibration
from consurv.evaluation.verdict import WIDENING, Runs, Verdict, judge
from consurv.observed import observed_risk
from tests.evaluation.simulations import (
    GRID,
    exponential_curves,
    outcomes,
    predicted,
    refitted_rates,
)


def study(patients, noise=(0, 0.6, 1.2)):
    rng = np.random.default_rng(0)
    x = rng.normal(size=patients)
    curves = {
        name: exponential_curves(x + size * rng.normal(size=patients))
        for name, size in zip(("ConSurv", "Spline Cox", "CoxPH"), noise, strict=True)
    }
    return outcomes(rng, x), curves, np.arange(patients) % 5


def survives_json(comparison):
    adapter = TypeAdapter(Comparison)
    return adapter.validate_json(adapter.dump_json(comparison)) == comparison


def test_values_are_those_of_the_single_measures():
    outcome, curves, fold = study(300)
    comparison = compare(predicted(outcome, curves, fold), 2)
    found, cox = comparison.method("CoxPH"), curves["CoxPH"]
    assert found.c_index.value == approx(harrell_c(outcome, cox.time_lost(2), fold))
    assert found.ibs.value == approx(integrated_brier(outcome, cox, 2))
    assert found.ddc.value == approx(d_calibration(outcome, cox).ddc)
    assert found.d_calibration_p.value == approx(d_calibration(outcome, cox).p_value)
    assert survives_json(comparison)
    assert compare(predicted(outcome, {"CoxPH": cox}, fold), 2).methods == (found,)

    times = np.array(comparison.brier_times)
    same = Curves(times, np.tile(observed_risk(outcome).at(times), (300, 1, 1)))
    assert comparison.kaplan_meier_ibs == approx(integrated_brier(outcome, same, 2))


@pytest.mark.slow
def test_intervals_match_a_full_bootstrap():
    outcome, curves, fold = study(600)
    main, rival = curves["ConSurv"], curves["Spline Cox"]
    full = [
        [
            (
                harrell_c(outcome.take(rows), c.time_lost(2), fold[rows]),
                integrated_brier(outcome.take(rows), c, 2),
            )
            for c in (main.take(rows), rival.take(rows))
        ]
        for rows in np.random.default_rng(1).integers(600, size=(300, 600))
    ]
    own, other = np.swapaxes(full, 0, 1)
    found = compare(predicted(outcome, curves, fold), 2)
    errors = [(e.high - e.low) / 2 / Z_95 for e in (found.methods[0].c_index, found.methods[0].ibs)]
    assert errors == approx(own.std(axis=0), rel=0.15)
    paired = found.discrimination.difference, found.prediction_error.difference
    errors = [(e.high - e.low) / 2 / Z_95 / WIDENING for e in paired]
    assert errors == approx((own - other).std(axis=0), rel=0.15)


@pytest.mark.parametrize(
    ("noise", "finding", "words"),
    [
        ((0, 0.6, 1.2), "better", "ConSurv ranks patients better than Spline Cox"),
        ((0.6, 0, 1.2), "worse", "ConSurv predicts worse than Spline Cox"),
        ((0, 0, 1.2), "no clear difference", "ConSurv and Spline Cox show no clear difference"),
    ],
)
def test_the_verdict_is_against_the_better_cox(noise, finding, words):
    comparison = compare(predicted(*study(2000, noise)), 2)
    for verdict in (comparison.discrimination, comparison.prediction_error):
        assert (verdict.reference, verdict.finding) == ("Spline Cox", finding)
    assert words in verdict_text(comparison)
    assert comparison.better_cox == ("Spline Cox" if finding == "worse" else None)


def test_a_significant_but_negligible_gap_is_no_difference():
    difference, finding = judge("c_index", Runs(np.array([5e-4]), np.array([1e-4])), 0.7)
    verdict = Verdict("c_index", "A", "B", finding, difference)
    assert verdict.finding == "no clear difference"
    assert "+0.0005" in verdict.sentence and "too small to matter" in verdict.sentence


@pytest.mark.parametrize(
    ("differences", "finding"),
    [
        ([0.002, 0.006, 0.010], "no clear difference"),
        ([0.020, 0.021, 0.025], "borderline"),
        ([0.026, 0.027, 0.028], "borderline"),
        ([0.038, 0.040, 0.042], "better"),
        ([0.000, 0.040, 0.080], "borderline"),  # the same mean, from repeats that disagree
        ([-0.038, -0.040, -0.042], "worse"),
    ],
)
def test_a_verdict_that_the_seed_could_turn_is_borderline(differences, finding):
    runs = Runs(np.array(differences), np.full(3, 0.01))
    difference, found = judge("c_index", runs, 0.7, seeded=True)
    assert found == finding
    sentence = Verdict("c_index", "A", "B", found, difference).sentence
    assert ("borderline" in sentence) == (finding == "borderline")
    assert judge("c_index", runs, 0.7)[1] != "borderline"  # an external cohort has no seed


def repeated(count):
    """The same patients in other folds, with other noise in the predictions."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    outcome = outcomes(rng, x)
    for _ in range(count):
        noisy = {n: exponential_curves(x + rng.normal(0, 0.4, 400)) for n in ("ConSurv", "CoxPH")}
        yield predicted(outcome, noisy, rng.permutation(400) % 5)


def test_repeats_are_averaged_and_do_not_narrow_the_interval():
    first, *later = repeated(5)
    alone = [compare(one, 2) for one in (first, *later)]
    found = compare(first, 2, repeats=iter([*later, {"ConSurv": first["ConSurv"]}]))
    main, cox = found.methods
    assert (main.repeats, main.ddc, main.brier) == (
        5,
        alone[0].methods[0].ddc,
        alone[0].methods[0].brier,
    )
    for index, verdict in enumerate(found.verdicts):
        own, other = (one.measures[verdict.measure].value for one in (main, cox))
        assert own == approx(np.mean([c.methods[0].measures[verdict.measure].value for c in alone]))
        assert verdict.scores == (own, other) and verdict.difference.value == approx(own - other)
        assert f"{own:.{verdict.digits}f} against {other:.{verdict.digits}f}" in verdict.sentence
        widths = [
            c.verdicts[index].difference.high - c.verdicts[index].difference.low for c in alone
        ]
        assert verdict.difference.high - verdict.difference.low == approx(np.mean(widths), rel=0.02)
    assert repeat_count(100) >= repeat_count(2000) > repeat_count(50_000) == 1


def test_a_method_added_later_leaves_the_repeated_verdict_alone():
    first, second, third = repeated(3)
    before = compare(first, 2, repeats=[second])
    after = extended(before, first | {"DeepHit": third["CoxPH"]})
    assert (after.methods[:2], after.verdicts) == (before.methods, before.verdicts)
    assert after.method("DeepHit").repeats == 1


@pytest.mark.slow
@pytest.mark.parametrize(("shared", "own", "references"), [(0, 0, 2), (0.5, 0.15, 1)])
def test_equally_good_refitted_methods_are_rarely_called_different(shared, own, references):
    rates = refitted_rates(200, shared, own, references, 150)
    assert max(rates["called different"]) <= 0.05
    assert min(rates["covered"]) >= 0.91


def test_a_broken_method_gets_a_reason_and_the_rest_go_on():
    outcome, curves, fold = study(200)
    curves["Spline Cox"] = Curves(GRID, np.full((200, 1, len(GRID)), np.nan, np.float32))
    comparison = compare(predicted(outcome, curves, fold), 2)
    assert "no usable prediction" in comparison.method("Spline Cox").ibs.reason
    assert comparison.discrimination.reference == "CoxPH"
    assert survives_json(comparison)


@pytest.mark.parametrize(
    ("patients", "horizon", "reason"),
    [(4, 1, "too few events"), (200, 50, "nobody was followed"), (200, 1e-9, "no events by")],
)
def test_what_cannot_be_estimated_says_why(patients, horizon, reason):
    outcome, curves, fold = study(patients)
    outcome.cause[outcome.time.argmax()] = 0
    comparison = compare(predicted(outcome, curves, fold), horizon)
    assert comparison.methods[0].ibs.value is None
    assert reason in comparison.prediction_error.sentence
    assert survives_json(comparison)
