"""Who a browser is, and which studies it may see."""

import contextlib
import hashlib
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from consurv.files import write_whole
from consurv_dashboard.workspace import library
from consurv_dashboard.workspace.library import Entry

VISITOR_COOKIE = "consurv_visitor"


@dataclass(frozen=True)
class Visitor:
    id: str  # a digest of the browser's cookie, so the data folder holds nothing that logs in as it
    is_owner: bool = False  # the user whose account runs the server

    @property
    def signature(self) -> str:
        """What their entries carry as `owner`."""
        return "" if self.is_owner else self.id

    def manages(self, entry: Entry) -> bool:
        """May they rename, delete, share and restart it?"""
        return self.is_owner or entry.owner == self.id

    def sees(self, entry: Entry) -> bool:
        return self.manages(entry) or _digest(entry.link) in self._recall()["links"]

    def entries(self) -> list[Entry]:
        return [entry for entry in library.entries() if self.sees(entry)]

    def last_opened(self) -> str:
        return self._recall()["opened"]

    def remember(self, entry: Entry, *, by_link: bool = False) -> None:
        links = {*self._recall()["links"], *([_digest(entry.link)] if by_link else [])}
        write_whole(self._file, json.dumps({"opened": entry.id, "links": sorted(links)}).encode())

    @property
    def _file(self) -> Path:
        return library.data_folder("visitors") / f"{self.id}.json"

    def _recall(self) -> dict:
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            kept = json.loads(self._file.read_bytes())
            return {"opened": str(kept["opened"]), "links": list(kept["links"])}
        return {"opened": "", "links": []}


def identify(cookies: Mapping[str, str]) -> Visitor:
    """A browser that keeps no cookies is a new visitor each time."""
    cookie = cookies.get(VISITOR_COOKIE) or secrets.token_urlsafe(32)
    return Visitor(_digest(cookie), holds(cookies, owner_key()))


def owner_key() -> str:
    """The secret that makes a browser the owner's. Deleting its file makes a new one."""
    path = library.data_folder() / "owner.key"
    if not path.exists() or not path.stat().st_size:
        write_whole(path, secrets.token_urlsafe(32).encode())
    return path.read_text().strip()


def cookie_for(secret: str) -> tuple[str, str]:
    """The name and value of the cookie that stands for `secret`.

    Ports share cookies, so dashboards with different secrets need different names.
    """
    return f"consurv_{_digest('name' + secret)[:6]}_pass", _digest("pass" + secret)


def holds(cookies: Mapping[str, str], secret: str) -> bool:
    name, value = cookie_for(secret)
    return same(cookies.get(name, ""), value)


def same(given: str, secret: str) -> bool:
    return secrets.compare_digest(_digest(given), _digest(secret))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
