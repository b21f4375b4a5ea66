import docx
from playwright.sync_api import expect

from tests.browser.driving import go_to, settle


def test_the_report_downloads_and_draws_with_no_request(study_page, visit, tmp_path):
    go_to(study_page, "Report")
    with study_page.expect_download() as download:
        study_page.get_by_role("button", name="Download the report").click()
    path = tmp_path / download.value.suggested_filename
    download.value.save_as(path)

    page, requests, errors = visit(None), [], []
    page.context.set_offline(True)
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto(path.as_uri())
    figures = page.locator("figure").count()
    assert figures >= 6
    expect(page.locator("figure .js-plotly-plot")).to_have_count(figures)
    expect(page.get_by_role("heading", name="By age")).to_be_visible()
    page.locator(".plot").first.hover()
    with page.expect_download() as picture:
        page.locator('.modebar-btn[data-title^="Download"]').first.click()
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")
    assert [url for url in requests if not url.startswith(("blob:", "data:"))] == [path.as_uri()]
    assert errors == []

    page.emulate_media(media="print")
    page.set_viewport_size({"width": 672, "height": 1000})  # A4 inside its margins
    assert page.evaluate("document.documentElement.scrollWidth") <= 672


def test_ten_reports_in_one_tab_follow_the_choices_which_outlast_a_refresh(study_page):
    def saved(label):
        with study_page.expect_download() as download:
            study_page.get_by_role("button", name=label).click()
        return download.value.path()

    go_to(study_page, "Report")
    for turn in range(10):
        if turn % 3 == 2:
            study_page.get_by_text("Exact counts").click()
            settle(study_page)
        is_exact = (turn + 1) // 3 % 2 == 1
        assert ("Counts are exact" in saved("Download the report").read_text("utf-8")) == is_exact
    study_page.reload()
    settle(study_page)
    expect(study_page.get_by_role("checkbox", name="Exact counts")).to_be_checked()
    tables = docx.Document(str(saved("Download the tables for Word")))
    assert "Counts are exact" in tables.paragraphs[2].text and len(tables.tables) >= 8
