"""The report and its tables, from the command and from Python."""

import html
import io
import json
import re
import shlex
import shutil
import subprocess
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import consurv
from consurv.documents.report.tripod import tripod_table
from consurv.estimate import Estimate
from consurv.evaluation.measures import HORIZON_MEASURES
from consurv_dashboard.cli import main
from tests.conftest import trained_once
from tests.simulate import clinical_cohort, table_of

pytestmark = pytest.mark.slow

OUTCOME = {"time": "months", "event": "death"}
VALIDATE = ("validate", "study", "second.csv", "--time", "months", "--event", "death")
PLOT = re.compile(r'<script type="application/json">(.*?)</script>', re.S)


def own_frame():
    """The study's file. Its times and markers have so many digits that each marks one patient."""
    frame, random = clinical_cohort(400), np.random.default_rng(7)
    frame["months"] = (frame["months"] + random.uniform(0.01, 0.09, 400)).round(6)
    frame["marker"] = (frame["marker"] + random.uniform(0.001, 0.009, 400)).round(6)
    frame.loc[:1, "stage"] = "Unstaged-rarity"
    frame.loc[2, "age"] = 117
    return frame.assign(centre=random.choice(list("ABC"), 400))


@pytest.fixture(scope="module")
def trained(shared_folder):
    def cohort():
        return consurv.read_cohort(table_of(own_frame(), "own.csv"), exclude="centre", **OUTCOME)

    return trained_once(shared_folder / "reported", cohort)


@pytest.fixture
def study(second):
    return consurv.load("study")


@pytest.fixture
def second(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained, tmp_path / "study")
    frame = clinical_cohort(300, seed=1)
    frame["months"] = (frame["months"] + np.random.default_rng(1).uniform(0, 0.09, 300)).round(6)
    frame.loc[0, "stage"] = "Unseen-oddity"
    frame.to_csv("second.csv", index=False)
    return frame


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def report(tmp_path, *options):
    """The report without the plotting library."""
    run("report", "study", "--out", "report.html", *options)
    return (tmp_path / "report.html").read_text("utf-8").split("<script>")[0]


def section(page, heading):
    return html.unescape(page.split(f"<h2>{heading}</h2>")[1].split("</section>")[0])


def plots_in(text):
    return [json.loads(one)["data"] for one in PLOT.findall(text)]


def numbers_in(value):
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(part)
    elif isinstance(value, float):
        yield value


def test_validate_maps_columns_and_levels_and_the_report_repeats_it(tmp_path, second):
    plain = json.loads(run(*VALIDATE, "--at", "48", "--json", "--no-save").stdout)
    assert all(plain[key] == plain["external"]["ConSurv"][key] for key in HORIZON_MEASURES)

    other = second.rename(columns={"age": "a=b"}).replace({"treated": {"yes": "ja, 1"}})
    other.to_csv("second.csv", index=False)
    assert "--map" in run(*VALIDATE, status=2).stderr
    mapping = ("--map", "age=a=b", "--map-level", "treated", "ja, 1", "yes")
    assert "ConSurv, external" in run(*VALIDATE, "--at", "48", *mapping).stdout

    page = report(tmp_path, "--with", "age", "--per", "age=5", "--table-one-by", "treated")
    assert "<td>per 5</td>" in page and "treated: yes</th>" in page
    lines = [html.unescape(line) for line in re.findall("<pre>(.*?)</pre>", page)]
    assert "--table-one-by treated --with age --per age=5" in lines[2]
    assert [line.split()[1] for line in lines] == ["train", "validate", "report", "export-model"]
    own_frame().to_csv("own.csv", index=False)
    run(*shlex.split(lines[0])[1:])
    again = json.loads(run(*shlex.split(lines[1])[1:], "--json").stdout)
    assert again["brier"]["value"] == pytest.approx(plain["brier"]["value"], abs=1e-6)
    for line in lines[2:]:
        run(*shlex.split(line)[1:])


