"""The Patient page, with its numbers checked against the Python API."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from consurv.study.store import load_study
from tests.browser.driving import go_to, main_text, settle
from tests.browser.exploring import choose, press
from tests.simulate import clinical_cohort


@pytest.fixture(scope="module")
def study(study_folder):
    return load_study(study_folder)


@pytest.fixture
def page(study_page):
    go_to(study_page, "Patient")
    return study_page


def answer(page):
    return page.locator(".st-key-answer")


def enter(page, role, name, text):
    field = page.get_by_role(role, name=re.compile(rf"(^|\. ){name}( \(|$)")).first
    if role == "combobox":
        choose(field, re.compile(rf"^(Add: )?{text}$"), text)
        return
    field.fill(text)
    field.press("Enter")
    settle(page)


def saved(page, button, path):
    with page.expect_download() as download:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=button).click()
    download.value.save_as(path)
    return path


def risk(study, frame, time, fold=-1):
    return study.model().risk(frame, time, fold)[0]


def alive(risk):
    return f"about {round(100 * (1 - risk))} are expected to be alive"


def test_a_cohort_patient_is_explained_and_changed(page, study, tmp_path):
    enter(page, "combobox", "Patient", study.cohort.ids[17])
    own = study.held_out_risk()[17]
    expect(answer(page)).to_contain_text(f"{alive(own)} at 5 years")
    expect(answer(page)).to_contain_text("not a confidence interval")
    assert study.cohort.ids[17] not in page.url

    effects = pd.read_csv(saved(page, "every contribution", tmp_path / "effects.csv"))
    assert study.held_out_risk().mean() + effects["effect"].sum() == pytest.approx(own, abs=1e-5)

    enter(page, "spinbutton", "age", "33")
    younger = study.cohort.predictors[17:18].assign(age=33.0)
    changed = risk(study, younger, study.horizon, study.fold[17])
    expect(page.locator(".st-key-what-if")).to_contain_text(f"{changed:.0%} instead of {own:.0%}")
    expect(page.locator(".legendtext", has_text="With the changes")).to_be_visible()
    assert "association, not the effect of a treatment" in main_text(page)

    enter(page, "combobox", "Patient", study.cohort.ids[18])
    expect(page.locator(".st-key-what-if")).to_contain_text("Change a value")


def test_a_new_patient_starts_unknown_and_odd_values_are_flagged(page, study):
    press(page, "New patient")
    assert "Enter at least one value" in main_text(page)
    enter(page, "spinbutton", "age", "130")
    enter(page, "combobox", "stage", "I")
    frame = pd.DataFrame({"age": [130.0], "stage": "I", "treated": None, "marker": np.nan})
    expect(answer(page)).to_contain_text(alive(risk(study, frame, study.horizon)))
    expect(answer(page)).to_contain_text("age is 130, outside the study's range")
    expect(answer(page)).to_contain_text("Unknown: treated and marker")

    enter(page, "combobox", "At", "2.5")
    expect(answer(page)).to_contain_text(f"{alive(risk(study, frame, 30))} at 30 months")
    enter(page, "combobox", "At", "40")
    expect(page.get_by_text("past the longest follow-up")).to_be_visible()


def test_the_summary_prints_on_one_page(page, study, visit, tmp_path):
    sheet = visit(None)
    sheet.goto(saved(page, "Printable summary", tmp_path / "summary.html").as_uri())
    expect(sheet.locator("main")).to_contain_text(alive(study.held_out_risk()[0]))
    expect(sheet.get_by_text("For research use only")).to_be_visible()
    expect(sheet.locator("#reasons .bars .point")).to_have_count(4)
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", sheet.pdf(format=paper))) == 1


def test_a_file_of_patients_gives_a_file_of_risks(page, study, tmp_path):
    frame = pd.concat([clinical_cohort(3, seed=4), clinical_cohort(400)[5:6]])
    frame.to_csv(tmp_path / "new.csv", index=False)
    press(page, "File of patients")
    page.locator("input[type=file]").set_input_files(tmp_path / "new.csv")
    expect(page.get_by_text("given their held-out risk: 1")).to_be_visible()
    settle(page)
    risks = pd.read_csv(saved(page, "Download as CSV", tmp_path / "risks.csv"))
    assert list(risks["in_study"]) == [0, 0, 0, 1]
    expected = [risk(study, frame[:1], 60), study.held_out_risk()[5]]
    np.testing.assert_allclose(risks["risk_60"][[0, 3]], expected, atol=1e-6)


def test_on_a_tablet_the_curves_keep_their_width(page):
    page.set_viewport_size({"width": 820, "height": 1180})
    press(page, "Hazard")
    expect(page.get_by_text("Events per 100 at risk, per year")).to_be_visible()
    widths = [plot.bounding_box()["width"] for plot in page.get_by_test_id("stPlotlyChart").all()]
    assert len(widths) == 5 and all(400 < width < 820 for width in widths)
