"""The map and the subgroup figures."""

import numpy as np
import pandas as pd
import pytest
from lifelines import AalenJohansenFitter, KaplanMeierFitter

from consurv.cohort.records import Choices, Cohort, Endpoint, Reading
from consurv.curves import Curves
from consurv.embedding.framing import View
from consurv.embedding.neighbours import NeighbourConcordance
from consurv.embedding.patient_map import PatientMap
from consurv.evaluation.splits import split_column
from consurv.outcome import Outcome
from consurv.plots import colourings
from consurv.plots.groups import panel_figure, subgroup_figure
from consurv.plots.maps import MOST_POINTS, Marks, map_figure, maps_figure
from consurv.present.subgroups import distance_table, drawn_groups

LINK = '<a href="x">y</a>'
FIVE_YEARS = 1826.25


def points(size):
    random = np.random.default_rng(0)
    xy = random.normal(size=(size, 2)).astype(np.float32)
    return xy, Outcome.of(random.exponential(2000, size), random.random(size) < 0.6)


def groups(levels=("a", "b"), competing=False):
    _, outcome = points(400)
    if competing:
        outcome = Outcome.of(outcome.time, outcome.cause * (1 + (np.arange(400) % 3 == 0)))
    reading = Reading("f", "", 400, Choices(), Endpoint("relapse", "days", ""), ())
    empty = pd.DataFrame(index=range(400))
    cohort = Cohort(reading, np.arange(400), outcome, outcome.competing, empty, empty)
    grid = np.linspace(0, outcome.time.max(), 200)
    curves = {"ConSurv": Curves.of_survival(grid, np.tile(np.exp(-grid / 3000), (400, 1)))}
    split = split_column(pd.Series(levels * 200, dtype="category"))
    return cohort, drawn_groups(cohort, split, curves, FIVE_YEARS)


def named(points):
    return points.astype(str)


def drawn_points(figure):
    return np.concatenate([t.customdata for t in figure.data if t.customdata is not None])


def test_every_patient_is_drawn_once_without_webgl_and_a_click_finds_them():
    xy, outcome = points(MOST_POINTS)
    colouring = colourings.by_group(split_column(outcome.time), "time")
    figure = map_figure(xy, colouring, [Marks("One", xy[0])], describe=named)
    assert sorted(drawn_points(figure)) == list(range(MOST_POINTS))
    drawn = [trace for trace in figure.data if trace.customdata is not None]
    for trace in drawn:
        assert xy[trace.customdata[7]] == pytest.approx([trace.x[7], trace.y[7]], abs=1e-3)
    assert figure.data[-1].customdata is None
    assert len({trace.marker.symbol for trace in drawn}) == 3
    assert {trace.type for trace in figure.data} == {"scatter"}


def test_a_dozen_levels_keep_their_own_colour_and_shape():
    levels = pd.Series([*"abcdefghijkl", None] * 10, dtype="category")
    layers = colourings.by_group(split_column(levels), "").layers
    assert len({one.colour for one in layers}) == len({one.symbol for one in layers}) == 13


def test_a_competing_event_has_its_own_marker():
    outcome = Outcome.of([1, 1, 1, 9], [0, 1, 2, 0])
    for colouring in (
        colourings.by_status(outcome.status_at(5), ""),
        colourings.by_event_time(outcome, None),
    ):
        assert sum(one.members for one in colouring.layers).tolist() == [1] * 4
        symbols = [one.symbol for one in colouring.layers for _ in np.flatnonzero(one.members)]
        assert symbols.count(next(one.symbol for one in colouring.layers if one.members[2])) == 1


def test_the_censored_get_no_event_time():
    xy, outcome = points(300)
    censored, events, *_ = map_figure(xy, colourings.by_event_time(outcome, "days")).data
    time, event = outcome.time, outcome.event
    assert (len(censored.x), censored.marker.coloraxis) == ((~event).sum(), None)
    assert censored.marker.symbol != events.marker.symbol
    assert np.sort(events.marker.color) == pytest.approx(np.sort(time[event]) / 365.25)


