"""The user's studies, kept in their data folder.

studies/<id>/entry.json   its name, owner and link
studies/<id>/job.json     the last job and how it ended
studies/<id>/map.json     the same for its map, which a queue of its own draws
studies/<id>/input/       the cohort, until it has been trained on
studies/<id>/study/       the finished study, unless it lives in a folder of the user's choice
"""

import json
import os
import re
import secrets
import shutil
import time
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from platformdirs import user_data_path
from pydantic import TypeAdapter

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.files import whole_folder, write_whole
from consurv.study import store
from consurv.study.store.folders import LOCK, locked

LONGEST_NAME = 120
_ID = re.compile(r"[0-9a-f]{12}")


@dataclass(frozen=True)
class Entry:
    id: str
    name: str
    owner: str  # the visitor who made it; empty for the user of this account
    link: str  # whoever knows it may open the study
    created: str  # ISO 8601, UTC
    elsewhere: str | None = None  # the study's folder, if the user chose it
    study_id: str = ""  # of the study that was in that folder when it was listed

    @property
    def folder(self) -> Path:
        return _shelf() / self.id

    @property
    def input_folder(self) -> Path:
        return self.folder / "input"

    @property
    def study_folder(self) -> Path:
        return Path(self.elsewhere) if self.elsewhere else self.folder / "study"

    @property
    def finished(self) -> bool:
        """The manifest is written last. With none and no cohort waiting, a study is damaged."""
        return (self.study_folder / store.MANIFEST).exists() or not self.input_folder.exists()


_ENTRY = TypeAdapter(Entry)


def data_folder(part: str = "") -> Path:
    """The data folder (CONSURV_HOME, or the system's place for one), or a folder inside it."""
    home = Path(os.environ.get("CONSURV_HOME") or user_data_path("consurv", False)).absolute()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / part).mkdir(mode=0o700, exist_ok=True)
    return home / part


def entries() -> list[Entry]:
    """Every entry, the newest first."""
    found = (get(folder.name) for folder in _shelf().iterdir())
    return sorted(filter(None, found), key=lambda entry: entry.created, reverse=True)


def get(entry_id: str) -> Entry | None:
    if not _ID.fullmatch(entry_id) or not (_shelf() / entry_id).is_dir():
        return None
    try:
        entry = _ENTRY.validate_json((_shelf() / entry_id / "entry.json").read_bytes())
    except OSError, ValueError:
        # The study beside a damaged label may be whole. Only the account's user is shown it.
        return Entry(entry_id, f"Recovered study {entry_id}", owner="", link="", created="")
    return replace(entry, id=entry_id)


def with_link(link: str) -> Entry | None:
    for entry in entries():
        if entry.link and secrets.compare_digest(entry.link.encode(), link.encode()):
            return entry
    return None


def find(wanted: str) -> Entry:
    """The entry of the study in this folder, or else the one with this id or name."""
    if (Path(wanted) / store.MANIFEST).is_file():
        return register(Path(wanted))
    if entry := get(wanted):
        return entry
    named = [entry for entry in entries() if entry.name == wanted]
    if len(named) == 1:
        return named[0]
    if named:
        ids = ", ".join(entry.id for entry in named)
        raise InputError(f"Several studies are called “{wanted}”. Give one of their ids: {ids}.")
    raise InputError(
        f"“{wanted}” is not a study's name, id or folder. `consurv list` shows your studies."
    )


def add(cohort: Cohort, name: str, owner: str = "") -> Entry:
    """Keep a cohort that is about to be trained on."""
    taken = {entry.name for entry in entries() if entry.owner == owner}
    entry = _new_entry(_free_name(_tidy(name), taken), owner)
    with whole_folder(entry.folder) as draft:
        (draft / "input").mkdir(mode=0o700)
        store.save_cohort(cohort, draft / "input")
        _write(entry, draft)
    return entry


def register(folder: Path) -> Entry:
    """List the study in a folder of the user's choice. Nothing is copied."""
    folder = folder.resolve()
    study_id = store.read_summary(folder).id
    known = entries()
    for entry in known:
        if entry.study_folder.resolve() == folder:
            if entry.elsewhere and entry.study_id != study_id:
                # Trained over: the link to the old study must not show the new one.
                return _change(new_link(entry), study_id=study_id)
            return entry
    name = _free_name(_tidy(folder.name), {entry.name for entry in known})
    entry = replace(_new_entry(name, owner=""), elsewhere=str(folder), study_id=study_id)
    with whole_folder(entry.folder) as draft:
        _write(entry, draft)
    return entry


def rename(entry: Entry, name: str) -> Entry:
    return _change(entry, name=_tidy(name))


def new_link(entry: Entry) -> Entry:
    """Replace the link, which shuts out everyone who came in by the old one."""
    return _change(entry, link=secrets.token_urlsafe(24))


def remove(entry: Entry, *, with_folder: bool = False) -> None:
    """Delete all that the library holds of `entry`; `with_folder`, a study kept elsewhere too."""
    if with_folder and entry.elsewhere:
        _remove_study_files(entry.study_folder)
    # Renaming needs no free space, and leaves no half of a study on the list.
    shutil.rmtree(entry.folder.rename(entry.folder.with_name(f".{entry.id}.deleted")))


def remove_drafts(entry: Entry) -> None:
    """Delete what a job no longer needs, or left half written."""
    shutil.rmtree(entry.input_folder if entry.finished else entry.study_folder, ignore_errors=True)
    if (own := entry.folder / "study").exists():
        with locked(own):  # the other queue may be adding to it
            for draft in list(own.rglob(".*.partial")):
                draft.unlink(missing_ok=True)


def sweep() -> None:
    """Delete patient data that a crash left outside any entry."""
    for folder in _shelf().glob(".*"):
        # A fresh draft may be another process's work in hand.
        if folder.suffix == ".deleted" or time.time() - folder.stat().st_mtime > 60:
            shutil.rmtree(folder, ignore_errors=True)


def _remove_study_files(folder: Path) -> None:
    """Whatever else the user keeps in the folder stays."""
    parts = list(folder.glob(store.data_folder(folder, "[0-9a-f]" * 16).name))
    for part in parts:
        shutil.rmtree(part)
    if parts:
        for name in (store.MANIFEST, LOCK):
            (folder / name).unlink(missing_ok=True)
        if not any(folder.iterdir()):
            folder.rmdir()


def _shelf() -> Path:
    return data_folder("studies")


def _new_entry(name: str, owner: str) -> Entry:
    created = datetime.now(UTC).isoformat()
    return Entry(secrets.token_hex(6), name, owner, secrets.token_urlsafe(24), created)


def _change(entry: Entry, **fields: str) -> Entry:
    # Read again: a tab's stale copy must not bring back a link that has been replaced.
    stored = get(entry.id)
    if stored is None:
        raise InputError("This study has been deleted.")
    return _write(replace(stored, **fields), entry.folder)


def _write(entry: Entry, folder: Path) -> Entry:
    write_whole(folder / "entry.json", json.dumps(asdict(entry), indent=1).encode())
    return entry


def _tidy(name: str) -> str:
    name = " ".join("".join(c if c.isprintable() else " " for c in name).split())
    if not name:
        raise InputError("A study needs a name. Type one.")
    return name[:LONGEST_NAME]


def _free_name(name: str, taken: set[str]) -> str:
    names = [name, *(f"{name} ({number})" for number in range(2, len(taken) + 2))]
    return next(candidate for candidate in names if candidate not in taken)
