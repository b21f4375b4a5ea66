"""What a user waits for in Chromium, on simulated cohorts: `python -m benchmarks.browser`."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter

import click
import numpy as np
import pandas as pd
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.protocol import markdown
from benchmarks.speed import simulate
from tests.browser.driving import PATIENCE, WATCHED, Dashboard, go_to, launch_chromium, settle
from tests.browser.exploring import click_card, lasso, pick, press, view_of

# From the user's last press to the last moment at which the page was running or changing.
STOPWATCH = """
for (const kind of ['pointerup', 'keydown'])
    addEventListener(kind, () => { window.pressed = window.changed = performance.now() }, true);
new MutationObserver(() => { window.changed = performance.now() }).observe(document, {
    subtree: true, childList: true, characterData: true,
    attributeFilter: ['data-test-script-state', 'data-stale'],
});
"""
# As the tests run it, shut off from the network, but with a worker standing by as a user has.
WITH_WARM_WORKER = (*WATCHED[:-1], WATCHED[-1].replace("Queue.stand_by = lambda queue: None", ""))
SQUARE = [(-1, -1), (1, -1), (1, 1), (-1, 1)]


def waited(page: Page, action: Callable[[], object]) -> float:
    action()
    page.mouse.move(0, 0)
    settle(page)
    return page.evaluate("window.changed - window.pressed") / 1000


def lasso_the_middle(page: Page) -> None:
    ranges = np.array(view_of(page))
    lasso(page, ranges.mean(axis=1) + np.array(SQUARE) * np.ptp(ranges, axis=1) / 6)


def what_if(page: Page, value: float) -> None:
    field = page.get_by_role("spinbutton").first
    field.fill(str(value))
    field.press("Enter")


def clicks(page: Page, again: bool) -> Iterator[tuple[str, float]]:
    """A tour of a finished study. The second one chooses other columns and values."""
    column = "x4" if again else "x3"
    tour: dict[str, Callable[[], object]] = {
        "Open Embedding": lambda: go_to(page, "Embedding"),
        "Colour the map by a column": lambda: pick(page, "Colour by", column),
        "Lasso a region": lambda: lasso_the_middle(page),
        "Open a region's card": lambda: click_card(page, 1 + again),
        "Zoom to the region": lambda: press(page, "Zoom to the region"),
        "Show everyone": lambda: press(page, "Show everyone"),
        "Open Subgroups": lambda: go_to(page, "Subgroups"),
        "Split by a column": lambda: pick(page, "Split by", column),
        "Open Patient": lambda: go_to(page, "Patient"),
        "What if": lambda: what_if(page, 0.5 + again),
        "Open Performance": lambda: go_to(page, "Performance"),
        "At a horizon": lambda: press(page, "At a horizon"),
        "By subgroup": lambda: press(page, "By subgroup"),
        "Open Predictors": lambda: go_to(page, "Predictors"),
        "Open Report": lambda: go_to(page, "Report"),
    }
    return ((name, waited(page, action)) for name, action in tour.items())


def train(page: Page, file: Path) -> str:
    """The seconds from the Train button to the results, and to the map on its page."""
    go_to(page, "Cohort")
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text(file.name).first).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Continue to Train").click()
    button = page.get_by_role("button", name="Train", exact=True)
    button.hover()
    page.wait_for_timeout(5000)  # a user reads the page first
    started = perf_counter()
    button.click()
    page.get_by_text("Training is finished").wait_for(timeout=600_000)
    results = perf_counter() - started
    page.get_by_test_id("stSidebarNavLink").filter(has_text="Embedding").click()
    page.locator(".treemaplayer .slice").first.wait_for(timeout=600_000)
    mapped = perf_counter() - started
    go_to(page, "Train")
    return f"{results:.1f} s to the results, {mapped:.1f} s to the map"


@click.command()
@click.option("--patients", default=10_000, show_default=True, help="Size of the toured study.")
@click.option("--study", type=click.Path(exists=True), help="Train nothing, and tour this study.")
def main(patients: int, study: str | None) -> None:
    """A `--study` must have the columns of `benchmarks.cohorts.simulated`."""
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        files = {size: simulate(folder, size, 30) for size in (() if study else (2_000, patients))}
        browser = launch_chromium(playwright)
        expect.set_options(timeout=PATIENCE)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.add_init_script(STOPWATCH)
        started = perf_counter()
        with Dashboard(folder, command=WITH_WARM_WORKER) as dashboard:
            page.goto(dashboard.url)
            page.locator("input[type=file]").wait_for(state="attached")
            click.echo(f"From the command to the first page: {perf_counter() - started:.1f} s")
            for size, file in files.items():
                click.echo(f"From the Train button, {size:,} patients: {train(page, file)}")
            if study:
                page.goto(dashboard.link_to(dashboard.add_study(study)))
                settle(page)
            tours = {"First time": dict(clicks(page, False)), "Again": dict(clicks(page, True))}
    click.echo(markdown(pd.DataFrame(tours).map("{:.2f}".format).rename_axis("Seconds")))


if __name__ == "__main__":
    main()
