"""A real dashboard on a free loopback port, and Chromium to drive it."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driving import CONSURV, PATIENCE, Dashboard, launch_chromium, settle
from tests.simulate import clinical_cohort


@pytest.fixture(scope="session")
def browser():
    if shutil.which("chromium") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        launched = launch_chromium(playwright)
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def dashboard(tmp_path_factory):
    with Dashboard(tmp_path_factory.mktemp("dashboard")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a URL as a new visitor, with cookies of their own."""
    contexts = []

    def open_page(url):
        contexts.append(browser.new_context(viewport={"width": 1400, "height": 1000}))
        contexts[-1].set_default_timeout(PATIENCE)
        page = contexts[-1].new_page()
        if url:
            page.goto(url)
            settle(page)
        return page

    yield open_page
    for context in contexts:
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
def study_folder(tmp_path_factory, cohort_file):
    """A study of `cohort_file`, trained once. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("trained")
    subprocess.run(
        [
            *(*CONSURV, "train", cohort_file),
            *(
                "--time",
                "months",
                "--event",
                "death",
                "--unit",
                "months",
                "--out",
                folder / "study",
            ),
        ],
        env=os.environ | {"CONSURV_HOME": str(folder / "home")},
        check=True,
    )
    return folder / "study"


@pytest.fixture
def study_page(visit, dashboard, study_folder):
    """A new visitor with a copy of that study open, on the Train page."""
    return visit(dashboard.link_to(dashboard.add_study(study_folder)))
