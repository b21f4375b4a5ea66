"""Follows the tutorial in Chromium and saves its pictures: `python -m docs.screenshots`."""

import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from tests.browser.driving import PATIENCE, Dashboard, go_to, launch_chromium, settle
from tests.browser.exploring import pick

IMAGES = Path(__file__).parent / "images"


def save(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": 1280, "height": height})
    page.mouse.move(0, 0)
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    settle(page)
    page.wait_for_timeout(1500)  # figures resize after the page has settled
    page.screenshot(path=IMAGES / f"{name}.png")


def follow_tutorial(page: Page) -> None:
    page.get_by_role("button", name="Rotterdam").click()
    save(page, "cohort", 960)
    page.get_by_role("button", name="Continue to Train").click()
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("Training is finished")).to_be_visible()
    go_to(page, "Embedding")
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    save(page, "map", 1000)
    go_to(page, "Subgroups")
    pick(page, "Split by", "tumour_size")
    save(page, "subgroups", 980)
    go_to(page, "Patient")
    save(page, "patient", 1240)
    go_to(page, "Predictors")
    save(page, "predictors", 860)
    go_to(page, "Performance")
    save(page, "performance", 580)
    go_to(page, "Validate")
    page.get_by_role("button", name="GBSG").click()
    page.get_by_role("button", name="Validate", exact=True).click()
    expect(page.get_by_text("ConSurv, external")).to_be_visible()
    save(page, "validate", 1040)


if __name__ == "__main__":
    expect.set_options(timeout=PATIENCE)
    with tempfile.TemporaryDirectory() as folder, Dashboard(folder) as app, sync_playwright() as pw:
        page = launch_chromium(pw).new_page()
        page.goto(app.url)
        follow_tutorial(page)
