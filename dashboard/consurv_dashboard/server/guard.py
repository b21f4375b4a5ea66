"""What every request passes before Streamlit sees it: host, origin, secret and cookies."""

import ipaddress
import secrets
import socket
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from consurv_dashboard.workspace import visitors

HEADERS = {
    # Streamlit has inline scripts and styles, and plotly's WebGL compiles code. No other site is
    # named, so nothing can be fetched from one or sent to one.
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
        "connect-src 'self'; object-src 'none'; base-uri 'self'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
}
COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow; each visit renews it

SIGN_IN = """<!doctype html><html lang="en"><meta charset="utf-8"><title>ConSurv</title>
<meta name="viewport" content="width=device-width">
<body style="font: 1rem/1.5 sans-serif; color: #1f2933; max-width: 26rem; margin: 20vh auto">
<h1>ConSurv</h1><p>{message}</p>
<form method="post"><label>Secret <input name="token" type="password" autofocus required></label>
<button>Enter</button></form></html>"""


@dataclass(frozen=True)
class Policy:
    secret: str | None = None  # every visitor needs it, when the server is open to other machines
    public_url: str | None = None
    address: str = ""  # where the server listens
    # Each makes one browser the owner's. The command that opens a browser is visible to other
    # accounts on the machine, so it carries one of these and not the owner's key.
    tickets: set[str] = field(default_factory=set)

    def allows_host(self, host: str) -> bool:
        """Refusing other names stops a site that points its own name at this machine."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        if is_loopback(name):
            return True
        if self.secret is None:
            return False
        public = urlsplit(self.public_url or "").hostname
        names = (public, self.address.lower(), socket.gethostname().lower())
        return name in names or _address(name) is not None

    def allows_origin(self, origin: str | None, host: str) -> bool:
        return origin is None or origin in (f"http://{host}", f"https://{host}", self.public_url)

    def redeem(self, token: str) -> str | None:
        """The secret that `token` proves, if any."""
        if token in self.tickets or visitors.same(token, visitors.owner_key()):
            self.tickets.discard(token)
            return visitors.owner_key()
        return self.secret if self.secret and visitors.same(token, self.secret) else None

    def admits(self, cookies: dict[str, str]) -> bool:
        return (
            self.secret is None
            or visitors.holds(cookies, self.secret)
            or visitors.holds(cookies, visitors.owner_key())
        )


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


class Guard:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self.app, self.policy = app, policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        visit = HTTPConnection(scope)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._add_headers(visit, MutableHeaders(scope=message))
            await send(message)

        host = visit.headers.get("host", "")
        answer: ASGIApp | None = None
        if not self.policy.allows_host(host):
            answer = PlainTextResponse("ConSurv does not answer to this host name.", 400)
        elif not self.policy.allows_origin(visit.headers.get("origin"), host):
            answer = PlainTextResponse("ConSurv does not answer other sites.", 403)
        elif scope["type"] == "http":
            answer = await self._sign_in(Request(scope, receive))
        if scope["type"] == "websocket" and (answer or not self.policy.admits(visit.cookies)):
            answer = WebSocketClose(1008)
        # The origin is settled. Shown one that differs from the host, as behind a proxy, Streamlit
        # would ask an outside service for this machine's address.
        headers = [pair for pair in scope["headers"] if pair[0] != b"origin"]
        await (answer or self.app)({**scope, "headers": headers}, receive, send_guarded)

    async def _sign_in(self, request: Request) -> Response | None:
        """The answer to a request that brings a token or lacks the secret; None for any other."""
        admitted = self.policy.admits(request.cookies)
        token = request.query_params.get("token")
        if not admitted and request.method == "POST":
            length = request.headers.get("content-length", "")
            if length.isdecimal() and int(length) <= 4096:
                form = parse_qs((await request.body()).decode(errors="replace"))
                token = form.get("token", [""])[0]
        proven = self.policy.redeem(token) if token else None
        if not admitted and not proven:
            ask = "Enter the secret that you were given for this server."
            message = "That is not this server's secret. Try again." if token else ask
            return HTMLResponse(SIGN_IN.format(message=message), 403)
        if token is None:
            return None
        query = request.url.remove_query_params("token").query
        response = RedirectResponse(f"/?{query}" if query else "/", 303)
        if proven:
            response.headers.append(
                "set-cookie", self._cookie(request, *visitors.cookie_for(proven))
            )
        return response

    def _add_headers(self, visit: HTTPConnection, headers: MutableHeaders) -> None:
        headers.update(HEADERS)
        if "/media/" in visit.scope["path"] and not visit.scope["path"].startswith("/static/"):
            headers["Cache-Control"] = "no-store"  # downloads hold patient rows
        if visit.scope.get("method") == "GET" and "text/html" in headers.get("content-type", ""):
            name = visitors.VISITOR_COOKIE
            value = visit.cookies.get(name, "")
            if not (value.isascii() and value.isalnum() and len(value) == 64):
                value = secrets.token_hex(32)
            headers.append("set-cookie", self._cookie(visit, name, value))
            headers["Cache-Control"] = "no-store"  # a proxy must not hand one cookie to two people

    def _cookie(self, visit: HTTPConnection, name: str, value: str) -> str:
        public = urlsplit(self.policy.public_url or "")
        by_tls = visit.scope["scheme"] == "https" or (
            public.scheme == "https" and visit.headers.get("host") == public.netloc
        )
        cookie = f"{name}={value}; Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
        return cookie + ("; Secure" if by_tls else "")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
