"""`consurv report`."""

import html
import json
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from consurv.documents.report.build import report_html
from consurv.documents.report.tripod import tripod_table
from consurv.evaluation.measures import HORIZON_MEASURES
from consurv.study.store import save_study
from consurv_dashboard.cli import main
from tests.simulate import clinical_cohort
from tests.validating import OUTCOME_OPTIONS, own_frame, trained

VALIDATE = ("validate", "study", "second.csv", *OUTCOME_OPTIONS)
PLOT = re.compile(r'<script type="application/json">(.*?)</script>', re.S)


@pytest.fixture(autouse=True)
def second(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_study(trained(), tmp_path / "study")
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


def numbers_in(value):
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(part)
    elif isinstance(value, float):
        yield value


def test_validate_maps_columns_and_levels_and_the_report_repeats_it(tmp_path, second):
    plain = json.loads(run(*VALIDATE, "--at", "48", "--json", "--no-save").stdout)
    assert all(plain[key] == plain["external"]["ConSurv"][key] for key in HORIZON_MEASURES)
    assert "None has been done" in report(tmp_path)

    other = second.rename(columns={"age": "a=b"}).replace({"treated": {"yes": "ja, 1"}})
    other.to_csv("second.csv", index=False)
    assert "--map" in run(*VALIDATE, status=2).stderr
    mapping = ("--map", "age=a=b", "--map-level", "treated", "ja, 1", "yes")
    assert "ConSurv, external" in run(*VALIDATE, "--at", "48", *mapping).stdout

    lines = [html.unescape(line) for line in re.findall("<pre>(.*?)</pre>", report(tmp_path))]
    assert [line.split()[1] for line in lines] == ["train", "validate", "report", "export-model"]
    own_frame().to_csv("own.csv", index=False)
    run(*shlex.split(lines[0])[1:])
    again = json.loads(run(*shlex.split(lines[1])[1:], "--json").stdout)
    assert again["brier"]["value"] == pytest.approx(plain["brier"]["value"], abs=1e-6)
    for line in lines[2:]:
        run(*shlex.split(line)[1:])


def test_the_report_holds_nothing_of_any_one_patient(tmp_path, second):
    run(*VALIDATE)
    page, study, own = report(tmp_path, "--by", "stage", "--by", "marker"), trained(), own_frame()
    assert "second.csv, at 5 years" in page
    assert not re.search(r"P[01]-\d{5}|Unstaged-rarity|Unseen-oddity", page)
    words = PLOT.sub("", page)
    assert "<td>&lt;5</td>" in words
    assert not re.search(r"\b117\b(?<![.,]117)", words.split("<h2>Outcome")[0])
    assert not re.search(r"<td>[1-4] \(\d+\.\d%\)", words)

    plots = [json.loads(text)["data"] for text in PLOT.findall(page)]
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
        if trace["type"] == "bar":
            assert not set(trace["y"]) & {1, 2, 3, 4}
        if trace["type"] == "heatmap":
            assert min(count for row in trace["customdata"] for count in row if count) >= 5


def test_a_withheld_group_cannot_be_had_by_subtraction(tmp_path):
    page = report(tmp_path, "--by", "stage")
    for count in own_frame()["stage"].value_counts()[:3]:
        assert f"<td>{count}</td>" not in page.split("By stage")[1].split("</table>")[0]
    assert "fewer than 30 patients or 5 events: 1." in page


def test_users_text_stays_text_and_the_caveat_is_shown(tmp_path):
    study, markup = trained(), "</script><img src=x>"
    endpoint = replace(
        study.cohort.reading.endpoint, event_name=markup, unit=markup, other_events=("transplant",)
    )
    reading = replace(study.cohort.reading, file_name=markup, endpoint=endpoint)
    study = replace(study, cohort=replace(study.cohort, reading=reading))
    page = report_html(study, tmp_path / "study").split("<script>")[0]
    assert "<img" not in page
    assert html.escape(markup) in page
    assert "competing risk" in page


def test_report_refuses_an_unknown_column():
    options = ("report", "study", "--out", "r.html", "--by", "months")
    assert 'Choose from "age"' in run(*options, status=2).stderr


def test_the_checklist_is_whole_and_claims_only_what_is_there():
    full, bare = (tripod_table(has, has).set_index("Item") for has in (True, False))
    assert len(full) == 52
    assert {int(re.match(r"\d+", item)[0]) for item in full.index} == set(range(1, 28))
    assert full.loc["20c", "In this report"] == "Yes: External validation"
    assert not bare["In this report"].str.contains("External|Subgroups").any()
    assert bare.loc["23a", "In this report"] == "In part: Performance"
