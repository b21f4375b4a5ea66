"""The Embedding page, with its numbers checked against the Python API."""

import io
from dataclasses import replace

import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from PIL import Image
from playwright.sync_api import expect
from scipy.spatial import KDTree

from consurv.embedding.distances import distance_by_time
from consurv.plots.maps import MOST_POINTS
from consurv.present.maps import map_guide
from consurv.study import store
from consurv.study.records import RAW_MAP, SHUFFLED_MAP
from tests.browser.driving import go_to, main_text, settle
from tests.browser.exploring import (
    click_card,
    downloaded,
    drag,
    enter,
    lasso,
    on_screen,
    options_of,
    pick,
    press,
    view_of,
)

NO_WEBGL = """
const context = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind.includes("webgl") ? null : context.call(this, kind, ...rest);
};
"""


@pytest.fixture
def study(trained_study):
    return trained_study


@pytest.fixture
def entry(dashboard, study_folder):
    return dashboard.add_study(study_folder)


@pytest.fixture
def page(visit, dashboard, entry):
    """The Embedding page, in a browser that has no WebGL."""
    page = visit(dashboard.link_to(entry))
    page.evaluate(f"() => {{ {NO_WEBGL} }}")
    go_to(page, "Embedding")
    expect(page.locator(".nsewdrag")).to_be_visible()
    return page


def points_drawn(page):
    return page.locator(".js-plotly-plot:has(.nsewdrag)").first.evaluate(
        "plot => plot._fullData.flatMap(trace => trace.customdata ?? []).length"
    )


def is_outlined(page, outline):
    """Is the screen dark at the middle of each side?"""
    middles = on_screen(page, *(np.array(outline) + np.roll(outline, 1, axis=0)) / 2)
    screen = np.array(Image.open(io.BytesIO(page.screenshot())).convert("L"))
    return all(screen[y - 1 : y + 2, x - 1 : x + 2].min() < 90 for x, y in np.int_(middles))


def lasso_the_left(page, study):
    """Draws around everyone left of a wide gap near the middle, and returns who they are."""
    xy = study.maps["ConSurv"].xy
    middle = np.sort(xy[:, 0])[100:300]
    widest = np.diff(middle).argmax()
    cut = middle[widest : widest + 2].mean()
    (left, bottom), (_, top) = np.quantile(xy, [0, 1], axis=0) + np.ptp(xy, axis=0) * [
        [-0.02],
        [0.02],
    ]
    lasso(page, [(left, bottom), (cut, bottom), (cut, top), (left, top)])
    return xy[:, 0] < cut


def test_a_lasso_describes_its_patients_and_can_be_kept(page, study):
    cohort, inside = study.cohort, lasso_the_left(page, study)
    observed = KaplanMeierFitter().fit(cohort.outcome.time[inside], cohort.outcome.event[inside])
    text = main_text(page)
    assert f"{inside.sum()} patients with {cohort.outcome.event[inside].sum()} events" in text
    assert f"for {100 * study.held_out_risk()[inside].mean():.0f} in 100 of them" in text
    assert f"Observed: {100 * (1 - observed.predict(study.horizon)):.0f} in 100" in text
    assert "exploratory" in text
    assert downloaded(page, "Download these patients")["id"].tolist() == list(cohort.ids[inside])
    ours, theirs = cohort.predictors["age"][inside], cohort.predictors["age"][~inside]
    expected = (ours.mean() - theirs.mean()) / np.sqrt((ours.var() + theirs.var()) / 2)
    apart = downloaded(page).set_index("column")["standardised"]
    assert apart["age"] == pytest.approx(expected)
    assert apart.abs().is_monotonic_decreasing

    pick(page, "Colour by", "stage")
    assert f"{inside.sum()} patients in the outlined region" in main_text(page)
    name = "**left** ![](x.png)"
    enter(page, "Name this selection", name)
    expect(page.get_by_role("heading", name=name)).to_be_visible()

    page.reload()
    settle(page)
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    press(page, "Use on Subgroups")
    expect(page.get_by_role("heading", name="Subgroups")).to_be_visible()
    groups = downloaded(page).set_index("Group")["Patients"].to_dict()
    assert groups == {name: inside.sum(), "Everyone else": (~inside).sum()}
    assert "These groups get no p-value" in main_text(page)

    go_to(page, "Embedding")
    press(page, "Delete")
    page.get_by_role("button", name="Delete the selection").click()
    expect(page.get_by_text("Saved selections")).to_have_count(0)


def test_a_crowded_map_draws_a_sample_and_a_lasso_counts_everyone(
    visit, dashboard, study, tmp_path
):
    drawn, copies = study.maps["ConSurv"], 51
    rows = drawn.rows.repeat(copies)
    crowded = replace(drawn, rows=rows, xy=drawn.xy[rows], outcome=drawn.outcome.take(rows))
    store.save_study(replace(study, maps={"ConSurv": crowded}), tmp_path / "study")
    page = visit(dashboard.link_to(dashboard.add_study(tmp_path / "study")))
    go_to(page, "Embedding")
    inside = lasso_the_left(page, study)
    assert f"{copies * inside.sum():,} patients in the outlined region" in main_text(page)
    assert 1000 < points_drawn(page) < MOST_POINTS