def test_the_report_holds_nothing_of_any_one_patient(tmp_path, second, study):
    run(*VALIDATE)
    page, own = report(tmp_path, "--by", "stage", "--by", "marker"), own_frame()
    assert "second.csv, at 5 years" in page
    assert not re.search(r"P[01]-\d{5}|Unstaged-rarity|Unseen-oddity", page)
    words = PLOT.sub("", page)
    assert "<td>&lt;5</td>" in words
    assert not re.search(r"\b117\b(?<![.,]117)", words.split("<h2>Outcome")[0])
    assert not re.search(r"<td>[1-4] \(\d+\.\d%\)", words)

    plots = plots_in(page)
    assert len(plots) >= 10
    assert "bdata" not in page  # nothing is encoded out of this test's sight
    times = np.r_[own["months"], second["months"]]
    private = np.r_[
        times,
        times / 12,
        own["marker"].dropna(),
        study.held_out_risk(),
        study.maps["ConSurv"].xy.flat,
    ]
    shown = np.array([*numbers_in(plots), *map(float, re.findall(r"\d+\.\d{4,}", words))])
    shown = shown[shown != shown.round(4)]  # short numbers coincide by chance
    assert len(shown) > 100
    assert not np.isclose(private[:, None], shown, rtol=1e-8, atol=0).any()
    for trace in (trace for plot in plots for trace in plot):
        assert len(trace.get("x", ())) < 250
        if trace["type"] == "bar" and trace.get("orientation") != "h":
            assert not set(trace["y"]) & {1, 2, 3, 4}
        if trace["type"] == "heatmap":
            assert min(count for row in trace["customdata"] for count in row if count) >= 5


def test_small_counts_cannot_be_had_by_subtraction_unless_exact_ones_are_asked_for(
    tmp_path, second
):
    rounded, exact = (report(tmp_path, "--by", "stage", *more) for more in ((), ["--exact-counts"]))
    for count in own_frame()["stage"].value_counts()[:3]:
        assert f"<td>{count}</td>" not in section(rounded, "Subgroups")
        assert f"<td>{count}</td>" in section(exact, "Subgroups")
    assert "fewer than 30 patients or 5 events: 1." in rounded
    assert "None has been done" in rounded
    assert "<td>Unstaged-rarity</td><td>2 (0.5%)</td>" in exact
    assert "Counts are exact" in exact and not re.search("about \\d+</td>|<td>&lt;5", exact)


def test_users_text_stays_text_and_notices_stand_first(study):
    markup = "</script><img src=x>\x0b"
    endpoint = replace(
        study.cohort.reading.endpoint, event_name=markup, unit=markup, other_events=("transplant",)
    )
    reading = replace(study.cohort.reading, file_name=markup, endpoint=endpoint)
    study = replace(study, cohort=replace(study.cohort, reading=reading))
    page = consurv.report(study, "tables.docx").split("<script>")[0]
    assert "<img" not in page
    assert html.escape(markup) in page
    assert "competing risk" in page.split("<h2>")[0]
    assert "competing risk" in docx.Document("tables.docx").paragraphs[2].text


@pytest.mark.parametrize("option", [("--by", "months"), ("--with", "height"), ("--r-squared", "2")])
def test_a_choice_that_cannot_be_met_is_refused(second, option):
    refusal = run("report", "study", "--out", "r.html", *option, status=2).stderr
    assert re.search('Use age, stage|no column "height"|between 0 and', refusal)


def test_the_summary_leads_with_bad_news(trained_study):
    scores = replace(trained_study.scores["ConSurv"], slope=Estimate(1.21, 1.02, 1.4))
    study = replace(trained_study, scores=trained_study.scores | {"ConSurv": scores})
    page = consurv.report(study, r_squared=0.02, by=[])
    assert "slope is 1.21 (1.02 to 1.40)" in section(page, "Summary")
    assert "Too few patients" in section(page, "Summary")
    assert len(repr(page)) < 80


def test_competing_events_are_counted_and_curves_have_their_numbers_at_risk(competing_study):
    page, outcome = (
        consurv.report(competing_study, by=[], exact_counts=True),
        competing_study.cohort.outcome,
    )
    assert f"{outcome.competing.sum()} competing events" in section(page, "Summary")
    assert "cause-specific" in section(page, "What matters")
    traces = plots_in(page.split("<h2>Subgroups")[1])[0]
    assert all(trace["y"][0] == 0 for trace in traces if trace["mode"] == "lines+markers")
    rows = [trace for trace in traces if trace["mode"] == "text"]
    months = np.array(rows[0]["x"]) * 12
    at_risk = np.sum([list(map(int, row["text"])) for row in rows], axis=0)
    assert list(at_risk) == list(outcome.at_risk(months))


