"""The Predictors page: a chosen model, kept through leaving and refreshing."""

import pytest
from playwright.sync_api import expect

import consurv
from tests.browser.driving import go_to, main_text, settle
from tests.browser.exploring import downloaded, pick


def test_a_step_and_a_reference_are_kept_and_give_pythons_ratios(study_page, trained_study):
    page = study_page
    go_to(page, "Predictors")
    expect(page.get_by_role("cell", name="III against I")).to_be_visible()
    page.get_by_text("Choose the predictors").click()
    page.get_by_role("combobox", name="age", exact=True).fill("7")
    page.keyboard.press("Enter")
    settle(page)
    pick(page, "stage", "against III")
    page.get_by_role("tab", name="What matters").click()
    expect(page.locator(".js-plotly-plot").nth(1)).to_contain_text("Cox, adjusted")
    page.get_by_role("tab", name="Hazard ratios").click()
    go_to(page, "Performance")
    go_to(page, "Predictors")
    page.reload()
    settle(page)

    expected = consurv.hazard_ratios(trained_study, per={"age": 7}, reference={"stage": "III"})
    assert list(downloaded(page)["ratio"]) == pytest.approx(list(expected["ratio"]))
    assert "I against III" in main_text(page)
    page.get_by_role("button", name="Back to the defaults").click()
    expect(page.get_by_role("cell", name="per 10", exact=True)).to_be_visible()
