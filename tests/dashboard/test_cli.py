import errno
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from consurv.errors import InputError
from consurv_dashboard.cli import main
from consurv_dashboard.server.launch import make_policy
from consurv_dashboard.workspace import library, visitors

HEAVY = "{'torch', 'umap', 'sklearn', 'lifelines', 'scipy.stats'}"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CONSURV_HOME", str(tmp_path))
    monkeypatch.delenv("CONSURV_SECRET", raising=False)


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_help_lists_the_commands_without_importing_the_science():
    printed = python(
        "import sys; from consurv_dashboard.cli import main;"
        "main(['--help'], standalone_mode=False);"
        f"assert not ({HEAVY} | {{'pandas', 'streamlit'}}) & set(sys.modules)"
    ).stdout
    listed = {line.split()[0] for line in printed.split("Commands:")[1].strip().splitlines()}
    assert {"list", "open", "train"} <= listed and "server-options" not in listed


@pytest.mark.slow
def test_commands_that_need_no_model_import_no_torch(trained_study_folder):
    study = str(trained_study_folder)
    lines = [["table-one", study], ["sample-size", study], ["subgroups", study, "--by", "Stage"]]
    printed = python(
        "import sys; from consurv_dashboard.cli import main;"
        f"[main(line, standalone_mode=False) for line in {lines}];"
        "assert 'torch' not in sys.modules"
    ).stdout
    assert "the cohort has 400" in printed and "Log-rank test" in printed


@pytest.mark.slow
def test_the_first_page_imports_no_model():
    python(
        "import sys; from streamlit.testing.v1 import AppTest;"
        "from consurv_dashboard.resources import PACKAGE;"
        "app = AppTest.from_file(PACKAGE / 'app.py', default_timeout=120).run();"
        f"assert app.title and not app.exception and not {HEAVY} & set(sys.modules)"
    )


def test_a_full_disk_is_a_message(monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(library, "entries", full)
    result = CliRunner().invoke(main, ["list"])
    assert result.exit_code == 2 and "The disk is full" in result.stderr


def test_opening_what_is_not_there_says_where_to_look():
    assert "No studies yet" in CliRunner().invoke(main, ["list"]).stdout
    result = CliRunner().invoke(main, ["open", "nothing"])
    assert result.exit_code == 2 and "consurv list" in result.stderr


def test_a_port_in_use_is_a_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["--port", str(taken.getsockname()[1])])
    assert result.exit_code == 2 and "is in use" in result.stderr


def test_any_address_but_loopback_has_a_secret(monkeypatch):
    for address in ("127.0.0.1", "localhost", "::1"):
        assert make_policy(address, None).secret is None
    for address in ("0.0.0.0", "::", "", "a-host-name"):
        assert len(make_policy(address, None).secret) >= 32
    assert make_policy("127.0.0.1", "https://consurv.test/").secret
    monkeypatch.setenv("CONSURV_SECRET", "short")
    with pytest.raises(InputError, match="too short"):
        make_policy("0.0.0.0", None)


def test_the_ticket_that_opens_the_owners_browser_works_once():
    policy = make_policy("127.0.0.1", None)
    policy.tickets.add("ticket")
    assert policy.redeem("ticket") == visitors.owner_key()
    assert policy.redeem("ticket") is None


@pytest.mark.slow
def test_logs_say_where_but_not_what():
    logged = python(
        "import logging, threading, warnings; from consurv_dashboard.server import launch;"
        "launch._keep_values_out_of_logs(); value = 'Jane' + 'Doe'; warnings.warn(value);"
        "threading.Thread(target=lambda: float(value)).start()"
    ).stderr
    assert "ValueError" in logged and "JaneDoe" not in logged
