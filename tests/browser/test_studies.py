"""Training in the background, and the studies that it leaves."""

import json
import subprocess

import psutil
from playwright.sync_api import expect

from consurv.study import store
from consurv.study.store.model_file import load_model
from consurv_dashboard.workspace import library
from tests.browser.driving import CONSURV, Dashboard, go_to, main_text, settle

FINISHED = "Training is finished"


def click(page, label):
    page.get_by_role("button", name=label, exact=True).click()
    settle(page)


def card(page, name):
    return page.locator('[class*="st-key-study-"]').filter(has=page.get_by_text(name, exact=True))


def act(page, name, label):
    card(page, name).get_by_role("button", name=label).click()
    settle(page)


def train_again(page, name):
    page.get_by_text("Advanced settings").click()
    page.get_by_label("Name of the study").fill(name)
    page.get_by_label("Name of the study").press("Enter")
    settle(page)
    page.get_by_role("button", name="Train again").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()


def test_with_no_study_pages_say_what_to_do(page):
    for title in ("Train", "Embedding", "Studies"):
        go_to(page, title)
        expect(page.get_by_role("link", name="Choose a cohort")).to_be_visible()


def test_the_summary_gives_the_stored_figures(study_page, study_folder):
    scores = store.read_summary(study_folder).comparison.method("ConSurv")
    values = study_page.get_by_test_id("stMetricValue")
    expect(values).to_have_text([f"{scores.c_index.value:.3f}", f"{scores.ibs.value:.3f}"])
    assert "link" not in study_page.url


def test_a_horizon_past_the_follow_up_is_refused_and_stays_typed(study_page):
    study_page.get_by_text("Advanced settings").click()
    horizon = study_page.get_by_role("spinbutton", name="Horizon")
    horizon.fill("9000")
    horizon.press("Enter")
    expect(study_page.get_by_text("The latest supported horizon is")).to_be_visible()
    expect(study_page.get_by_role("button", name="Train again")).to_be_disabled()
    expect(horizon).to_have_value("9000")


def test_a_run_survives_a_cancel_a_refresh_and_a_killed_server(tmp_path, visit, study_folder):
    with Dashboard(tmp_path) as dashboard:
        page = visit(dashboard.link_to(dashboard.add_study(study_folder)))
        train_again(page, "second")
        click(page, "Cancel")
        expect(page.get_by_text("Training was cancelled")).to_be_visible()
        go_to(page, "Embedding")
        assert "did not finish training" in main_text(page)  # and not the first study's map
        go_to(page, "Train")
        page.get_by_role("button", name="Start again").click()
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        page.reload()
        expect(page.get_by_text("Training step")).to_be_visible()
        workers = psutil.Process(dashboard.process.pid).children(recursive=True)
    assert workers
    _, left = psutil.wait_procs(workers, timeout=5)
    assert all(process.status() == "zombie" for process in left)

    with dashboard:
        page.goto(f"{dashboard.url}/studies")
        expect(card(page, "second")).to_contain_text("Interrupted")
        expect(card(page, "simulated")).to_contain_text("Finished")
        act(page, "second", "Start again")
        expect(card(page, "second")).to_contain_text("Finished")
        act(page, "second", "Open")
        page.reload()
        expect(page.get_by_text(FINISHED)).to_be_visible()

        go_to(page, "Studies")
        act(page, "second", "Delete")
        click(page, "Delete for good")
        expect(card(page, "second")).to_have_count(0)
        kept = {path.name for path in (dashboard.home / "studies").rglob("*") if path.is_file()}
        assert kept == {"entry.json"}  # the label of the first study


def test_a_browser_sees_what_it_made_or_was_sent_and_the_owner_all(dashboard, visit, study_page):
    maker, stranger, owner = study_page, visit(dashboard.url), visit(dashboard.owner_url)
    assert "token" not in owner.url
    train_again(maker, "private work")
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

    click(maker, "Replace the link")
    expect(maker.get_by_role("dialog").locator("code")).not_to_have_text(link)
    go_to(stranger, "Embedding")
    assert "private work" not in stranger.locator("body").inner_text()
    stranger.goto(link)
    expect(stranger.get_by_text("This link opens no study")).to_be_visible()


def test_the_owner_renames_and_exports_beside_broken_studies(tmp_path, visit, study_folder):
    dashboard = Dashboard(tmp_path, "open", "whole")
    whole, damaged, newer = (
        dashboard.add_study(study_folder, name) for name in ("whole", "damaged", "newer")
    )
    (damaged.study_folder / "study.json").write_text("{")
    (newer.study_folder / "study.json").write_text('{"consurv_study_format": 99}')
    with dashboard:
        page = visit(f"{dashboard.owner_url}&link={whole.link}")
        assert f"link={whole.link}" in dashboard.log.read_text()
        expect(page.get_by_text(FINISHED)).to_be_visible()
        go_to(page, "Studies")
        expect(card(page, "damaged")).to_contain_text("is damaged")
        expect(card(page, "newer")).to_contain_text("newer version")
        act(page, "whole", "Rename")
        page.get_by_role("textbox", name="Name").fill("../=renamed")
        click(page, "Save")
        with page.expect_download() as download:
            act(page, "../=renamed", "Model file")
        assert download.value.suggested_filename == "renamed.consurv"
        assert load_model(download.value.path()).horizon == store.read_summary(study_folder).horizon

    listed = subprocess.check_output([*CONSURV, "list", "--json"], env=dashboard.environment)
    states = {row["name"]: row["state"] for row in json.loads(listed)["studies"]}
    assert states == {"../=renamed": "done", "damaged": "damaged", "newer": "damaged"}
    with dashboard.library():
        assert library.find("../=renamed").id == whole.id
