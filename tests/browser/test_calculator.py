"""The offline calculator, held to the model that was exported with it."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import consurv
from consurv.patient.prognosis import what_if
from consurv.patient.records import new_patient
from consurv.present import patient as words
from consurv.study.recalibration import Recalibration
from consurv_dashboard.cli import main
from tests.explain.studies import prognosis

TIMES = [0.0, 0.7, 12.0, 33.3, 60.0, 90.0]
MARKUP = "<img src=x></script>{when}"


def every_kind_of_column(patients, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.normal(60, 12, patients).round(1),
            "bilirubin": random.lognormal(0, 1.1, patients).round(2),
            "balance": random.normal(0, 1e-3, patients),
            "nodes": random.poisson(1.5, patients),
            "smoker": random.integers(2, size=patients),
            "stage": random.choice(["I", "II", "III"], patients),
            "site": random.choice([f"site {code}" for code in "abcdefghijklmno"], patients),
            MARKUP: random.choice(["no", "unknown", MARKUP], patients),
            "born": pd.Timestamp("1950")
            + pd.to_timedelta(random.integers(9000, size=patients), "D"),
        }
    )
    log_rate = 0.003 * (frame["age"] - 60) ** 2 + 0.7 * np.log(frame["bilirubin"] + 0.01)
    log_rate += frame["smoker"] * (frame["stage"] == "III") + 0.5 * (frame["site"] < "site d")
    rates = np.exp(log_rate), np.exp(0.05 * (frame["age"] - 60))
    times = np.array(
        [random.uniform(12, 150, patients), *(random.exponential(140 / r) for r in rates)]
    )
    for name in ("bilirubin", "stage"):
        frame.loc[random.random(patients) < 0.12, name] = None
    frame.loc[:2, "site"] = "Smallville"
    return frame.assign(months=times.min(axis=0).round(1), status=times.argmin(axis=0))


@pytest.fixture(scope="module")
def study(browser):
    outcome = {"time": "months", "event": "status", "event_value": 1, "competing_value": 2}
    cohort = consurv.read_cohort(every_kind_of_column(600, 0), **outcome, include=["born"])
    assert cohort.predictors.shape[1] == 9
    return consurv.train(cohort, horizon=60, repeats=1, progress=False)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens what the command writes on a phone with no network. It must ask for nothing."""
    context = browser.new_context(viewport={"width": 360, "height": 740}, offline=True)
    page, file, trouble = context.new_page(), tmp_path / "calculator.html", []
    page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))

    def open_calculator(source, *options):
        done = CliRunner().invoke(main, ["calculator", str(source), "--out", str(file), *options])
        assert done.exit_code == 0, done.output
        assert file.stat().st_size < 2_000_000 and "Smallville" not in file.read_text()
        page.goto(file.as_uri())
        return page

    yield open_calculator
    context.close()
    assert not trouble


def awkward_patients(study):
    """Real ones, then with blanks, values far out of range, and rare and unseen levels."""
    random, frame = np.random.default_rng(1), study.cohort.predictors[:120].astype(object)
    for name, column in study.cohort.predictors.items():
        if column.dtype == float:
            frame.loc[80:, name] = column.mean() + column.std() * random.normal(0, 6, 40)
        else:
            frame.loc[110:, name] = "never seen"
    blank = random.random(frame.shape) < np.r_[[0] * 40, [0.3] * 79, 1][:, None]
    return frame.mask(blank)


def recalibrated(model):
    random, shape = np.random.default_rng(0), (model.causes, 9)
    offsets = tuple(map(tuple, random.normal(0, 0.3, shape)))
    slopes = (0.8, 1.2)[: model.causes]
    adjustment = Recalibration(tuple(np.linspace(0, 90, 10)), offsets, slopes, "Adjusted to Leeds.")
    return replace(model, recalibration=adjustment)


@pytest.mark.parametrize("method", ["ConSurv", "CoxPH", "Spline Cox"])
def test_its_risks_are_the_exported_models(study, trained_study, method, opened, tmp_path):
    for own in (study, trained_study):
        frame, file = awkward_patients(own), tmp_path / "model.consurv"
        for model in (own.model(method), recalibrated(own.model(method))):
            consurv.export_model(model, file)
            found = opened(file).evaluate(
                """([rows, times]) =>
                    rows.map(row => incidence(data.model, new Map(Object.entries(row)), times))""",
                [json.loads(frame.to_json(orient="records", double_precision=15)), TIMES],
            )
            expected = consurv.load(file).incidence(frame.infer_objects(), TIMES)
            np.testing.assert_allclose(np.swapaxes(found, 1, 2), expected, rtol=0, atol=0.001)


def test_it_says_what_the_patient_page_says_and_prints_on_one_sheet(study, opened, tmp_path):
    study.save(tmp_path / "study")
    page = opened(tmp_path / "study", "--about", f"Women in {MARKUP}")
    form, changes = page.locator("#patient"), page.locator("#changes")
    expect(page.locator("#answer")).to_be_hidden()
    for said in (f"Women in {MARKUP}", "from 600 patients", "C-index was 0.", "research use only"):
        expect(page.locator("footer")).to_contain_text(said)

    form.get_by_label("age (").fill("1,300")
    expect(page.get_by_role("alert")).to_contain_text("cannot be read as one number for age")
    form.get_by_label("age (").fill("130,5")
    form.get_by_label("stage").select_option(label="III")
    form.get_by_label(MARKUP).select_option(label=MARKUP)
    page.locator("#time").select_option(label="2 years")
    case = prognosis(study, new_patient(study, {"age": 130.5, "stage": "III", MARKUP: MARKUP}), 24)
    expect(page.locator("#headline")).to_have_text(words.headline(case))
    expect(page.locator("#unknown")).to_have_text(words.unknown_sentence(case))
    flags = [flag for flag in case.flags.split("; ") if "patient" not in flag]
    assert "age is 130.5, outside" in flags[0] and "bilirubin is unknown" in flags[1]
    expect(page.locator("#flags span")).to_have_text("; ".join(flags))
    expect(page.locator(".key")).to_have_text(list(words.icon_labels(case).values()))
    expect(page.locator('#people [fill="white"]')).to_have_count(words.counts(case, 24)["event"])

    page.get_by_text("What if some values").click()
    changes.get_by_label("age (").fill("50")
    sentence = words.what_if_sentence(case, what_if(case, {"age": 50.0}))
    expect(page.locator("#what-if")).to_have_text(sentence)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("table").bounding_box()["width"] < 360
    row = page.get_by_role("row").filter(has=page.get_by_text("2 years", exact=True))
    expect(row.locator("[data-kind=event]")).to_have_text(f"{words.counts(case, 24)['event']}%")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1

    page.get_by_role("button", name="Undo the changes").click()
    expect(page.locator("#what-if")).to_be_hidden()
    form.get_by_label("site").select_option(label="none of these")
    expect(page.locator("#flags")).to_contain_text("unseen in the study")
    page.get_by_role("button", name="Clear for the next patient").click()
    expect(page.locator("#answer")).to_be_hidden()
    expect(form.get_by_label("stage")).to_have_value("")
