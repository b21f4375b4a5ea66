"""Running the dashboard as a user would, and waiting for its pages."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import pytest
from playwright.sync_api import expect

from consurv_dashboard.workspace import library

PATIENCE = 60_000  # milliseconds
CONSURV = (sys.executable, "-m", "consurv_dashboard")
# The dashboard, with Streamlit's address look-ups replaced and every way out blocked and logged.
# It starts a worker only for a job: most tests have none, and a warm one is costly.
_WATCHED = """
import os, sys
from streamlit import net_util

def refuse(what):
    print("OUTSIDE REQUEST", what, flush=True)
    raise OSError

def audit(event, args):
    if event == "open" and str(args[0]).startswith(os.environ["TMPDIR"]):
        print("TEMPORARY FILE", flush=True)
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        target = args[0] if event == "socket.getaddrinfo" else args[1][0]
        if target not in ("127.0.0.1", "localhost"):
            refuse(target)

net_util.get_external_ip = net_util.get_internal_ip = lambda: refuse("address look-up")
sys.addaudithook(audit)
from consurv_dashboard.cli import main
from consurv_dashboard.workspace.jobs import Queue
Queue.stand_by = lambda queue: None
main()
"""
WATCHED = (sys.executable, "-c", _WATCHED)


class Dashboard:
    """`consurv --no-browser` with its data folder and log under `folder`; a context manager."""

    def __init__(self, folder, *arguments, command=WATCHED, **environment):
        self.folder = Path(folder)
        self.home, self.log = self.folder / "home", self.folder / "server.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*command, *arguments, "--port", str(self.port)]
        self.command += [] if "BROWSER" in environment else ["--no-browser"]
        (self.folder / "scratch").mkdir(parents=True, exist_ok=True)
        own = {"CONSURV_HOME": str(self.home), "TMPDIR": str(self.folder / "scratch")}
        self.environment = os.environ | own | environment

    def __enter__(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )
        if listens(self.process, self.port):
            return self
        self.__exit__()
        raise AssertionError(f"The dashboard did not start:\n{self.log.read_text()}")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        assert "OUTSIDE REQUEST" not in self.log.read_text()

    @property
    def owner_url(self):
        return f"{self.url}/?token={(self.home / 'owner.key').read_text()}"

    def link_to(self, entry):
        return f"{self.url}/?link={entry.link}"

    def library(self):
        """Inside this context, `library` works on this dashboard's data folder."""
        return mock.patch.dict(os.environ, CONSURV_HOME=str(self.home))

    def add_study(self, study_folder, name="simulated"):
        """List a copy of a trained study, and return its entry."""
        copy = shutil.copytree(study_folder, Path(tempfile.mkdtemp(dir=self.folder)) / "study")
        with self.library():
            return library.rename(library.register(copy), name)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(process, port):
    """Wait until `process` does, or ends."""
    deadline = time.monotonic() + PATIENCE / 1000
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return True
        time.sleep(0.1)
    return False


def require(program):
    """Where a program is. Without it a test is skipped, but in CI it fails."""
    if (path := shutil.which(program)) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")
    return path


def launch_chromium(playwright):
    """The one on the PATH, with no GPU, as on many hospital desktops."""
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-gpu"]
    )


def settle(page):
    """Wait until Streamlit has finished the run that the last action began, and drawn it."""
    page.wait_for_function(
        """() => {
            const app = document.querySelector('[data-testid="stApp"]');
            const busy = app?.dataset.testScriptState !== 'notRunning'
                || app.dataset.testConnectionState !== 'CONNECTED'
                || !document.querySelector('[data-testid="stMain"] h1')
                || document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]');
            if (busy || !window.calmSince) window.calmSince = Date.now();
            if (Date.now() - window.calmSince < 350) return false;
            window.calmSince = 0;
            return true;
        }""",
        polling=50,
    )


def go_to(page, title):
    """Follow the navigation's link to the page with this title, such as "Subgroups"."""
    link = page.get_by_test_id("stSidebarNavLink").filter(has=page.get_by_text(title, exact=True))
    link.click()
    expect(link).to_have_attribute("aria-current", "page")
    settle(page)


def main_text(page):
    return page.get_by_test_id("stMain").inner_text()


def shows(page, text):
    expect(page.get_by_test_id("stMain")).to_contain_text(text)


def click(page, label):
    """The button with this label, and maybe an icon."""
    label = page.get_by_text(label, exact=True)
    page.get_by_role("button").filter(has=label).locator("visible=true").click()
    settle(page)


def upload(page, name, frame):
    text = frame if isinstance(frame, str) else frame.to_csv(index=False)
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator('[data-testid$="Container"] p').filter(has_text=name).first).to_be_visible()
    settle(page)


def train(page, button="Train", name=None, repeats=1):
    """On the Train page. One cross-validation is enough for most tests."""
    page.get_by_text("Advanced settings").click()
    for label, typed in {"Name of the study": name, "Repeats": str(repeats)}.items():
        if typed:
            page.get_by_label(label, exact=True).fill(typed)
            page.get_by_label(label, exact=True).press("Enter")
            settle(page)
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
