"""`consurv score`, `validate`, `recalibrate` and `table-one`."""

import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import consurv
from consurv.evaluation.measures import HORIZON_MEASURES
from consurv.evaluation.scores import score_at
from consurv.present.centres import centres_json, centres_options
from consurv.present.validation import validation_options
from consurv.study.records import Settings
from consurv.study.run import run_study
from consurv.validation import store
from consurv_dashboard.cli import main

ASSETS = Path(__file__).parents[2] / "assets"
OUTCOME = ("--time", "months", "--event", "death")
VALIDATE = ("validate", "study", "second.csv", *OUTCOME)


@pytest.fixture(autouse=True)
def files(copied, second, monkeypatch):
    monkeypatch.chdir(copied.parent)
    second[:300].to_csv("second.csv", index=False)


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def printed(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def test_score_prints_the_ten_measures_as_json_alone(second):
    second.assign(risk=second["age"] / 150).to_csv("risks.csv", index=False)
    options = ("score", "risks.csv", *OUTCOME, "--risk", "risk", "--at")
    summary = printed(*options, 48)
    expected = score_at(second["months"], second["death"], second["age"] / 150, 48)
    for key, estimate in expected.measures.items():
        found = [summary[key][part] for part in ("value", "low", "high")]
        assert found == pytest.approx([estimate.value, estimate.low, estimate.high])
    beside = run(*options, 48, "--beside", "study").stdout
    assert "Harrell's C" in beside
    assert "ConSurv predicted" in beside
    assert "latest supported horizon" in run(*options, 480, status=2).stderr


def test_validate_maps_columns_and_levels_and_can_be_repeated(second, copied, trained_study):
    plain = printed(*VALIDATE, "--at", 48, "--no-save")
    assert all(plain[key] == plain["external"]["ConSurv"][key] for key in HORIZON_MEASURES)
    assert store.load_validations(copied, trained_study.id) == ([], [])

    other = second[:300].rename(columns={"age": "a=b"}).replace({"treated": {"yes": "ja, 1"}})
    other.to_csv("second.csv", index=False)
    assert "--map" in run(*VALIDATE, status=2).stderr
    mapping = ("--map", "age=a=b", "--map-level", "treated", "ja, 1", "yes")
    assert "ConSurv, external" in run(*VALIDATE, "--at", 48, *mapping).stdout
    (stored,), _ = store.load_validations(copied, trained_study.id)
    again = printed(*VALIDATE[:3], *validation_options(stored))
    assert again["brier"]["value"] == pytest.approx(plain["brier"]["value"], abs=1e-6)
    assert "replaces the earlier result" in again["notices"][-1]


def test_validate_asks_for_a_unit_and_takes_the_answer(second):
    second.assign(time=second["months"] / 12).drop(columns="months").to_csv("years.csv")
    options = ("validate", "study", "years.csv", "--time", "time", "--event", "death", "--json")
    refused = run(*options, status=2)
    assert refused.stdout == ""
    assert "--unit" in refused.stderr
    answered = run(*options, "--unit", "years")
    assert "converted from years to months" in answered.stderr
    assert json.loads(answered.stdout)["horizon"] == 60


def test_leaving_out_is_printed_and_kept_with_the_study(copied, trained_study):
    summary = printed("validate", "study", "--leave-out", "treated")
    assert [group["name"] for group in summary["groups"]] == ["no", "yes"]
    assert all(group.keys() > {"patients", *HORIZON_MEASURES} for group in summary["groups"])
    assert summary["groups"][0]["observed_expected"]["value"] > 1  # fitted to the treated alone
    (stored,), _ = store.load_centres(copied, trained_study.id)
    assert centres_json(stored) == summary
    assert (
        "Pooled over 2" in run("validate", "study", *centres_options(stored)[:-1], "CoxPH").stdout
    )
    for wrong in (VALIDATE[:2], (*VALIDATE, "--leave-out", "treated")):
        assert "either FILE" in run(*wrong, status=2).stderr


def test_a_recalibration_is_kept_and_goes_with_its_validation(second, copied, trained_study):
    second.assign(months=second["months"] * 0.6).to_csv("second.csv", index=False)
    run(*VALIDATE)
    assert (
        "is an input" in run("recalibrate", *VALIDATE[1:], "--out", "second.csv", status=2).stderr
    )
    assert "multiplied by" in run("recalibrate", *VALIDATE[1:], "--out", "new.consurv").stdout
    (update,), _ = store.load_recalibrations(copied, trained_study.id)
    assert update.recalibration == consurv.load("new.consurv").recalibration
    assert "flatters" in run("validate", "new.consurv", *VALIDATE[2:]).stderr
    run(*VALIDATE)
    assert store.load_recalibrations(copied, trained_study.id) == ([update], [])
    run(*VALIDATE, "--map-level", "stage", "I", "II")
    assert store.load_recalibrations(copied, trained_study.id) == ([], [])
    store.save_result(update, copied, trained_study.id)
    (validation,), _ = store.load_validations(copied, trained_study.id)
    store.remove_result(validation, copied, trained_study.id)
    assert store.load_recalibrations(copied, trained_study.id) == ([], [])


def test_table_one_of_a_study_or_a_file(trained_study):
    run("table-one", "study", "--by", "stage", "--out", "table.csv")
    written = pd.read_csv("table.csv", dtype=str, keep_default_na=False)
    assert (
        written.to_numpy().tolist() == consurv.table_one(trained_study, "stage").to_numpy().tolist()
    )
    assert "age: ≥ 65" in run("table-one", "second.csv", "--by", "age", "--cut", 65).stdout


def test_a_model_travels_from_rotterdam_to_gbsg_without_its_study():
    rotterdam = consurv.read_cohort(ASSETS / "rotterdam.csv")
    study = run_study(rotterdam, Settings(repeats=1), with_map=False)
    consurv.export_model(study, "model.consurv")
    validated = printed("validate", "model.consurv", ASSETS / "gbsg.csv")
    assert validated["patients"] == 686
    assert validated["harrell_c"]["value"] > 0.65
    update = printed("recalibrate", "model.consurv", ASSETS / "gbsg.csv", "--out", "gbsg.consurv")
    assert update["before"]["brier"] == pytest.approx(validated["brier"], abs=1e-6)
    assert update["after"]["observed_expected"]["value"] == pytest.approx(1, abs=0.1)
    run("predict", "gbsg.consurv", ASSETS / "gbsg.csv", "--at", 1826, "--out", "risks.csv")
    risks = pd.read_csv("risks.csv")["risk_1826"]
    assert risks.mean() == pytest.approx(update["after"]["expected"], abs=0.01)
    run("calculator", "gbsg.consurv", "--out", "gbsg.html")
    assert "686 patients" in Path("gbsg.html").read_text()
