"""The dashboard of an installed wheel, outside the checkout: the command that `make run` runs."""

import tomllib

from playwright.sync_api import expect

from tests.browser.driving import PATIENCE, Dashboard, click, go_to, main_text, shows, train
from tests.test_wheel import ROOT, installed, wheel  # noqa: F401
from tests.workspace.test_jobs import until


def test_it_opens_the_owners_browser_and_trains_on_its_example(installed, tmp_path, visit):  # noqa: F811
    theme = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["theme"]
    primary = "rgb({}, {}, {})".format(*bytes.fromhex(theme["primaryColor"][1:]))
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o700)
    environment = {"PYTHONPATH": str(installed), "BROWSER": str(browser)}
    with Dashboard(tmp_path, command=[installed / "bin/consurv"], **environment) as dashboard:
        url = until(lambda: opened.exists() and opened.read_text().strip())
        assert url.startswith(dashboard.url) and url != dashboard.owner_url  # others may see it
        page = visit(url)
        assert "token" not in page.url
        go_to(page, "Studies")
        assert "This browser sees" not in main_text(page)  # it is the owner's
        assert "set-cookie" not in page.request.get(url, max_redirects=0).headers  # works once

        go_to(page, "Cohort")
        click(page, "GBSG")
        shows(page, "299 of 686 patients had the event (recurrence or death")
        shows(page, "Predictors (8)")
        expect(page.locator(".js-plotly-plot")).to_contain_text("Free of recurrence or death")
        click(page, "Continue to Train")
        shows(page, "686 patients")
        shows(page, "Riley")
        button = page.get_by_role("button", name="Train", exact=True)
        page.mouse.move(0, 0)
        expect(button).to_have_css("background-color", primary)
        train(page)
        shows(page, "Training is finished")
        go_to(page, "Embedding")
        expect(page.locator(".js-plotly-plot").first).to_be_visible(timeout=4 * PATIENCE)
