"""The dashboard of an installed wheel, outside the checkout."""

import tomllib

from playwright.sync_api import expect

from tests.browser.driving import Dashboard, go_to
from tests.test_wheel import ROOT, installed, wheel  # noqa: F401


def test_its_dashboard_trains_on_its_example_in_its_theme(installed, tmp_path, visit):  # noqa: F811
    theme = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["theme"]
    primary = "rgb({}, {}, {})".format(*bytes.fromhex(theme["primaryColor"][1:]))
    command = [installed / "bin/consurv"]
    with Dashboard(tmp_path, command=command, PYTHONPATH=str(installed)) as dashboard:
        page = visit(dashboard.url)
        page.get_by_role("button", name="GBSG").click()
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        go_to(page, "Train")
        train = page.get_by_role("button", name="Train", exact=True)
        expect(train).to_have_css("background-color", primary)
        train.click()
        expect(page.get_by_text("Training is finished")).to_be_visible()
        go_to(page, "Embedding")
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
