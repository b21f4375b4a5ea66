import json

import pandas as pd
import pytest
from click.testing import CliRunner
from lifelines.utils import concordance_index

from consurv.methods import METHODS
from consurv_dashboard.cli import main
from tests.simulate import clinical_cohort

pytestmark = pytest.mark.slow
OUTCOME = ("--time", "months", "--event", "death")


def consurv(*arguments):
    return CliRunner().invoke(main, [str(part) for part in arguments], catch_exceptions=False)


@pytest.fixture(scope="module")
def cohort_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("commands") / "cohort.csv"
    clinical_cohort(250).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def trained(cohort_file):
    folder = cohort_file.with_name("study")
    result = consurv(
        "train", cohort_file, *OUTCOME, "--out", folder, "--horizon", 36, "--repeats", 2, "--json"
    )
    return folder, json.loads(result.stdout)


def test_export_has_a_row_a_patient_whose_risks_rank_as_train_said(trained, tmp_path):
    folder, summary = trained
    assert consurv("export", folder, "--out", tmp_path / "out.csv").exit_code == 0
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table) == ["id", "fold", "time", "event", "risk", "umap_x", "umap_y"]
    assert list(table["id"]) == list(clinical_cohort(250)["id"])
    assert summary["horizon"] == 36
    pooled = concordance_index(table["time"], -table["risk"], table["event"])
    assert pooled == pytest.approx(summary["c_index"], abs=0.02)


def test_compare_runs_every_method_on_the_folds_of_train(cohort_file, trained):
    result = consurv("compare", cohort_file, *OUTCOME, "--horizon", 36, "--repeats", 2, "--json")
    methods = {method["name"]: method for method in json.loads(result.stdout)["methods"]}
    assert list(methods) == list(METHODS)
    assert methods["ConSurv"]["c_index"] == trained[1]["c_index"]
    for method in methods.values():
        assert all(0 <= method[key] <= 1 for key in ("c_index", "ibs", "ddc", "d_calibration_p"))


def test_no_output_replaces_an_input_or_a_part_of_a_study(cohort_file, trained):
    folder, before = trained[0], cohort_file.read_bytes()
    part = next(folder.glob("data-*/patients.parquet"))
    for arguments in [
        ("train", cohort_file, *OUTCOME, "--out", cohort_file),
        ("train", cohort_file, *OUTCOME, "--out", cohort_file.parent),
        ("export", folder, "--out", folder / "study.json"),
        ("export-model", folder, "--out", part),
    ]:
        result = consurv(*arguments)
        assert (result.exit_code, "Choose another name" in result.stderr) == (2, True)
    assert cohort_file.read_bytes() == before


def test_a_leaking_predictor_that_was_put_back_is_named_with_every_result(tmp_path):
    frame = clinical_cohort(250)
    file, study, model, out = (tmp_path / name for name in ("c.csv", "study", "model", "out"))
    frame.assign(quarters=frame["months"] / 3).to_csv(file, index=False)
    warning = 'include "quarters", put back'
    trained = consurv(
        "train", file, *OUTCOME, "--include", "quarters", "--repeats", 1, "--out", study
    )
    assert warning in trained.stdout
    assert warning in consurv("export", study, "--out", out).stderr
    consurv("export-model", study, "--out", model)
    assert warning in consurv("predict", model, file, "--at", 12, "--out", out).stderr
    consurv("report", study, "--out", out)
    assert "put back despite signs of telling the outcome" in out.read_text()
