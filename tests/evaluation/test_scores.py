import numpy as np
import pytest
from pydantic import TypeAdapter
from pytest import approx

from consurv.curves import Curves
from consurv.errors import InputError
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import HorizonScores, score, score_at
from consurv.outcome import Outcome
from tests.evaluation.simulations import exponential_curves, external_coverage, outcomes


def simulated(patients=400):
    rng = np.random.default_rng(0)
    x = rng.normal(size=patients)
    outcome = outcomes(rng, x)
    return outcome.time, outcome.event, exponential_curves(x).risk(1)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["plain", "competing"])
def test_intervals_cover_about_95_percent_on_external_data(kind):
    coverage = external_coverage(400, 2.0, repeats=250, truth_patients=100_000, kind=kind)
    for key, share in coverage.items():
        on_a_boundary = key in ("ici", "e50", "e90", "ddc", "subgroup_distance")
        assert 0.91 <= share <= (1 if on_a_boundary else 0.985), key


def test_true_risks_are_calibrated():
    found = score_at(*simulated(20_000), 1)
    assert found.observed_expected.value == approx(1, abs=0.03)
    assert found.slope.value == approx(1, abs=0.04)
    assert found.ici.low == 0 and found.ici.value < 0.01
    assert sum(found.risk_counts) == 20_000


def test_folds_with_different_baselines_do_not_lower_discrimination():
    time, event, risk = simulated()
    fold = np.arange(len(time)) % 2
    shifted = score_at(time, event, 1 - (1 - risk) ** (1 + fold), 1, fold).measures
    plain = score_at(time, event, risk, 1, fold).measures
    for key in ("harrell_c", "uno_c", "auc", "slope"):
        assert shifted[key].value == approx(plain[key].value, rel=1e-4)


def test_patients_censored_exactly_at_the_horizon_are_event_free():
    time, event, risk = simulated()
    cut = score_at(np.minimum(time, 1), event & (time <= 1), risk, 1)
    for key, whole in score_at(time, event, risk, 1).measures.items():
        assert cut.measures[key].value == approx(whole.value)
        assert cut.measures[key].high == approx(whole.high)


def test_constant_risks():
    time, event, _ = simulated()
    found = score_at(time, event, np.full(len(time), 0.3), 1)
    assert found.harrell_c.value == 0.5 and found.auc.value == approx(0.5)
    assert "hardly vary" in found.slope.reason
    assert found.observed_expected.value == approx(found.observed.value / 0.3)


def test_risks_rounded_to_0_and_1_keep_a_sensible_slope():
    time, event, risk = simulated(2000)
    rounded = np.round(risk, 1)
    assert {0, 1} <= set(rounded)
    assert score_at(time, event, rounded, 1).slope.value == approx(1, abs=0.15)


def test_a_group_without_events_still_shows_that_its_risks_are_too_high():
    time, event, risk = simulated()
    found = score_at(time, event & (time > 1), risk, 1)
    assert found.observed_expected.value == 0
    assert "too few events" in found.auc.reason


def test_a_group_not_followed_to_the_horizon_gets_reasons():
    found = score_at(*simulated(), 5)
    assert found.harrell_c.value > 0.6
    assert "followed to the horizon" in found.brier.reason
    assert found.decision is None and found.calibration is None


@pytest.mark.slow
def test_awkward_groups_give_an_answer_or_a_reason():
    adapter, rng = TypeAdapter(HorizonScores), np.random.default_rng(0)
    for _ in range(400):
        size = rng.choice([0, 1, 2, 7, 15, 40, 120])
        time = rng.exponential(2, size).round(rng.choice([0, 3]))
        event = rng.random(size) < rng.choice([0, 0.2, 0.7, 1])
        event = event * rng.choice([1, rng.integers(1, 3)], size)
        kinds = [rng.random(size), np.exp(-time), rng.random(size) ** 40, 1 - rng.random(size) ** 9]
        kinds += [time * 0, time * 0 + 1, 0.3 + 1e-9 * time, rng.choice([0.1, 0.2, 0.9], size)]
        risk = kinds[rng.integers(len(kinds))].round(rng.choice([0, 1, 300]))
        fold = rng.integers(rng.choice([1, 5]), size=size)
        group = [None, rng.integers(rng.choice([1, 2, 20]), size=size)][rng.integers(2)]
        horizon = rng.choice([0.01, 1, 2, 50])
        outcome, curves = Outcome.of(time, event, causes=2), Curves.of_risk(risk, horizon)
        found = score(Predictions(outcome, curves, fold, group), horizon)
        assert adapter.validate_json(adapter.dump_json(found)) == found
        for estimate in found.measures.values():
            assert estimate.reason or estimate.low <= estimate.value <= estimate.high


@pytest.mark.parametrize("risk", [[0.2, 35], [0.2, np.nan], [-0.1, 0.2], [0.2]])
def test_risks_that_are_no_probabilities_are_refused(risk):
    with pytest.raises(InputError, match="risks"):
        score_at([1, 2], [1, 0], risk, 1)


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"time": [1, -2]}, "time"),
        ({"time": [1, np.nan]}, "time"),
        ({"event": ["dead", "alive"]}, "event"),
        ({"event": [1, 2]}, "Recode"),
        ({"horizon": 0}, "horizon"),
        ({"group": ["a", None]}, "group"),
        ({"fold": [0]}, "fold"),
    ],
)
def test_other_input_that_cannot_be_read_is_refused(wrong, named):
    with pytest.raises(InputError, match=named):
        score_at(**{"time": [1, 2], "event": [1, 0], "risk": [0.2, 0.1], "horizon": 1} | wrong)
