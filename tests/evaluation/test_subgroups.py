import numpy as np
from lifelines import KaplanMeierFitter
from pytest import approx

from consurv.curves import Curves
from consurv.evaluation.splits import split_column
from consurv.evaluation.subgroups import subgroup_curves
from consurv.evaluation.ties import coarse_times
from consurv.outcome import Outcome
from tests.evaluation.simulations import exponential_curves, outcomes


def test_groups_against_lifelines(cohort):
    curves = Curves.of_risk(cohort.risk, 50)
    split = split_column(cohort.risk, groups=2)
    found = subgroup_curves(cohort.outcome, split, {"model": curves}, cohort.horizon)
    for group, mask in zip(found.groups, split.members().values(), strict=True):
        time, event = cohort.outcome.time[mask], cohort.outcome.event[mask]
        fitter, slope = KaplanMeierFitter().fit(time, event), cohort.risk[mask].mean() / 50
        assert group.observed == approx(1 - fitter.predict(group.times).to_numpy())
        assert group.predicted["model"] == approx(slope * group.times)
        assert group.at_risk == tuple((time >= t).sum() for t in found.at_risk_times)
        assert (time >= group.end).sum() >= 10 > (time > group.end).sum()
        assert set(group.censor_times) == set(time[~event & (time <= group.end)])
        fine = np.linspace(0, min(cohort.horizon, group.end), 100_000)
        if len(recorded := coarse_times(cohort.outcome, cohort.horizon)):
            fine = recorded[(recorded > 0) & (recorded <= group.end)]
        gap = np.abs(fitter.predict(fine).to_numpy() - (1 - slope * fine)).mean()
        assert group.distance["model"].value == approx(gap, abs=1e-4)


def test_a_model_that_ignores_a_predictor_fails_its_groups():
    rng = np.random.default_rng(0)
    x = rng.choice([-0.7, 0.7], 3000)
    curves = {"true": exponential_curves(x), "blind": exponential_curves(x * 0)}
    for group in subgroup_curves(outcomes(rng, x), split_column(x), curves, 2).groups:
        assert group.distance["true"].low == 0
        assert group.distance["blind"].low > 0.08
        assert len(group.times) < 800


def test_tiny_groups_and_the_end_of_the_predictions():
    time = np.r_[0, 0.7, np.linspace(0, 9, 100)]
    split = split_column(np.array(["at zero", "single", *["usual"] * 100]))
    found = subgroup_curves(
        Outcome.of(time, time < 5), split, {"m": exponential_curves(time * 0)}, 2
    )
    at_zero, single, usual = found.groups
    assert at_zero.tiny and at_zero.distance["m"].value is None
    assert single.tiny and single.distance_until == 0.7
    assert not usual.tiny and (usual.end, usual.distance_until) == (3, 2)


def test_on_a_grid_no_patient_time_appears():
    rng = np.random.default_rng(0)
    x = rng.normal(size=90)
    outcome = outcomes(rng, x)
    found = subgroup_curves(
        outcome, split_column(x), {"m": exponential_curves(x)}, 2.5, on_grid=True
    )
    for group in found.groups:
        assert not np.isin([*group.times, group.end, group.distance_until], outcome.time).any()
        assert len(group.censor_times) == 0


def test_true_curves_show_no_gap_where_times_are_rounded_up_to_whole_units():
    time = np.ceil(np.random.default_rng(0).exponential(2, 4000))
    outcome, everyone = Outcome.of(time, time > 0), split_column(time * 0)
    (group,) = subgroup_curves(outcome, everyone, {"m": exponential_curves(time * 0)}, 3).groups
    assert group.distance["m"].low == 0
    assert group.distance["m"].value < 0.015


def test_with_a_competing_event_the_real_risk_fits_and_one_that_ignores_it_does_not():
    onsets = np.random.default_rng(0).exponential([6, 2, 1], (3000, 3))
    outcome, times = Outcome.of(onsets.min(axis=1), onsets.argmin(axis=1)), np.linspace(0, 3, 61)
    risks = {"real": (1 - np.exp(-1.5 * times)) / 3, "alone": 1 - np.exp(-times / 2)}
    curves = {name: Curves(times, np.tile(risk, (3000, 1, 1))) for name, risk in risks.items()}
    (group,) = subgroup_curves(outcome, split_column(np.zeros(3000)), curves, 2).groups
    assert group.distance["real"].low == 0
    assert group.distance["alone"].low > 0.1


def test_patients_entered_twice_narrow_no_interval():
    outcome, rows = outcomes(np.random.default_rng(0), np.zeros(200)), np.arange(400) % 200
    curves = exponential_curves(np.zeros(200))
    once, often = (
        subgroup_curves(
            outcome.take(r), split_column(r * 0), {"m": curves.take(r)}, 1, group=r
        ).groups[0]
        for r in (rows[:200], rows)
    )
    assert often.distance["m"].high == approx(once.distance["m"].high, rel=0.1)
    assert np.interp(1, often.times, often.high) == approx(
        np.interp(1, once.times, once.high), abs=0.005
    )
