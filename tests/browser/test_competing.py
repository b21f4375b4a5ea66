"""A cohort with a competing event, from its upload to its report."""

import re

import pandas as pd
from playwright.sync_api import expect

from consurv_dashboard.examples import MGUS
from tests.browser.driving import click, go_to, main_text, shows, train, upload


def test_the_competing_event_is_counted_on_every_page(page):
    frame = pd.read_csv(MGUS.path)
    counts = frame["status"].value_counts()
    events, deaths = counts["progression"], counts["died without progression"]
    upload(page, "mgus.csv", frame)
    shows(page, f"{events} of {len(frame):,} patients had the event")
    shows(page, f"{deaths} a competing event")
    click(page, "Continue to Train")
    train(page)
    shows(page, "Training is finished")

    go_to(page, "Subgroups")
    shows(page, "Aalen-Johansen")
    go_to(page, "Patient")
    sentence = page.get_by_text(re.compile("of 100 .* expected", re.IGNORECASE)).first.inner_text()
    assert sum(map(int, re.findall(r"(\d+) (?:are expected|to) ", sentence))) == 100, sentence
    go_to(page, "Embedding")
    expect(page.locator(".js-plotly-plot").first).to_contain_text("without progression")
    go_to(page, "Report")
    assert "counted as censored" not in main_text(page)
    with page.expect_download() as download:
        click(page, "Download the report")
    assert re.search(
        rf"{deaths} [^.]*(competing|without progression)", download.value.path().read_text()
    )
