import numpy as np
import pytest
from lifelines import KaplanMeierFitter

from consurv.curves import Curves
from consurv.evaluation import aggregates
from consurv.evaluation.aggregates import SMALLEST_CELL
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import score_at
from consurv.evaluation.splits import split_column
from consurv.outcome import Outcome


def simulated(patients, seed):
    random = np.random.default_rng(seed)
    rate = np.exp(random.normal(size=patients)) / 50
    death, end = random.exponential(1 / rate), random.uniform(20, 100, patients)
    times = np.linspace(0, 100, 41)
    return (
        np.minimum(death, end),
        death <= end,
        Curves.of_survival(times, np.exp(-np.outer(rate, times))),
    )


@pytest.mark.parametrize("patients", [70, 200, 3000])
def test_curves_are_kaplan_meier_with_no_step_of_few_events(patients):
    time, event, curves = simulated(patients, patients)
    split = split_column(np.where(np.arange(patients) < 8, "tiny", "large"))
    (curve,) = aggregates.grid_curves(
        Predictions(Outcome.of(time, event), curves), split, 40, "months"
    )
    assert curve.label == "large"
    time, event = time[8:], event[8:]
    assert np.histogram(time[event], curve.observed_times)[0].min() >= SMALLEST_CELL
    reference = KaplanMeierFitter().fit(time, event).predict(list(curve.observed_times))
    assert curve.observed == pytest.approx(1 - reference.to_numpy(), abs=1e-4)


def test_the_map_drops_lonely_patients_and_averages_the_rest():
    xy = np.array([[0, 0]] * 6 + [[9, 9]] * 4, float)
    binned = aggregates.binned_map(xy, np.array([0.1, 0.3] * 5), xy)
    assert binned.cells == (aggregates.MapCell(0, 0, 6, 0.2),)


@pytest.mark.parametrize("seed", range(3))
def test_plots_do_not_reach_the_extreme_risks(seed):
    time, event, curves = simulated(120, seed)
    risk = curves.risk(40)
    full = score_at(time, event, risk, 40)
    safe = aggregates.without_extremes(full)
    assert safe.measures == full.measures
    assert not set(safe.risk_counts) & set(range(1, SMALLEST_CELL))
    assert risk.min() < safe.calibration.predicted[0] < safe.calibration.predicted[-1] < risk.max()
    between = np.histogram(risk, [0, *safe.decision.thresholds, 1])[0]
    assert not set(between) & set(range(1, SMALLEST_CELL))
    benefit = dict(zip(full.decision.thresholds, full.decision.model, strict=True))
    assert safe.decision.model == tuple(benefit[t] for t in safe.decision.thresholds)


@pytest.mark.parametrize("levels", [1, 2, 4, 5, 50])
def test_risk_groups_cope_with_few_distinct_risks(levels):
    risk = np.arange(600) % levels / 100
    split = aggregates.risk_groups(risk)
    means = [risk[mask].mean() for mask in split.members().values()]
    assert means == sorted(means)
    assert min(levels, 2) <= len(means) <= 3
    assert aggregates.risk_groups(risk[:45]).labels == ("All patients (n = 45)",)
