"""No one is let in and nothing is sent out: a real server, met as a browser meets it."""

import http.client
import re
import socket
import subprocess
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from consurv_dashboard.workspace import library
from tests.browser.driving import (
    Dashboard,
    click,
    free_port,
    go_to,
    listens,
    main_text,
    require,
    settle,
    shows,
    train,
    upload,
)

SECRET = "a-secret-for-this-test"
PROXY_PORT = free_port()
HOST = f"consurv.localhost:{PROXY_PORT}"  # Chromium takes any such name for loopback
PUBLIC = f"https://{HOST}"
PAGES = ["Cohort", "Train", "Embedding", "Subgroups", "Patient", "Predictors", "Performance"]
PAGES += ["Validate", "Report", "Studies"]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    arguments = ("--public-url", PUBLIC)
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
    response = request(shared, f"/?token={SECRET}&link=x", Host=HOST)
    assert (response.status, response.getheader("Location")) == (303, "/?link=x")
    cookie, *flags = response.getheader("Set-Cookie").split("; ")
    assert {"Secure", "HttpOnly"} <= set(flags) and SECRET not in cookie
    assert handshake(shared, PUBLIC, HOST, cookie)
    assert handshake(shared, PUBLIC, cookie=cookie)  # a proxy that rewrites Host
    assert request(shared, Host="rebound.test", Cookie=cookie).status == 400


@pytest.fixture
def nginx(shared, tmp_path):
    """The manual's own configuration, with this test's name, ports and certificate."""
    manual = (Path(__file__).parents[2] / "docs/privacy.md").read_text()
    server = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    for documented, ours in {
        "listen 443": f"listen 127.0.0.1:{PROXY_PORT}",
        "consurv.example.org": "consurv.localhost",
        "/etc/ssl": str(tmp_path),
        ":8501": f":{shared.port}",
    }.items():
        assert documented in server
        server = server.replace(documented, ours)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    spools = "".join(f"{kind}_temp_path spool;" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} "
        f"http {{ access_log off; {spools} {server} }}"
    )
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=consurv.localhost"
    files = "-keyout consurv.key -out consurv.crt"
    subprocess.run(
        [require("openssl"), *certificate.split(), *files.split()], cwd=tmp_path, check=True
    )
    command = [require("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            assert listens(process, PROXY_PORT)
            (tmp_path / "spool").rmdir()  # any file that it tried to spool would now fail
            yield
        finally:
            process.kill()


def test_behind_the_documented_nginx_the_secret_lets_a_visitor_in_but_shows_no_study(
    shared, nginx, visit, study_folder, cohort_file
):
    shared.add_study(study_folder, "The owner's work")
    page = visit(None, ignore_https_errors=True)
    page.goto(PUBLIC)
    for typed in ("wrong", SECRET):
        page.get_by_label("Secret").fill(typed)
        page.get_by_role("button", name="Enter").click()
    settle(page)
    assert all(cookie["secure"] for cookie in page.context.cookies() if "consurv" in cookie["name"])
    frame = pd.read_csv(cohort_file).assign(letter="text " * 1000)
    upload(page, "large.csv", frame.assign(months=frame["months"].head(100)))
    shows(page, "of 100 patients")
    with page.expect_download() as download:
        click(page, "Download the rows left out")
    assert len(pd.read_csv(download.value.path())) == 300
    go_to(page, "Studies")
    shows(page, "No studies yet")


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
    upload(page, "![c](c.png).csv", table)
    page.get_by_role("button", name="Continue to Train").click()
    train(page)
    expect(page.get_by_text("Training is finished")).to_be_visible()
    for title in PAGES:
        go_to(page, title)
        expect(page.get_by_text("The map is being drawn")).to_have_count(0)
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
    entry = dashboard.add_study(study_folder)
    page = visit(dashboard.link_to(entry))
    for name, title in zip(names, ["Studies", "Cohort"] * 2, strict=True):
        with dashboard.library():
            library.rename(entry, name)
        go_to(page, title)
        shown = page.get_by_test_id("stSidebarUserContent").locator("strong")
        expect(shown).to_have_text(name, timeout=20_000)
        assert shown.locator("a, img, code, em, del, b, .katex").count() == 0
