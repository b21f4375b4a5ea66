"""The Patient page, with its numbers checked against the Python API."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import consurv
from tests.browser.driving import go_to, main_text, settle
from tests.browser.exploring import choose, press
from tests.simulate import clinical_cohort


@pytest.fixture
def study(trained_study):
    return trained_study


@pytest.fixture
def page(study_page):
    go_to(study_page, "Patient")
    return study_page


def answer(page):
    return page.locator(".st-key-answer")


def field(page, role, name):
    return page.get_by_role(role, name=re.compile(rf"(^|\. ){name}( \(|$)")).first


def enter(page, role, name, text):
    box = field(page, role, name)
    if role == "combobox":
        choose(box, re.compile(rf"^(Add: )?{text}$"), text)
        return
    box.fill(text)
    box.press("Enter")
    settle(page)


def saved(page, button, path):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).filter(visible=True).first.click()
    download.value.save_as(path)
    return path


def alive(risk):
    return f"about {round(100 * (1 - risk))} are expected to be alive"


def test_a_cohort_patient_is_explained_changed_and_printed(page, study, visit, tmp_path):
    enter(page, "combobox", "Patient", study.cohort.ids[17])
    own = study.held_out_risk()[17]
    expect(answer(page)).to_contain_text(f"{alive(own)} at 5 years")
    expect(answer(page)).not_to_contain_text("networks behind")
    assert study.cohort.ids[17] not in page.url

    effects = pd.read_csv(saved(page, "every contribution", tmp_path / "effects.csv"))
    assert study.held_out_risk().mean() + effects["effect"].sum() == pytest.approx(own, abs=1e-5)

    enter(page, "spinbutton", "age", "33")
    younger = study.cohort.predictors[17:18].assign(age=33.0)
    changed = f"{study.model().risk(younger, 60, study.fold[17])[0]:.0%} instead of {own:.0%}"
    what_if = page.locator(".st-key-what-if")
    expect(what_if).to_contain_text(changed)
    expect(page.locator(".legendtext", has_text="With the changes")).to_be_visible()
    assert "association, not the effect of a treatment" in main_text(page)

    sheet = visit(None)
    sheet.goto(saved(page, "Printable summary", tmp_path / "summary.html").as_uri())
    for words in (alive(own), changed, "For research use only"):
        expect(sheet.locator("main")).to_contain_text(words)
    expect(sheet.locator("#reasons .bar")).to_have_count(4)
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", sheet.pdf(format=paper))) == 1

    press(page, "Undo the changes")
    expect(what_if).to_contain_text("Change a value")
    enter(page, "spinbutton", "age", "33")
    enter(page, "combobox", "Patient", study.cohort.ids[18])
    expect(what_if).to_contain_text("Change a value")

    enter(page, "combobox", "Model", "CoxPH")
    page.set_viewport_size({"width": 820, "height": 1180})
    press(page, "Hazard")
    page.reload()
    expect(answer(page)).to_contain_text(alive(study.held_out_risk(method="CoxPH")[18]))
    expect(page.get_by_text("Events per 100 at risk, per year")).to_be_visible()
    settle(page)
    widths = [plot.bounding_box()["width"] for plot in page.get_by_test_id("stPlotlyChart").all()]
    assert len(widths) == 5 and all(400 < width < 820 for width in widths)


def test_new_patients_are_flagged_printed_as_shown_and_cleared(page, study, tmp_path):
    def said(age, time=60):
        frame = pd.DataFrame({"age": [age], "stage": "I", "treated": None, "marker": np.nan})
        return alive(study.model().risk(frame, time)[0])

    press(page, "New patient")
    assert "Enter at least one value" in main_text(page)
    enter(page, "spinbutton", "age", "60")
    expect(answer(page)).to_contain_text("stage is unknown, and its plausible values give a risk")
    enter(page, "combobox", "stage", "I")
    enter(page, "spinbutton", "age", "130")
    expect(answer(page)).to_contain_text(said(130))
    expect(answer(page)).to_contain_text("age is 130, outside the study's range")
    expect(answer(page)).to_contain_text("Unknown: treated and marker")
    expect(answer(page)).to_contain_text("not a confidence interval")

    for age in range(45, 75, 3):
        field(page, "spinbutton", "age").fill(str(age))  # and no Enter
        assert said(age) in saved(page, "Printable summary", tmp_path / "sheet.html").read_text()
        expect(answer(page)).to_contain_text(said(age))

    expect(page.get_by_text("At (years)")).to_be_visible()
    for typed, months in (("2.5", 30), ("18 months", 18)):
        enter(page, "combobox", "At", typed)
        expect(answer(page)).to_contain_text(f"{said(72, months)} at {months} months")
    enter(page, "combobox", "At", "365")
    expect(page.get_by_text("no risk at 365 years: past the longest follow-up")).to_be_visible()

    press(page, "Clear for the next patient")
    expect(field(page, "spinbutton", "age")).to_have_value("")
    assert "Enter at least one value" in main_text(page)


def test_a_file_of_patients_gives_risks_and_the_study_a_calculator(page, study, tmp_path):
    frame = pd.concat([clinical_cohort(3, seed=4), clinical_cohort(400)[5:6]])
    frame.to_csv(tmp_path / "new.csv", index=False)
    press(page, "File of patients")
    page.locator("input[type=file]").set_input_files(tmp_path / "new.csv")
    expect(page.get_by_text("given their held-out risk: 1")).to_be_visible()
    settle(page)
    risks = pd.read_csv(saved(page, "Download as CSV", tmp_path / "risks.csv"))
    assert list(risks["in_study"]) == [0, 0, 0, 1]
    expected = [study.model().risk(frame[:1], 60)[0], study.held_out_risk()[5]]
    np.testing.assert_allclose(risks["risk_60"][[0, 3]], expected, atol=1e-6)

    press(page, "Calculator")
    page.get_by_label("Title").fill("Our model")
    calculator = saved(page, "Download the calculator", tmp_path / "calculator.html").read_text()
    assert calculator == consurv.calculator(study, title="Our model")
