"""Training in the background, and the studies that it leaves."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import consurv
from consurv.study import store
from consurv_dashboard.cli import main
from consurv_dashboard.workspace import library
from tests.browser.driving import Dashboard, click, go_to, main_text, settle, shows, train

FINISHED = "Training is finished"
FORMAT_1 = Path(__file__).parents[1] / "stored/format-1/study"


@pytest.fixture
def old_study(tmp_path):
    """Of format 1, which counted other events as censored."""
    study = consurv.load(FORMAT_1)
    cohort, reading = study.cohort, study.cohort.reading
    reading = replace(reading, endpoint=replace(reading.endpoint, other_events=("transplant",)))
    others = cohort.outcome.censored & (np.arange(len(cohort)) % 2 == 0)
    replace(study, cohort=replace(cohort, reading=reading, other_event=others)).save(
        tmp_path / "old"
    )
    return tmp_path / "old"


def card(page, name):
    return page.locator('[class*="st-key-study-"]').filter(has=page.get_by_text(name, exact=True))


def act(page, name, label):
    card(page, name).get_by_role("button", name=label).click()
    settle(page)


def test_pages_lead_to_a_study_and_its_summary_gives_the_stored_figures(
    page, dashboard, study_folder
):
    for title in ("Train", "Embedding", "Studies"):
        go_to(page, title)
        expect(page.get_by_role("link", name="Choose a cohort")).to_be_visible()

    page.goto(dashboard.link_to(dashboard.add_study(study_folder)))
    scores = store.read_summary(study_folder).comparison.method("ConSurv")
    values = page.get_by_test_id("stMetricValue")
    expect(values).to_have_text([f"{scores.c_index.value:.3f}", f"{scores.ibs.value:.3f}"])
    assert "link" not in page.url

    page.get_by_text("Advanced settings").click()
    horizon = page.get_by_role("spinbutton", name="Horizon")
    horizon.fill("9000")
    horizon.press("Enter")
    shows(page, "The latest supported horizon is")
    expect(page.get_by_role("button", name="Train again")).to_be_disabled()
    expect(horizon).to_have_value("9000")


def test_a_run_survives_a_cancel_a_refresh_and_a_killed_server(tmp_path, visit, study_folder):
    dashboard = Dashboard(tmp_path, "open", "simulated")
    first = dashboard.add_study(study_folder)
    with dashboard:
        page = visit(f"{dashboard.owner_url}&link={first.link}")
        assert f"link={first.link}" in dashboard.log.read_text()
        train(page, "Train again", name="second", repeats=50)  # so that it lasts
        click(page, "Cancel")
        shows(page, "Training was cancelled")
        go_to(page, "Embedding")
        assert "did not finish training" in main_text(page)  # and not the first study's map
        go_to(page, "Train")
        click(page, "Start again")
        page.reload()
        shows(page, "Training step")
        workers = psutil.Process(dashboard.process.pid).children(recursive=True)
    assert workers
    _, left = psutil.wait_procs(workers, timeout=20)
    assert all(process.status() == "zombie" for process in left)

    job = next((dashboard.home / "studies").glob("*/job.json"))
    job.write_text(job.read_text().replace('"repeats":50', '"repeats":1'))
    with dashboard:
        page.goto(f"{dashboard.url}/studies")
        expect(card(page, "second")).to_contain_text("Interrupted")
        expect(card(page, "simulated")).to_contain_text("Finished")
        act(page, "second", "Start again")
        expect(card(page, "second")).to_contain_text("Finished")
        act(page, "second", "Delete")  # while its map is being drawn
        click(page, "Delete for good")
        expect(card(page, "second")).to_have_count(0)
        kept = {path.name for path in (dashboard.home / "studies").rglob("*") if path.is_file()}
        assert kept == {"entry.json"}  # the label of the first study


def test_a_study_whose_map_was_interrupted_gets_it_later(dashboard, visit, trained_study, tmp_path):
    replace(trained_study, maps={}).save(tmp_path / "study")
    entry = dashboard.add_study(tmp_path / "study")
    dead = {"task": {"kind": "map"}, "state": "running", "server": [dashboard.process.pid, 0]}
    (dashboard.home / "studies" / entry.id / "map.json").write_text(json.dumps(dead))
    page = visit(dashboard.link_to(entry))
    shows(page, FINISHED)
    go_to(page, "Embedding")
    expect(page.locator(".js-plotly-plot").first).to_contain_text("Censored")
    assert "ConSurv" in store.read_summary(entry.study_folder).maps


def test_a_browser_sees_what_it_made_or_was_sent_and_the_owner_all(dashboard, visit, old_study):
    old = dashboard.add_study(old_study, "old")
    urls = dashboard.link_to(old), f"{dashboard.url}/studies", dashboard.owner_url
    maker, stranger, owner = map(visit, urls)
    shows(maker, "An earlier version of ConSurv trained this study")
    shows(maker, "counts transplant as a competing event")
    shows(maker, "counted as censored")
    assert "token" not in owner.url
    train(maker, "Train again", name="private work")
    shows(maker, FINISHED)
    assert "counted as censored" not in main_text(maker)
    for page in (maker, stranger, owner):
        go_to(page, "Studies")
    expect(card(owner, "private work")).to_be_visible()
    expect(stranger.get_by_text("No studies yet")).to_be_visible()
    expect(card(maker, "private work")).to_contain_text("Finished")

    act(maker, "private work", "Share")
    link = maker.get_by_role("dialog").locator("code").inner_text()
    stranger.goto(link)
    expect(stranger.get_by_text(FINISHED)).to_be_visible()
    go_to(stranger, "Studies")
    expect(card(stranger, "private work")).to_contain_text("Shared with you")
    expect(stranger.get_by_role("button", name="Delete")).to_have_count(0)

    act(stranger, "private work", "Export")
    expect(stranger.get_by_role("button", name="Model file")).to_be_visible()
    click(maker, "Replace the link")
    expect(maker.get_by_role("dialog").locator("code")).not_to_have_text(link)
    stranger.get_by_role("button", name="Model file").click()
    expect(stranger.get_by_test_id("stDownloadButtonError")).to_be_visible()
    stranger.get_by_role("dialog").get_by_role("button", name="Close").click()
    go_to(stranger, "Embedding")
    assert "private work" not in stranger.locator("body").inner_text()
    stranger.goto(link)
    expect(stranger.get_by_text("This link opens no study")).to_be_visible()


def test_the_owner_renames_and_exports_beside_broken_studies(dashboard, visit, study_folder):
    whole, damaged, newer = (
        dashboard.add_study(study_folder, name) for name in ("whole", "damaged", "newer")
    )
    (damaged.study_folder / "study.json").write_text("{")
    (newer.study_folder / "study.json").write_text('{"consurv_study_format": 99}')
    page = visit(dashboard.owner_url)
    go_to(page, "Studies")
    expect(card(page, "damaged")).to_contain_text("is damaged")
    expect(card(page, "newer")).to_contain_text("newer version")
    act(page, "whole", "Rename")
    page.get_by_role("textbox", name="Name").fill("../=renamed")
    click(page, "Save")
    act(page, "../=renamed", "Export")
    with page.expect_download() as model:
        click(page, "Model file")
    assert model.value.suggested_filename == "renamed.consurv"
    assert consurv.load(model.value.path()).horizon == store.read_summary(study_folder).horizon
    with page.expect_download() as calculator:
        click(page, "Calculator")
    assert calculator.value.path().read_text() == consurv.calculator(consurv.load(study_folder))
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    act(page, "../=renamed", "Open")
    page.reload()
    shows(page, FINISHED)

    with dashboard.library():
        listed = json.loads(CliRunner().invoke(main, ["list", "--json"]).stdout)["studies"]
        assert library.find("../=renamed").id == whole.id
    states = {row["name"]: row["state"] for row in listed}
    assert states.items() >= {("../=renamed", "done"), ("damaged", "damaged"), ("newer", "damaged")}
