"""Where a study's files lie, and the lock that lets one writer at a time change them."""

import glob
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from consurv.errors import InputError

MANIFEST = "study.json"
LOCK = ".study.lock"
_WRITTEN = re.compile(r"data-[0-9a-f]{16}|\.study\.json\..+\.partial")
# What a system or a killed writer leaves in a folder that its user calls empty.
_IGNORED = {LOCK, "lost+found", ".DS_Store"}


def data_folder(folder: Path, study_id: str) -> Path:
    """Whatever is kept in here goes when the study is replaced."""
    return folder / f"data-{study_id}"


def revision(folder: Path) -> str:
    """Changes whenever the study does; empty if there is none."""
    path = folder / MANIFEST
    return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def check_destination(folder: Path) -> None:
    """A study may go where there is nothing, an empty folder or another study, if it can write."""
    if folder.exists():
        names = {path.name for path in folder.iterdir()} if folder.is_dir() else {MANIFEST}
        written = set(filter(_WRITTEN.fullmatch, names))
        if names - written - _IGNORED and not (MANIFEST in names and written):
            raise InputError(
                f"“{folder}” exists and is not a study, so it is not replaced. Choose another name."
            )
    nearest = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"A study cannot be saved in “{folder}”: {error.strerror}. Choose another place."
        ) from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for any other writer. The system frees the lock of one that is killed."""
    with FileLock(folder / LOCK, mode=0o600):
        yield


def clear_leftovers(folder: Path) -> None:
    """Delete the data that the manifest does not list, and any drafts. Only under the lock."""
    manifest = (folder / MANIFEST).read_text(errors="replace") if revision(folder) else ""
    unlisted = [
        path
        for path in folder.iterdir()
        if _WRITTEN.fullmatch(path.name) and f'"{path.name.removeprefix("data-")}"' not in manifest
    ]
    beside = folder.parent.glob(f".{glob.escape(folder.name)}.????????.partial")  # from format 1
    for path in (*unlisted, *beside):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
