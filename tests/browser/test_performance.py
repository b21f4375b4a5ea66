from playwright.sync_api import expect

from consurv.study.store import read_summary
from tests.browser.driving import click, go_to, main_text, settle


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


def test_the_verdict_comes_first_and_each_section_is_drawn_alone(study_page, study_folder):
    page, summary = study_page, read_summary(study_folder)
    go_to(page, "Performance")
    text = main_text(page).replace("\u00a0", " ")
    assert text.index(summary.comparison.discrimination.claim) < text.index("Fit time")
    assert summary.comparison.method("CoxPH").ibs.text() in text
    expect(page.locator(".js-plotly-plot")).to_have_count(3)

    open_tab(page, "At a horizon")
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    assert summary.scores["ConSurv"].slope.text() in main_text(page).replace("\u00a0", " ")
    horizon = page.get_by_label("Horizon (months)", exact=True)
    horizon.fill("900")
    horizon.press("Enter")
    expect(page.get_by_text("The latest supported horizon is")).to_be_visible()
    horizon.fill("24")
    horizon.press("Enter")
    expect(page.get_by_text("Measures at 2 years")).to_be_visible()

    open_tab(page, "By subgroup")
    expect(page.get_by_text("Held-out risks by 2 years, in each group of age.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + 3 * 12

    page.reload()
    expect(page.get_by_text("Held-out risks by 2 years, in each group of age.")).to_be_visible()


def test_other_methods_and_added_value_run_in_the_background(visit, dashboard, study_folder):
    page = visit(dashboard.owner_url)
    page.goto(dashboard.link_to(dashboard.add_study(study_folder)))
    settle(page)
    go_to(page, "Performance")
    for name in ("NLL", "NLL + NCE", "NLL + Rank", "DeepHit", "DRSA", "DCS", "X-CAL"):
        page.get_by_text(name, exact=True).click()
        settle(page)
    page.get_by_role("button", name="Run the chosen methods").click()
    expect(page.get_by_test_id("stTable")).to_contain_text("DeepSurv")
    expect(page.get_by_test_id("stTable")).not_to_contain_text("DeepHit")

    settle(page)
    go_to(page, "Predictors")
    open_tab(page, "Does it add anything?")
    expect(page.get_by_role("button", name="Find out")).to_be_disabled()
    page.get_by_role("combobox", name="Reference").fill("marker")
    page.get_by_role("option", name="marker").click()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Find out").click()
    expect(page.get_by_text('to "marker" improves the ranking of patients')).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    click(page, "Remove")
    page.get_by_role("button", name="Remove it from the study").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(0)
