import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import go_to, main_text, settle
from tests.browser.exploring import choose, pick
from tests.simulate import clinical_cohort


def upload(page, frame, path):
    frame.to_csv(path, index=False)
    page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_text(f"{len(frame):,} rows")).to_be_visible()
    settle(page)


def test_a_cohort_with_other_names_levels_and_unit_is_mapped_and_kept(study_page, tmp_path):
    page = study_page
    frame = pd.concat([clinical_cohort(400)[:30], clinical_cohort(500, seed=1)])
    frame["time"] = frame.pop("months") / 12
    frame = frame.rename(columns={"age": "alter"}).replace({"stage": {"III": "**late**"}})
    go_to(page, "Validate")
    upload(page, frame, tmp_path / "other.csv")
    expect(page.get_by_role("button", name="Validate", exact=True)).to_have_count(0)
    matching = page.get_by_test_id("stExpander").filter(has_text="Match the columns")
    choose(matching.get_by_role("combobox").first, "alter")
    pick(page, "late", "III")
    assert "far apart" in main_text(page)
    page.get_by_role("button", name="years", exact=True).click()
    expect(page.get_by_text("after leaving out 30")).to_be_visible()
    page.get_by_role("button", name="Validate", exact=True).click()
    expect(page.get_by_text("ConSurv, external")).to_be_visible()
    settle(page)
    assert "converted from years to months" in main_text(page)
    assert "never saw" not in main_text(page)

    for kept in (False, True):
        for name in ("Subgroups", "Map"):
            page.get_by_role("tab", name=name).click()
            settle(page)
            expect(page.locator(".js-plotly-plot")).to_have_count(1)
            assert ("are not stored" in main_text(page)) == kept
        page.reload()
        settle(page)
        assert "other.csv: 500 patients" in main_text(page)


def test_the_studys_own_patients_are_refused(study_page, tmp_path):
    go_to(study_page, "Validate")
    upload(study_page, clinical_cohort(400), tmp_path / "same.csv")
    assert "none is left to validate on" in main_text(study_page)


def test_another_models_risks_stand_beside_consurvs(study_page, tmp_path):
    page, frame = study_page, clinical_cohort(300, seed=2)
    go_to(page, "Validate")
    page.get_by_text("Score another model's risks").click()
    settle(page)
    upload(page, frame.assign(old_risk=frame["age"] / 150), tmp_path / "risks.csv")
    horizon = page.get_by_label("Horizon (months)", exact=True)
    horizon.fill("60")
    horizon.press("Enter")
    for name in ("old_risk", "ConSurv"):
        expect(page.get_by_test_id("stTable").get_by_text(name, exact=True)).to_be_visible()