def test_the_checklist_is_whole_and_claims_only_what_was_done(study, second):
    def claims(*results, subgroups=True):
        return tripod_table(results, subgroups, True).set_index("Item")["In this report"]

    late = second.assign(months=second["months"] / 2)
    results = [
        consurv.validate(study, second, **OUTCOME),
        consurv.recalibrate(study, late, 48, **OUTCOME),
        consurv.leave_out(study, "centre", method="CoxPH", progress=False),
        consurv.added_value(study, over="age", add="stage", progress=False),
    ]
    bare, validated, full = claims(subgroups=False), claims(results[0]), claims(*results)
    assert len(full) == 52
    assert {int(re.match(r"\d+", item)[0]) for item in full.index} == set(range(1, 28))
    assert not bare.str.contains("External|Subgroups|Recalibration|Centres").any()
    assert (bare["23a"], validated["20c"]) == ("In part: Performance", "Yes: External validation")
    assert list(validated[["12f", "24", "23b"]]) == ["Not applicable", "Not applicable", "No"]
    assert list(full[["12f", "24"]]) == ["Yes: Recalibration"] * 2

    page = consurv.report(study, results=results)
    named = {name for claim in full if ":" in claim for name in claim.split(": ")[1].split(", ")}
    assert named | {"Added value"} <= set(re.findall("<h2>(.*?)</h2>", page))
    assert "multiplied by" in section(page, "Summary")


def tables_in(text):
    rows = (re.findall("<tr>(<td>.*?)</tr>", table) for table in text.split("<tbody>")[1:])
    return [[re.findall("<td>(.*?)</td>", row) for row in own] for own in rows]


def risks_by_hand(terms, baseline, patient):
    """The risk at each printed time but 0, as the report says to work it out."""
    score = np.array(terms[0][2:], float)
    for name, term, *coefficients in terms[1:]:
        x = patient[name]
        if pd.isna(x) or term == "is blank":
            value = pd.isna(x) and term == "is blank"
        elif term == "is any other level":
            value = [name, f"= {x}"] not in [row[:2] for row in terms]
        elif term.startswith("= "):
            value = x == term[2:]
        else:
            value = eval(term.replace("^", "**"), {"x": x, "log": np.log})
        score += value * np.array(coefficients, float)
    steps = np.diff(np.array(baseline, float)[:, 1:], axis=0) * np.exp(score)
    total = np.maximum(steps.sum(axis=1), 1e-300)
    free = np.exp(-np.r_[0, total.cumsum()[:-1]])
    return np.cumsum(free * (1 - np.exp(-total)) * steps[:, 0] / total)


@pytest.mark.parametrize(
    ("which", "method", "error"),
    [
        ("trained_study", "CoxPH", 5e-5),
        ("trained_study", "Spline Cox", 5e-5),
        ("competing_study", "CoxPH", 1e-3),
    ],
)
def test_predict_can_be_recomputed_from_the_printed_equation(which, method, error, request):
    study = request.getfixturevalue(which)
    terms, baseline = tables_in(
        section(consurv.report(study, by=[], method=method), "Cox equation")
    )
    new = study.cohort.predictors[:40].astype(object)
    for row, name in enumerate(new):
        new.loc[row, name] = None
    new.loc[9, study.cohort.predictors.select_dtypes("category").columns[0]] = "unheard of"
    new["age"] += 0.5  # or they would be the study's own patients
    times = [float(row[0]) for row in baseline[1:]]
    every = slice(times.index(study.horizon) % 4, None, 4)
    predicted = consurv.predict(study, new, at=times[every], method=method).filter(
        regex=r"^risk_\d"
    )
    by_hand = [risks_by_hand(terms, baseline, patient) for patient in new.to_dict("records")]
    np.testing.assert_allclose(np.array(by_hand)[:, every], predicted, atol=error, rtol=0)


def test_the_word_file_holds_the_report_s_tables(tmp_path, study):
    run("report", "study", "--out", "tables.docx")
    shown = re.findall("<table.*?</table>", consurv.report(study).split("<script>")[0], re.S)
    document = docx.Document(io.BytesIO((tmp_path / "tables.docx").read_bytes()))
    tables, notes = document.tables, " ".join(one.text for one in document.paragraphs)
    for needed in ("Log-rank test", "Cox-Snell R²", "A patient's score is"):
        assert needed in notes
    for table, markup in zip(tables, shown, strict=True):
        cells = re.findall("<t[hd](?: [^>]*)?>(.*?)</t[hd]>", markup.replace("\u00a0", " "))
        assert [cell.text for row in table.rows for cell in row.cells] == list(
            map(html.unescape, cells)
        )
    if shutil.which("soffice"):
        profile = f"-env:UserInstallation={tmp_path.as_uri()}/office"
        convert = ["soffice", profile, "--headless", "--convert-to", "txt:Text", "tables.docx"]
        subprocess.run(convert, check=True, capture_output=True)
        assert tables[0].cell(2, 2).text in (tmp_path / "tables.txt").read_text("utf-8")
