"""The Subgroups page, with its numbers checked against independent calculations."""

import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from playwright.sync_api import expect

import consurv
from tests.browser.driving import go_to, main_text
from tests.browser.exploring import downloaded, enter, lasso, options_of, pick, press
from tests.simulate import clinical_cohort

COLUMN = "![](x.png) <b>*stage*</b> :red[%{x}]"
LEVELS = {"I": '<a href="x">I</a>', "II": "=1+1", "III": "[III](x) $a$"}


def test_typed_cuts_and_a_second_method(study_page, trained_study):
    page, study = study_page, trained_study
    go_to(page, "Subgroups")
    assert downloaded(page)["Patients"].between(128, 138).tolist() == [True] * 3

    pick(page, "Split by", "age")
    enter(page, "Or cut at", "sixty")
    assert '"sixty" is not a number' in main_text(page)
    enter(page, "Or cut at", "1,000")
    assert '"1,000" could be one number or several cuts' in main_text(page)
    enter(page, "Or cut at", "60, 82")
    press(page, "CoxPH")
    expect(page.locator(".legend2")).to_contain_text("Predicted by CoxPH")
    age = study.cohort.predictors["age"].to_numpy()
    assert f"Tiny group: ≥ 82 ({(age >= 82).sum()} patients)" in main_text(page)

    table, young = downloaded(page).set_index(["Group", "Method"]), age < 60
    times = np.linspace(0, study.horizon, 2000)
    observed = KaplanMeierFitter().fit(
        study.cohort.outcome.time[young], study.cohort.outcome.event[young]
    )
    for method in ("ConSurv", "CoxPH"):
        predicted = study.methods[method].curves.event_free(times)[young].mean(axis=0)
        gap = 100 * np.abs(observed.predict(times).to_numpy() - predicted).mean()
        assert table.loc[("< 60", method), "Gap"] == pytest.approx(gap, abs=0.02)
        assert table.loc[("< 60", method), "Patients"] == young.sum()

    assert " ".join(consurv.compare_groups(study, "age", cuts=[60, 82]).finding()) in main_text(
        page
    )
    pick(page, "Compare with", "60 to < 82")
    expected = consurv.compare_groups(study, "age", cuts=[60, 82], reference="60 to < 82").table()
    assert downloaded(page, nth=1)["difference"][0] == pytest.approx(expected["difference"][0])

    press(page, "Who is in each group (Table 1)")
    assert any("60 to < 82" in name for name in downloaded(page, nth=2).columns)

    press(page, "A panel a group")
    go_to(page, "Embedding")
    go_to(page, "Subgroups")
    expect(page.get_by_label("Or cut at", exact=True)).to_have_value("60, 82")
    expect(page.locator(".annotation").first).to_have_text(f"< 60{young.sum()} patients")


def test_an_awkward_cohort_on_a_tablet(visit, dashboard, tmp_path):
    """Markup for names, a competing event, and a copy of the outcome that was put back."""
    frame = clinical_cohort(200)
    frame["stage"], frame["quarters"] = frame["stage"].map(LEVELS), frame["months"] / 3
    frame["death"] = np.where(frame["death"], "relapse", np.resize(["alive", "died"], 200))
    frame = frame.rename(columns={"stage": COLUMN})
    options = {"event_value": "relapse", "competing_value": "died", "include": "quarters"}
    cohort = consurv.read_cohort(frame, time="months", event="death", **options)
    study = consurv.train(cohort, repeats=1, progress=False)
    study.save(tmp_path / "study")
    page = visit(dashboard.link_to(dashboard.add_study(tmp_path / "study")))
    page.set_viewport_size({"width": 820, "height": 1400})

    for title, control in (("Subgroups", "Split by"), ("Embedding", "Colour by")):
        go_to(page, title)
        before = main_text(page)
        assert ("quarters" in options_of(page, control)) == (title == "Embedding")
        pick(page, control, COLUMN)
        expect(page.locator(".legendtitletext")).to_have_text(COLUMN)
        assert set(LEVELS.values()) <= set(page.locator(".legendtext").all_text_contents())
        shown = "Death without recurrence" if title == "Embedding" else "Observed (Aalen-Johansen)"
        assert shown in before
        assert 'The predictors include "quarters"' in main_text(page)

    xy = study.maps["ConSurv"].xy
    (left, bottom), (right, top) = xy.min(axis=0), xy.max(axis=0)
    lasso(page, [(left, bottom), (right, bottom), (left, top)])
    main = page.get_by_test_id("stMain")
    expect(main.locator("img, .js-plotly-plot .main-svg a")).to_have_count(0)
    assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