def test_a_map_of_100_000_stays_light():
    xy, outcome = points(100_000)
    rare = colourings.by_group(split_column(np.arange(100_000) < 15), "rare")
    figure = map_figure(xy, rare, describe=named)
    assert len(figure.to_json()) < 150_000
    assert set(range(15)) < set(drawn_points(figure))
    corner = View(2, 9, 1, 9)
    near = map_figure(xy, colourings.by_event_time(outcome, "days"), view=corner, describe=named)
    assert sorted(drawn_points(near)) == np.flatnonzero(corner.holds(xy)).tolist()


def test_maps_side_by_side_share_one_colour_scale():
    xy, outcome = points(300)
    outcome = Outcome(outcome.time * np.exp(2 * xy[:, 0]), outcome.cause)
    one = PatientMap(xy, xy, np.arange(300), xy, outcome, NeighbourConcordance(0.61, 0.4, 0.5))
    figure = maps_figure(dict.fromkeys("abc", one), FIVE_YEARS, "5 years")
    shaded = [(t.xaxis, t.coloraxis) for t in figure.data if t.type == "heatmap"]
    assert shaded == [("x", "coloraxis2"), ("x2", "coloraxis2"), ("x3", "coloraxis2")]
    assert all("0.610" in note.text for note in figure.layout.annotations)


@pytest.mark.parametrize("draw", [subgroup_figure, panel_figure])
def test_days_are_drawn_in_years_with_the_number_at_risk_at_round_years(draw):
    cohort, drawn = groups()
    time, event = cohort.outcome.time[::2], cohort.outcome.event[::2]
    traces = draw(drawn).data
    observed = next(t for t in traces if "Observed:" in (t.hovertemplate or ""))
    reference = KaplanMeierFitter().fit(time / 365.25, event)
    assert observed.y == pytest.approx(reference.predict(observed.x).to_numpy())
    predicted = next(t for t in traces if "Predicted by" in (t.hovertemplate or ""))
    assert predicted.y == pytest.approx(np.exp(-predicted.x * 365.25 / 3000), abs=1e-3)
    at_risk = next(t for t in traces if t.mode == "text")
    assert all(year % 1 == 0 for year in at_risk.x)
    assert list(at_risk.text) == [str((time >= year * 365.25).sum()) for year in at_risk.x]
    assert distance_table(drawn)["Measured up to (years)"].tolist() == [5, 5]


@pytest.mark.parametrize("draw", [subgroup_figure, panel_figure])
def test_with_competing_events_the_curves_rise_as_real_risks(draw):
    cohort, drawn = groups(competing=True)
    figure, outcome = draw(drawn), cohort.outcome.take(slice(None, None, 2))
    observed = next(t for t in figure.data if "Observed:" in (t.hovertemplate or ""))
    reference = AalenJohansenFitter(calculate_variance=False).fit(
        outcome.time / 365.25, outcome.cause, 1
    )
    assert observed.y == pytest.approx(reference.predict(observed.x).to_numpy())
    assert figure.layout.yaxis.title.text == "Risk of relapse"
    assert "Observed (Aalen-Johansen)" in [trace.name for trace in figure.data]


def test_names_and_levels_stay_text():
    xy, outcome = points(4)
    split = split_column(pd.Series([LINK, "b"] * 2))
    drawn = groups((LINK, "b"))[1]
    for figure in (
        map_figure(xy, colourings.by_group(split, LINK), [Marks(LINK, xy)], describe=named),
        map_figure(xy, colourings.by_number(outcome.time, LINK), describe=named),
        subgroup_figure(drawn, LINK),
        panel_figure(drawn),
    ):
        written = str(figure.to_plotly_json())
        assert "&lt;a href" in written
        assert "<a href" not in written
