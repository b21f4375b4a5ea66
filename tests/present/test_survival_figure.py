import numpy as np
import pytest

from consurv.observed import observed_risk
from consurv.outcome import Outcome
from consurv.plots.survival import observed_traces
from consurv.present.axes import TimeAxis


def test_a_small_curve_is_drawn_step_for_step():
    curve = observed_risk(Outcome.of([2, 4, 6, 8], [1, 0, 1, 0]))
    *_, line, marks = observed_traces(curve, TimeAxis("years", 2))
    assert list(line.x) == [0, 1, 3, 4]
    assert list(line.y) == pytest.approx([1, 0.75, 0.375, 0.375])
    assert list(marks.x) == [2, 4]


def test_a_risk_curve_ends_where_asked_inside_its_band():
    curve = observed_risk(Outcome.of([2, 4, 6, 8], [1, 0, 1, 0]))
    high, low, line, marks = observed_traces(curve, TimeAxis(None), until=5, risk=True)
    assert (list(line.x), list(line.y), list(marks.x)) == ([0, 2, 5], [0, 0.25, 0.25], [4])
    assert low.y[-1] < 0.25 < high.y[-1]


def test_a_large_curve_is_light_and_within_a_thousandth():
    random = np.random.default_rng(0)
    curve = observed_risk(Outcome.of(random.lognormal(size=200_000), random.random(200_000) < 0.6))
    *_, line, marks = observed_traces(curve, TimeAxis(None))
    assert len(line.x) <= 2003 and len(marks.x) <= 251
    drawn = line.y[np.searchsorted(line.x, curve.times, side="right") - 1]
    steps = -np.diff(curve.event_free, prepend=1)
    assert np.all(np.abs(drawn - curve.event_free) <= 0.001 + np.maximum.accumulate(steps))