def test_a_card_opens_its_region_and_a_zoom_survives(page, study):
    regions = map_guide(study).regions
    for nth in (5, 0):
        click_card(page, nth)
        assert [is_outlined(page, regions[n].outline) for n in (5, 0)] == [nth == 5, nth == 0]
        assert f"{regions[nth].size} in the outlined region" in main_text(page)
        expect(page.get_by_role("heading", name=regions[nth].name)).to_be_visible()
    ground, frame = page.wait_for_selector(".heatmaplayer image"), np.array(view_of(page))
    for share in (0.3, 0.15):  # a lasso works after a card, and after another lasso
        before = main_text(page)
        corners = share * np.array([(-1, -1), (1, -1), (0, 1)])
        lasso(page, frame.mean(axis=1) + corners * np.ptp(frame, axis=1))
        assert main_text(page) != before
        assert ground.evaluate("image => image.isConnected")  # the map was not drawn again
    page.get_by_role("combobox", name="Open a region").focus()
    page.keyboard.press("Control+a")
    page.keyboard.type("3. ")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_text(regions[2].detail)).to_be_visible()
    press(page, "Clear the region")
    assert not is_outlined(page, regions[2].outline)

    whole = view_of(page)
    low, high = np.quantile(study.maps["ConSurv"].xy, [0.15, 0.85], axis=0)
    press(page, "Zoom in")
    drag(page, [low, (low + high) / 2, high])
    expect(page.get_by_role("button", name="Show everyone")).to_be_visible()
    press(page, "Lasso a region")
    zoomed = view_of(page)
    assert zoomed[0] == pytest.approx([low[0], high[0]], abs=0.1)
    lasso(page, low + (high - low) * np.array([(0.1, 0.1), (0.9, 0.1), (0.9, 0.9)]))
    assert "No patient is in this region" not in main_text(page)
    pick(page, "Colour by", "age")
    go_to(page, "Subgroups")
    go_to(page, "Embedding")
    assert view_of(page) == zoomed
    press(page, "Show everyone")
    assert view_of(page) == whole


def test_a_click_or_a_search_opens_that_patient(page, study):
    xy = study.maps["ConSurv"].xy
    row = KDTree(xy).query(xy, 2)[0][:, 1].argmax()  # the loneliest point is the surest to hit
    press(page, "Open a patient")
    (pixel,) = on_screen(page, xy[row])
    page.mouse.move(*pixel, steps=3)
    expect(page.locator(".hoverlayer")).to_contain_text(f"Patient {study.cohort.ids[row]}")
    page.wait_for_timeout(500)  # plotly selects what it last hovered on, and hovers lazily
    page.mouse.down()
    page.mouse.up()
    expect(page.get_by_role("heading", name="Patient", exact=True)).to_be_visible()
    expect(page.get_by_role("combobox").first).to_have_value(study.cohort.ids[row])
    assert study.cohort.ids[row] not in page.url

    go_to(page, "Embedding")
    expect(page.locator(".legend")).to_contain_text(f"Patient {study.cohort.ids[row]}")

    enter(page, "Find a patient", "nobody")
    assert "No patient has the identifier “nobody”" in main_text(page)
    enter(page, "Find a patient", study.cohort.ids[123].lower())
    assert f"{study.held_out_risk()[123]:.0%} risk at" in main_text(page)
    star = page.locator(".js-plotly-plot").evaluate(
        "p => p._fullData.filter(t => t.marker?.symbol == 'star').flatMap(t => [...t.x, ...t.y])"
    )
    assert star == pytest.approx(study.maps["ConSurv"].xy[123], abs=1e-3)
    page.get_by_role("button", name="Open this patient").click()
    expect(page.get_by_role("combobox").first).to_have_value(study.cohort.ids[123])


def test_every_colouring_and_the_checks_that_train_on_request(page, entry, study):
    concordance = study.maps["ConSurv"].concordance.value
    expect(page.get_by_test_id("stMetricValue")).to_have_text(f"{concordance:.3f}")
    options = options_of(page, "Colour by")
    assert options[4:] == list(study.cohort.predictors)
    for option in options:
        pick(page, "Colour by", option)
        assert points_drawn(page) == len(study.cohort)

    press(page, "Is it real?")
    page.get_by_role("button", name="Train on shuffled outcomes").click()
    expect(page.get_by_text("The pattern is stronger than chance")).to_be_visible()
    press(page, "Ablations")
    page.get_by_role("button", name="Train the ablations").click()
    expect(page.locator(".annotation")).to_have_count(4)
    settle(page)
    study = store.load_study(entry.study_folder)
    for section, names in (
        ("Ablations", ["ConSurv", "NLL", "NLL + NCE", "NLL + Rank"]),
        ("Is it real?", ["ConSurv", SHUFFLED_MAP, "ConSurv", RAW_MAP]),
    ):
        press(page, section)
        expect(page.locator(".annotation")).to_have_text(
            [f"{name}Concordance {study.maps[name].concordance.value:.3f}" for name in names]
        )

    press(page, "Distance and time")
    embedding, cohort = study.maps["ConSurv"].embedding, study.cohort
    trend = distance_by_time(embedding, cohort.outcome, study.fold).both_events
    assert f"(Spearman): {trend.correlation.text(2)}" in main_text(page)
