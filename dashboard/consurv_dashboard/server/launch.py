"""Starting the dashboard: Streamlit behind the guard, with its leaking defaults turned off."""

import contextlib
import errno
import logging
import os
import secrets
import socket
import threading
import time
import tomllib
import warnings
import webbrowser
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import urlencode, urlsplit

import click
import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware

from consurv.errors import InputError
from consurv.failures import locate
from consurv_dashboard.resources import CONFIG, PACKAGE
from consurv_dashboard.server.guard import Guard, Policy, is_loopback
from consurv_dashboard.widgets import show_error
from consurv_dashboard.workspace import library, memory, session, visitors
from consurv_dashboard.workspace.queues import QUEUES

PORTS = range(8501, 8601)
SHORTEST_SECRET = 16


def serve(
    port: int | None = None,
    no_browser: bool = False,
    address: str = "127.0.0.1",
    public_url: str | None = None,
    link: str | None = None,
) -> None:
    """Run the dashboard until it is stopped. The browser opens on the study with `link`."""
    os.umask(0o077)
    policy = make_policy(address, public_url)
    port = _free_port(address, port)
    library.sweep()
    key = visitors.owner_key()
    _keep_values_out_of_logs()
    MultiPartParser.spool_max_size = 0  # no limit: Starlette would put larger uploads on the disk
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    local = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def url(token: str) -> str:
        return f"{local}/?" + urlencode({"token": token} | ({"link": link} if link else {}))

    @contextlib.asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        click.echo(f"ConSurv is running at {local}. Stop it with Ctrl-C.")
        click.echo(f"Your own link, which shows every study, is\n  {url(key)}")
        if policy.secret:
            shown = "in CONSURV_SECRET" if os.environ.get("CONSURV_SECRET") else policy.secret
            click.echo(f"Visitors need the secret {shown}")
        if not no_browser:
            policy.tickets.add(ticket := secrets.token_urlsafe(32))
            threading.Thread(target=webbrowser.open, args=(url(ticket),), daemon=True).start()
        for chore in (_warm_up, _forget_old):
            threading.Thread(target=chore, daemon=True).start()
        try:
            yield
        finally:
            for queue in QUEUES:
                queue.close()

    app = st.App(
        PACKAGE / "app.py",
        lifespan=lifespan,
        middleware=[Middleware(Guard, policy=policy)],
        on_script_error=_show_fault,
    )
    with contextlib.suppress(KeyboardInterrupt):
        app.run(config=_packaged_config() | {"server.address": address, "server.port": port})


def make_policy(address: str, public_url: str | None) -> Policy:
    """A server that other machines can reach always has a secret."""
    if public_url is not None:
        public_url = public_url.rstrip("/").lower()
        parts = urlsplit(public_url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path or parts.query:
            raise InputError("Give --public-url with no path, like https://consurv.example.org.")
    secret = os.environ.get("CONSURV_SECRET") or None
    if secret and len(secret) < SHORTEST_SECRET:
        raise InputError(
            f"CONSURV_SECRET is too short. Use at least {SHORTEST_SECRET} random characters."
        )
    if not secret and (public_url or not is_loopback(address)):
        secret = secrets.token_urlsafe(24)
    return Policy(secret, public_url, address)


def _free_port(address: str, wanted: int | None) -> int:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    for port in [wanted] if wanted else PORTS:
        try:
            socket.create_server((address, port), family=family).close()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(
                    f"ConSurv cannot listen on {address}, port {port}. "
                    "Choose another --address or --port."
                ) from None
        else:
            return port
    raise InputError(f"Port {wanted or PORTS[0]} is in use. Choose another with --port.")


def _packaged_config() -> dict[str, Any]:
    """Given as overrides, so that no Streamlit setting of the user's turns a leak back on."""
    sections = tomllib.loads(CONFIG.read_text())
    return {f"{name}.{key}": value for name in sections for key, value in sections[name].items()}


def _warm_up() -> None:
    session.FIRST_PAGE_SHOWN.wait()
    for queue in QUEUES:
        queue.stand_by()
    session.STUDY_WANTED.wait()
    session.import_models()


def _forget_old() -> None:
    while True:
        time.sleep(60)
        memory.forget_old()


def _show_fault(error: Exception) -> bool:
    show_error(error)
    return True


def _keep_values_out_of_logs() -> None:
    """Errors and warnings quote the data that caused them: log only their type and place."""
    make_record = logging.getLogRecordFactory()

    def make_clean_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        if record.exc_info and record.exc_info[1]:
            record.msg, record.args = "Error at\n%s", (locate(record.exc_info[1]),)
            record.exc_info = None
        return record

    logging.setLogRecordFactory(make_clean_record)
    threading.excepthook = lambda failed: logging.error("", exc_info=failed.exc_value)
    warnings.showwarning = lambda *args, **kwargs: None
