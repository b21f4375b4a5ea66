"""No one is let in and nothing is sent out: a real server, met as a browser meets it."""

import http.client
import socket
from contextlib import closing
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from consurv.present.spreadsheets import csv_bytes
from tests.browser.driving import Dashboard, go_to, main_text, settle

SECRET = "a-secret-for-this-test"
PAGES = "Cohort Train Embedding Subgroups Patient Performance Validate Report Studies".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    arguments = ("--public-url", "https://consurv.test")
    with Dashboard(
        tmp_path_factory.mktemp("shared"), *arguments, CONSURV_SECRET=SECRET
    ) as dashboard:
        yield dashboard


def request(dashboard, path="/", method="GET", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", dashboard.port)) as connection:
        connection.request(method, path, headers=headers)
        response = connection.getresponse()
        response.read()
        return response


def handshake(dashboard, origin, host=None, cookie=""):
    """Is a WebSocket accepted? Whatever `host` is claimed, the socket is our own server's."""
    url = f"ws://{host or f'127.0.0.1:{dashboard.port}'}/_stcore/stream"
    with socket.create_connection(("127.0.0.1", dashboard.port)) as ours:
        try:
            with connect(
                url, sock=ours, origin=origin, proxy=None, additional_headers={"Cookie": cookie}
            ):
                return True
        except InvalidStatus:
            return False


def test_it_listens_on_loopback_alone(dashboard):
    connections = psutil.Process(dashboard.process.pid).net_connections()
    assert {c.laddr.ip for c in connections if c.status == "LISTEN"} == {"127.0.0.1"}


def test_a_new_visitor_gets_the_page_at_once_with_a_policy(dashboard):
    response = request(dashboard)
    assert response.status == 200
    assert "connect-src 'self'" in response.getheader("Content-Security-Policy")
    assert "HttpOnly" in response.getheader("Set-Cookie")


def test_other_host_names_and_origins_are_refused(dashboard):
    assert request(dashboard, Host=f"localhost:{dashboard.port}").status == 200
    assert request(dashboard, Host="rebound.test").status == 400
    assert request(dashboard, Origin="http://other.test").status == 403
    assert handshake(dashboard, dashboard.url)
    assert not handshake(dashboard, "http://other.test")
    assert not handshake(dashboard, f"http://127.0.0.1:{dashboard.port + 1}")
    assert not handshake(dashboard, "http://rebound.test", host="rebound.test")


def test_a_shared_server_answers_nothing_without_the_secret(shared):
    for path in ("/", "/studies", "/_stcore/health", "/_stcore/metrics", "/?token=wrong"):
        assert request(shared, path).status == 403
    assert not handshake(shared, shared.url)
    assert SECRET not in shared.log.read_text()


def test_it_works_behind_a_tls_proxy(shared):
    response = request(shared, f"/?token={SECRET}&link=x", Host="consurv.test")
    assert (response.status, response.getheader("Location")) == (303, "/?link=x")
    cookie, *flags = response.getheader("Set-Cookie").split("; ")
    assert {"Secure", "HttpOnly"} <= set(flags) and SECRET not in cookie
    assert handshake(shared, "https://consurv.test", "consurv.test", cookie)
    assert handshake(shared, "https://consurv.test", cookie=cookie)  # a proxy that rewrites Host
    assert request(shared, Host="rebound.test", Cookie=cookie).status == 400


def test_the_secret_lets_a_visitor_in_but_shows_no_study(shared, visit, study_folder):
    shared.add_study(study_folder, "The owner's work")
    page = visit(None)
    page.goto(shared.url)
    for typed in ("wrong", SECRET):
        page.get_by_label("Secret").fill(typed)
        page.get_by_role("button", name="Enter").click()
    settle(page)
    go_to(page, "Studies")
    expect(page.get_by_text("No studies yet")).to_be_visible()


def test_a_whole_visit_asks_nothing_of_any_other_site(dashboard, visit, cohort_file):
    page, seen = visit(None), []

    def record(route):
        seen.append(route.request.url)
        route.continue_() if route.request.url.startswith(dashboard.url) else route.abort()

    page.context.route("**/*", record)
    page.on("websocket", lambda opened: seen.append(opened.url))
    # The policy would hide an attempt by blocking it, so count those too.
    page.on("console", lambda m: "Content Security Policy" in m.text and seen.append(m.text))
    page.goto(dashboard.url)
    table = pd.read_csv(cohort_file).rename(columns={"age": "![a](http://other.test/a.png)"})
    table["stage"] = table["stage"].replace("II", "<img src='http://other.test/b.png'>")
    upload = {"name": "![c](c.png).csv", "mimeType": "text/csv", "buffer": csv_bytes(table)}
    page.locator("input[type=file]").set_input_files(upload)
    page.get_by_role("button", name="Continue to Train").click()
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.get_by_text("Training is finished")).to_be_visible()
    for title in PAGES:
        go_to(page, title)
        assert "fault of its own" not in main_text(page)
    assert len(seen) > 20 and not any(url.endswith("c.png") for url in seen)
    assert {urlsplit(url).netloc or url for url in seen} == {f"127.0.0.1:{dashboard.port}"}
    for path in (dashboard.home, *dashboard.home.rglob("*")):
        assert path.stat().st_mode & 0o077 == 0, path


def test_names_that_look_like_markup_stay_text(dashboard, visit, study_folder):
    names = [
        "![a](http://other.test/a.png) [b](/b) <img src=x> <b>c</b> &amp;",
        "**a** _b_ `c` ~~d~~ $e$ :red[f] :smile: :material/home: :streamlit: \\g {h} |i|",
        "# www.other.test http://other.test a@other.test",
        "1. a -> b <- c <-> d -- e >= f <= g ~= h",
    ]
    page = visit(dashboard.url)
    for name in names:
        page.goto(dashboard.link_to(dashboard.add_study(study_folder, name)))
        shown = page.get_by_test_id("stSidebarUserContent").locator("strong")
        expect(shown).to_have_text(name, timeout=20_000)
        assert shown.locator("a, img, code, em, del, b, .katex").count() == 0
