"""A real dashboard on a free loopback port, and Chromium to drive it."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import PATIENCE, Dashboard, launch_chromium, require, settle
from tests.simulate import clinical_cohort


@pytest.fixture(scope="session")
def browser():
    require("chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        launched = launch_chromium(playwright)
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def dashboard(tmp_path_factory):
    """One server for all tests, each a new visitor. Start another only to stop it."""
    with Dashboard(tmp_path_factory.mktemp("dashboard")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a URL as a new visitor, with cookies of their own."""
    contexts = []

    def open_page(url, **options):
        contexts.append(browser.new_context(viewport={"width": 1400, "height": 1000}, **options))
        contexts[-1].set_default_timeout(PATIENCE)
        page = contexts[-1].new_page()
        if url:
            page.goto(url)
            settle(page)
        return page

    yield open_page
    for context in contexts:
        for page in context.pages:
            print(page.url, page.evaluate("document.body?.innerText"))  # shown if the test fails
        context.close()


@pytest.fixture
def page(visit, dashboard):
    """A new visitor on the start page."""
    return visit(dashboard.url)


@pytest.fixture(scope="session")
def cohort_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("cohort") / "simulated.csv"
    clinical_cohort(400).to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def study_folder(trained_study_folder):
    """A study of `cohort_file`. Copy it before changing it."""
    return trained_study_folder


@pytest.fixture
def study_page(visit, dashboard, study_folder):
    """A new visitor with a copy of that study open, on the Train page."""
    return visit(dashboard.link_to(dashboard.add_study(study_folder)))
