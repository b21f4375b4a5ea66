"""The main job as a new user meets it: upload, train, and the three pictures."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from consurv.methods import MAIN
from consurv.study.store import load_study
from consurv_dashboard.workspace import library
from tests.browser.driving import Dashboard, go_to, main_text
from tests.browser.exploring import downloaded, pick


def test_an_upload_becomes_a_map_subgroup_curves_and_a_patients_risk(tmp_path, visit, cohort_file):
    file = pd.read_csv(cohort_file)
    with Dashboard(tmp_path) as dashboard:
        page = visit(dashboard.url)
        page.locator("input[type=file]").set_input_files(cohort_file)
        expect(page.get_by_text(f"{file['death'].sum()} of 400 patients had")).to_be_visible()
        page.get_by_role("button", name="Continue to Train").click()
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_text("Training is finished")).to_be_visible()
        with dashboard.library():
            study = load_study(library.entries()[0].study_folder)
        c_index = study.comparison.method(MAIN).c_index.value
        assert c_index > 0.65
        expect(page.get_by_test_id("stMetricValue").first).to_have_text(f"{c_index:.3f}")

        go_to(page, "Embedding")
        plot = page.locator(".js-plotly-plot").first
        expect(plot).to_contain_text("Censored")
        study = load_study(study.folder)  # the map comes after the other results
        drawn = plot.evaluate(
            "plot => plot._fullData.filter(t => t.customdata && t.x).flatMap(t => Array.from(t.x))"
        )
        np.testing.assert_allclose(sorted(drawn), np.sort(study.maps[MAIN].xy[:, 0]), atol=0.01)
        assert f"{study.maps[MAIN].concordance.value:.3f}" in main_text(page)

        go_to(page, "Subgroups")
        pick(page, "Split by", "stage")
        groups = downloaded(page).set_index("Group")
        assert groups["Patients"].to_dict() == file["stage"].value_counts().to_dict()
        assert groups["Gap"].max() < 8

        go_to(page, "Patient")
        alive = round(100 * (1 - study.held_out_risk()[0]))
        expect(page.get_by_text(f"about {alive} are expected to be alive")).to_be_visible()
