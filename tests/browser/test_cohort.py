"""The Cohort page: defining a cohort, and never losing the work."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser import exploring
from tests.browser.driving import click, go_to, main_text, shows, upload
from tests.browser.exploring import enter, press
from tests.simulate import clinical_cohort

MORE = "More: filters, competing events, delayed entry and groups"


def choose(page, label, option):
    box = page.get_by_test_id("stMain").locator('[data-testid$="box"], [data-testid$="Select"]')
    field = box.filter(has=page.get_by_text(label, exact=True)).locator("input")
    exploring.choose(field, option, typed=option.split(" (")[0])
    page.evaluate("document.activeElement.blur()")  # a list of several stays open


def test_the_work_outlasts_errors_pages_refreshes_uploads_and_other_studies(
    dashboard, visit, study_folder
):
    other, unwanted = (dashboard.add_study(study_folder, name) for name in ("other", "unwanted"))
    page = visit(f"{dashboard.owner_url}&link={unwanted.link}")
    go_to(page, "Cohort")
    mended = clinical_cohort(200).assign(constant=1)
    mended["status"] = mended.pop("death") + 1
    frame = mended.copy()
    frame.loc[:2, "months"] = None
    events = (frame["status"] == 2).sum()
    sentence = f"{(frame['status'][3:] == 2).sum()} of 197 patients had the event (status = 2"
    upload(page, "coded.csv", frame)
    shows(page, 'Which value of "status" means that the patient had the event?')
    press(page, f"2 ({events} rows)")
    shows(page, sentence)
    left_out = exploring.downloaded(page, "Download the rows left out")
    assert list(left_out["id"]) == list(frame["id"][:3])
    assert set(left_out["Why left out"]) == {"Outcome missing"}
    choose(page, "Predictors (4)", "constant")
    shows(page, '"constant" was put back')

    def all_is_as_it_was():
        shows(page, sentence)
        shows(page, "Predictors (5)")

    choose(page, "Time", "stage")
    shows(page, 'The time column "stage" holds text')
    shows(page, "Leave out")  # a refusal leaves the controls in reach
    click(page, "Undo the last change")
    choose(page, "Status", "treated")
    assert sentence not in main_text(page)
    choose(page, "Status", "status")
    all_is_as_it_was()

    upload(page, "letter.pdf", "%PDF-1.7\n\0\1\2")
    shows(page, "coded.csv is still in hand")
    all_is_as_it_was()

    go_to(page, "Studies")
    page.locator(f".st-key-Delete-{unwanted.id} button").click()
    click(page, "Delete for good")
    page.locator(f".st-key-open-{other.id} button").click()
    shows(page, "Training is finished")
    go_to(page, "Cohort")
    page.reload()
    all_is_as_it_was()
    assert "?" not in page.url

    upload(page, "mended.csv", mended)
    shows(page, f"{events} of 200 patients had the event (status = 2")
    shows(page, "Predictors (5)")
    click(page, "Continue to Train")
    shows(page, "mended.csv has 200 patients")
    expect(page.get_by_role("button", name="Train", exact=True)).to_be_visible()
    assert "Training is finished" not in main_text(page)
    press(page, "Advanced settings")
    enter(page, "Seed", "7")
    go_to(page, "Cohort")
    page.get_by_role("combobox", name="Predictors (5)").press("Backspace")
    shows(page, "Predictors (4)")
    go_to(page, "Train")
    expect(page.get_by_label("Seed", exact=True)).to_have_value("7")

    go_to(page, "Cohort")
    upload(page, "another study.csv", mended[["months", "status"]].assign(weight=mended["age"]))
    shows(page, "Which value of")  # it may code its status the other way round
    assert "patients had the event" not in main_text(page)
    click(page, "Discard")
    assert "another study" not in main_text(page)


def test_a_cohort_is_defined_on_the_page(page):
    random = np.random.default_rng(1)
    frame = clinical_cohort(300)
    status = frame.pop("death") * random.choice([1, 2], 300)
    frame = frame.assign(
        status=status,
        bmi=np.where(np.arange(300) < 9, 999, random.normal(26, 4, 300).round(1)),
        family=random.integers(0, 150, 300),
        waited=(frame["months"] * random.uniform(0, 0.5, 300)).round(2),
    )
    upload(page, "rich.csv", frame)
    press(page, f"1 ({(status == 1).sum()} rows)")
    shows(page, "Which other values")
    page.get_by_text(f"2 ({(status == 2).sum()} rows)").last.click()
    shows(page, f"and {(status == 2).sum()} a competing event")
    shows(page, "Aalen-Johansen")
    predictors, onwards = (
        page.get_by_text(text).bounding_box()["y"] for text in ("Predictors (", "Continue to Train")
    )
    assert predictors < onwards

    press(page, MORE)
    press(page, "Join it to the event")
    shows(page, f"{(status > 0).sum()} of 300 patients")
    choose(page, "Keep only the rows where", "age")
    choose(page, "Comparison", "≥")
    page.get_by_label("Value", exact=True).fill("50")  # and no Enter
    click(page, "Add")
    shows(page, f"of {(frame['age'] >= 50).sum()} patients with age >= 50")
    shows(page, "Left out: not age >= 50")
    click(page, "age >= 50")
    shows(page, "of 300 patients")

    choose(page, "Group of related rows", "family")
    shows(page, "Predictors (6)")
    choose(page, "Delayed entry", "waited")
    shows(page, "Counted from the origin")
    expect(page.locator(".js-plotly-plot")).to_have_count(2)

    press(page, "More: keep only a few, categories and missing codes")
    notes = page.get_by_test_id("stMain").get_by_role("listitem").filter(has_text="999")
    expect(notes).to_have_count(1)
    choose(page, "Columns in which a code such as 999 is a real value", "bmi")
    expect(notes).to_have_count(0)
    choose(page, "Keep only these predictors", "stage")
    shows(page, "Predictors (2)")  # with the entry

    stacked = clinical_cohort(100).assign(endpoint="first")
    upload(page, "long.csv", pd.concat([stacked, stacked.assign(endpoint="second", months=1.5)]))
    click(page, "endpoint=first (100 rows)")
    shows(page, f"{stacked['death'].sum()} of 100 patients")

    rows = [f"0{1 + i % 9}/02/2020,0{1 + i % 9}/03/2020,{i % 2},{i * 7 % 41}" for i in range(40)]
    upload(page, "dates.csv", "\n".join(["seen,left,**died**,![](x)", *rows]))
    press(page, "Dates")
    choose(page, "Start date", "seen")
    choose(page, "End date", "left")
    shows(page, "Does the day or the month come first")
    click(page, "day-first")
    shows(page, "20 of 40 patients had the event (death: **died** = 1; timed from seen to left)")
    shows(page, "median survival 29 days.")
    expect(page.get_by_test_id("stMain").locator("img")).to_have_count(0)


def test_a_large_file_stays_off_the_disk_and_downloads_ten_times(dashboard, page):
    frame = clinical_cohort(300).assign(letter="Jane Doe " * 3000)
    frame.loc[60:, "months"] = None
    before = dashboard.log.read_text().count("TEMPORARY FILE")
    upload(page, "large.csv", frame)
    shows(page, "of 60 patients")
    for _ in range(10):  # a browser has six connections
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the rows left out").click()
        assert download.value.path().stat().st_size > 6_000_000
    assert dashboard.log.read_text().count("TEMPORARY FILE") == before
    kept = (path for path in dashboard.home.rglob("*") if path.is_file())
    assert not any(b"Jane Doe" in path.read_bytes() for path in kept)
