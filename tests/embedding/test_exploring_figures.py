"""The map and the subgroup figures."""

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

from consurv.cohort.records import Choices, Cohort, Endpoint, Reading
from consurv.curves import Curves
from consurv.embedding.neighbours import NeighbourConcordance
from consurv.embedding.patient_map import PatientMap
from consurv.evaluation.splits import split_column
from consurv.outcome import Outcome
from consurv.plots import colourings
from consurv.plots.groups import panel_figure, subgroup_figure
from consurv.plots.maps import Marks, clicked_point, map_figure, maps_figure
from consurv.present.subgroups import distance_table, drawn_groups

LINK = '<a href="x">y</a>'
FIVE_YEARS = 1826.25


def points(size):
    random = np.random.default_rng(0)
    xy = random.normal(size=(size, 2)).astype(np.float32)
    return xy, Outcome.of(random.exponential(2000, size), random.random(size) < 0.6)


def groups(levels=("a", "b")):
    _, outcome = points(400)
    reading = Reading("f", "", 400, Choices(), Endpoint("relapse", "days", ""), ())
    empty = pd.DataFrame(index=range(400))
    cohort = Cohort(reading, np.arange(400), outcome, outcome.competing, empty, empty)
    grid = np.linspace(0, outcome.time.max(), 200)
    curves = {"ConSurv": Curves.of_survival(grid, np.tile(np.exp(-grid / 3000), (400, 1)))}
    split = split_column(pd.Series(levels * 200, dtype="category"))
    return cohort, drawn_groups(cohort, split, curves, FIVE_YEARS)


@pytest.mark.parametrize("size", [300, 9000])
def test_every_patient_is_drawn_once_and_a_click_finds_them(size):
    xy, outcome = points(size)
    colouring = colourings.by_group(split_column(outcome.time), "time")
    figure = map_figure(xy, colouring, [Marks("One", xy[0])], hover=True)
    drawn = [(n, trace) for n, trace in enumerate(figure.data) if trace.customdata is not None]
    assert sorted(np.concatenate([trace.customdata for _, trace in drawn])) == list(range(size))
    for number, trace in drawn:
        assert xy[clicked_point(figure, number, 7)].tolist() == [trace.x[7], trace.y[7]]
    assert clicked_point(figure, len(figure.data) - 1, 0) is None
    assert len({trace.marker.symbol for _, trace in drawn}) == 3


def test_the_censored_get_no_event_time():
    xy, outcome = points(300)
    censored, events, *_ = map_figure(xy, colourings.by_event_time(outcome, "days")).data
    time, event = outcome.time, outcome.event
    assert (len(censored.x), censored.marker.coloraxis) == ((~event).sum(), None)
    assert censored.marker.symbol != events.marker.symbol
    assert np.sort(events.marker.color) == pytest.approx(np.sort(time[event]) / 365.25)


def test_a_map_of_100_000_stays_light():
    xy, outcome = points(100_000)
    colouring, ids = colourings.by_event_time(outcome, "days"), np.arange(100_000).astype(str)
    assert len(map_figure(xy, colouring, ids=ids, hover=True).to_json()) < 2_500_000


def test_maps_side_by_side_share_one_colour_scale():
    xy, outcome = points(300)
    one = PatientMap(xy, xy, np.arange(300), xy, outcome, NeighbourConcordance(0.61, 0.4, 0.5))
    figure = maps_figure(dict.fromkeys("abc", one), "days")
    coloured = [(t.xaxis, t.marker.coloraxis) for t in figure.data if t.marker.coloraxis]
    assert coloured == [("x", "coloraxis"), ("x2", "coloraxis"), ("x3", "coloraxis")]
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


def test_names_and_levels_stay_text():
    xy, outcome = points(4)
    split, ids = split_column(pd.Series([LINK, "b"] * 2)), np.array([LINK] * 4)
    drawn = groups((LINK, "b"))[1]
    for figure in (
        map_figure(xy, colourings.by_group(split, LINK), [Marks(LINK, xy)], ids=ids, hover=True),
        map_figure(xy, colourings.by_number(outcome.time, LINK), ids=ids, details=ids, hover=True),
        subgroup_figure(drawn, LINK),
        panel_figure(drawn),
    ):
        written = str(figure.to_plotly_json())
        assert "&lt;a href" in written
        assert "<a href" not in written
