"""The paper's two figures for one cohort: subgroup curves, and the maps of the ablations."""

from pathlib import Path

import plotly.graph_objects as go
from playwright.sync_api import sync_playwright

from benchmarks.cohorts import Data, read_as_cohort
from consurv.evaluation.splits import split_column
from consurv.methods import ABLATIONS, MAIN
from consurv.plots.groups import panel_figure
from consurv.plots.maps import maps_figure
from consurv.present.subgroups import drawn_groups
from consurv.study.records import Settings
from consurv.study.run import prepare
from consurv.words import duration
from tests.browser.driving import launch_chromium

CURVES = (MAIN, "CoxPH", "NLL + Rank", "DeepHit")


def draw_figures(data: Data, unit: str, column: str, folder: Path) -> None:
    """From five held-out folds, as the dashboard draws them. `column` splits the subgroups."""
    cohort = read_as_cohort(data, unit)
    folds = prepare(cohort, Settings())
    results = {name: folds.run(name) for name in {*CURVES, *ABLATIONS}}
    curves = {name: results[name].curves for name in CURVES}
    groups = drawn_groups(cohort, split_column(cohort.predictors[column]), curves, folds.horizon)
    maps = {name: folds.map(results[name]) for name in (MAIN, *ABLATIONS)}
    save_png(panel_figure(groups), folder / "paper-subgroups.png")
    save_png(
        maps_figure(maps, folds.horizon, duration(folds.horizon, unit)), folder / "paper-maps.png"
    )


def save_png(figure: go.Figure, path: Path) -> None:
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        page = browser.new_page(viewport={"width": 1000, "height": 1200})
        page.set_content(figure.to_html(config={"displayModeBar": False}))
        page.locator(".js-plotly-plot").screenshot(path=path)
