import pandas as pd
from playwright.sync_api import expect

import consurv
from tests.browser.driving import click, go_to, main_text, settle, shows, upload
from tests.browser.exploring import choose, enter, pick, press
from tests.simulate import clinical_cohort


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


def test_a_cohort_is_mapped_validated_and_kept(visit, dashboard, study_folder):
    link = dashboard.link_to(dashboard.add_study(study_folder))
    page = visit(link)
    go_to(page, "Validate")
    upload(page, "same.csv", clinical_cohort(400))
    shows(page, "none is left to validate on")

    frame = pd.concat([clinical_cohort(400)[:30], clinical_cohort(500, seed=1)])
    frame["time"] = frame.pop("months") / 12
    frame = frame.rename(columns={"age": "alter"}).replace({"stage": {"III": "**late**"}})
    upload(page, "other.csv", frame)
    expect(page.get_by_role("button", name="Validate", exact=True)).to_have_count(0)
    matching = page.get_by_test_id("stExpander").filter(has_text="Match the columns")
    choose(matching.get_by_role("combobox").first, "alter")
    pick(page, "late", "III")
    shows(page, "far apart")
    click(page, "years")
    shows(page, "after leaving out 30")
    click(page, "Validate")
    shows(page, "ConSurv, external")
    expect(page.get_by_text("other.csv: 500 patients")).to_be_in_viewport()
    assert "converted from years to months" in main_text(page)
    assert "never saw" not in main_text(page)

    page.reload()
    settle(page)
    for viewer in (page, visit(link)):
        go_to(viewer, "Validate")
        shows(viewer, "other.csv: 500 patients")
        for name in ("Subgroups", "Map"):
            open_tab(viewer, name)
            expect(viewer.locator(".js-plotly-plot").first).to_be_visible()
            assert ("are not stored" in main_text(viewer)) == (viewer is not page)


def test_a_double_click_removes_one_validation(visit, dashboard, study_folder):
    entry = dashboard.add_study(study_folder)
    for horizon in (24, "3 years", 48):
        consurv.validate(entry.study_folder, clinical_cohort(200, 1), horizon, save=True)
    page = visit(dashboard.owner_url)
    page.goto(dashboard.link_to(entry))
    settle(page)
    go_to(page, "Validate")
    for left, pause in ((2, 0), (1, 700)):
        click(page, "Remove")
        box = page.get_by_role("button", name="Remove it from the study").bounding_box()
        for _ in range(2):
            page.mouse.click(box["x"] + 20, box["y"] + 10)
            page.wait_for_timeout(pause)
        settle(page)
        assert len(list(entry.study_folder.rglob("validation-*"))) == left


def test_a_model_file_is_validated_and_recalibrated_with_no_study(page, trained_study, tmp_path):
    consurv.export_model(trained_study, tmp_path / "model.consurv")
    go_to(page, "Validate")
    page.locator("input[type=file]").set_input_files(tmp_path / "model.consurv")
    shows(page, "death by 5 years")
    frame = clinical_cohort(500, seed=1)
    upload(page, "north.csv", frame.assign(months=frame["months"] * 0.6, treated="unknown here"))
    shows(page, "a value that the model never saw")
    click(page, "They are new values: go on")
    click(page, "Validate")
    open_tab(page, "Recalibrate")
    click(page, "Recalibrate to this site")
    shows(page, "After, cross-validated")
    with page.expect_download() as saved:
        click(page, "Save the new model")
    assert '"north.csv", a cohort of 500' in consurv.load(saved.value.path()).recalibration.site


def test_centres_are_left_out_and_another_model_is_matched_and_scored(study_page):
    page, frame = study_page, clinical_cohort(300, seed=2)
    go_to(page, "Validate")
    press(page, "Leave out centres")
    pick(page, "Column with the centre", "stage")
    click(page, "Refit and score")

    press(page, "Score another model's risks")
    respelt = frame["treated"].map({"yes": "ja", "no": "nein"})
    upload(page, "risks.csv", frame.assign(old_risk=frame["age"] / 150, treated=respelt))
    enter(page, "Horizon (months)", "60")
    table = page.get_by_test_id("stTable")
    expect(table.get_by_text("old_risk", exact=True)).to_be_visible()
    expect(table.get_by_text("ConSurv", exact=True)).to_have_count(0)
    pick(page, "treated = ja", "yes")
    pick(page, "treated = nein", "no")
    expect(table.get_by_text("ConSurv", exact=True)).to_be_visible()

    press(page, "Leave out centres")
    shows(page, "Pooled over 3 centres")
    expect(page.locator(".js-plotly-plot")).to_have_count(1)
    expect(page.get_by_role("button", name="Remove")).to_have_count(0)  # the study is another's
