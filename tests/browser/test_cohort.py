import pandas as pd
from playwright.sync_api import expect

from tests.browser import exploring
from tests.browser.driving import go_to, main_text, settle
from tests.simulate import clinical_cohort


def upload(page, name, frame):
    text = frame if isinstance(frame, str) else frame.to_csv(index=False)
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_test_id("stMain")).to_contain_text(name)
    settle(page)


def choose(page, label, option):
    box = page.get_by_test_id("stMain").locator('[data-testid$="box"], [data-testid$="Select"]')
    field = box.filter(has=page.get_by_text(label, exact=True)).locator("input")
    exploring.choose(field, option, typed=option)


def shows(page, text):
    expect(page.get_by_test_id("stMain")).to_contain_text(text)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_an_example_is_read_back_and_handed_to_train(page):
    page.get_by_role("button", name="Rotterdam").click()
    shows(page, "1,670 of 2,982 patients had the event (recurrence or death")
    shows(page, "Predictors (8)")
    expect(page.locator(".js-plotly-plot")).to_contain_text("Free of recurrence or death")
    page.get_by_role("button", name="Continue to Train").click()
    shows(page, "2,982 patients")
    expect(page.locator("h1")).to_have_text("Train")


def test_a_question_is_a_choice_that_outlasts_errors_and_pages_but_not_the_file(page):
    frame = clinical_cohort(200)
    frame["status"] = frame.pop("death") + 1
    frame.loc[:2, "months"] = None
    events = (frame["status"] == 2).sum()
    sentence = f"{(frame['status'][3:] == 2).sum()} of 197 patients had the event (status = 2)"
    upload(page, "coded.csv", frame)
    shows(page, 'Which value of "status" means that the patient had the event?')
    page.get_by_text(f"2 ({events} rows)").click()
    shows(page, sentence)

    with page.expect_download() as download:
        page.get_by_role("button", name="Download the rows left out").click()
    left_out = pd.read_csv(download.value.path())
    assert list(left_out["id"]) == list(frame["id"][:3])
    assert set(left_out["Why left out"]) == {"Outcome missing"}

    choose(page, "Time", "stage")
    shows(page, 'The time column "stage" holds text')
    choose(page, "Time", "months")
    go_to(page, "Studies")
    go_to(page, "Cohort")
    shows(page, sentence)

    upload(page, "again.csv", frame)
    shows(page, "Which value of")
    assert "patients had the event" not in main_text(page)


def test_dates_ask_their_order_and_names_stay_text(page):
    rows = [f"0{1 + i % 9}/02/2020,0{1 + i % 9}/03/2020,{i % 2},{i * 7 % 11}" for i in range(40)]
    upload(page, "dates.csv", "\n".join(["seen,left,**died**,![](x)", *rows]))
    page.get_by_text("Dates", exact=True).click()
    choose(page, "Start date", "seen")
    choose(page, "End date", "left")
    shows(page, "Does the day or the month come first")
    page.get_by_role("button", name="day-first").click()
    shows(page, "20 of 40 patients had the event (death: **died** = 1); median survival 29 days.")
    expect(page.get_by_test_id("stMain").locator("img")).to_have_count(0)


def test_stacked_endpoints_ask_which_rows_and_a_column_can_be_put_back(page):
    frame = clinical_cohort(100).assign(endpoint="first", constant=1)
    upload(page, "long.csv", pd.concat([frame, frame.assign(endpoint="second", months=1.5)]))
    page.get_by_role("button", name="endpoint=first (100 rows)").click()
    shows(page, f"{frame['death'].sum()} of 100 patients")
    choose(page, "Predictors (4)", "constant")
    shows(page, "Predictors (5)")
    shows(page, '"constant" was put back')
