"""Writing a study. The manifest goes last, so a crash leaves the old study or the new one."""

import contextlib
import re
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.files import write_whole
from consurv.study.store.folders import (
    MANIFEST,
    check_destination,
    clear_leftovers,
    data_folder,
    locked,
)
from consurv.study.store.maps import pack_map
from consurv.study.store.packing import FOLDS_FILE, pack, pack_cohort
from consurv.study.store.schemas import STUDY, Manifest

if TYPE_CHECKING:
    from consurv.study.records import Study


def save_cohort(cohort: Cohort, folder: Path) -> None:
    _write(pack_cohort(cohort), folder)


def save_study(study: Study, folder: str | Path) -> None:
    """Write a study. It replaces one in `folder`, but no other file there."""
    check_destination(Path(folder))
    folder = Path(folder).resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(folder):
        clear_leftovers(folder)
        try:
            if (stored := _stored(folder)) and stored.id == study.id:
                return _add(study, folder, stored)
            data = data_folder(folder, study.id)
            data.mkdir(mode=0o700, exist_ok=True)
            parts = pack_cohort(study.cohort) | {FOLDS_FILE: pack(b"{}", {"fold": study.fold})}
            hashes = _write(parts | _results(study, {}), data)
            _write(_additions(study, hashes), data)
            _commit(study, folder, hashes)
        finally:
            clear_leftovers(folder)


def update_study(study: Study, folder: Path) -> None:
    """Store the methods and maps that `study` has gained since it was loaded from `folder`."""
    with locked(folder):
        if (stored := _stored(folder)) is None or stored.id != study.id:
            raise InputError("This study was replaced by another meanwhile. Open it and run again.")
        _add(study, folder, stored)


def _add(study: Study, folder: Path, stored: Manifest) -> None:
    written = _write(_results(study, stored.sha256), data_folder(folder, study.id))
    _commit(study, folder, stored.sha256 | written, stored)


def _results(study: Study, stored: dict[str, str]) -> dict[str, bytes]:
    """The methods and maps that are not `stored` yet."""
    from consurv.study.store.methods import pack_method  # imports torch

    methods = {_file_name("method", name): one for name, one in study.methods.items()}
    maps = {_file_name("map", name): one for name, one in study.maps.items()}
    return {file: pack_method(one) for file, one in methods.items() if file not in stored} | {
        file: pack_map(one) for file, one in maps.items() if file not in stored
    }


def _additions(study: Study, parts: dict[str, str]) -> dict[str, bytes]:
    """What users have kept with a study where it was loaded from, such as validations."""
    kept = data_folder(study.folder, study.id).glob("*.json") if study.folder else ()
    return {path.name: path.read_bytes() for path in kept if path.name not in parts}


def _write(parts: dict[str, bytes], folder: Path) -> dict[str, str]:
    for name, data in parts.items():
        write_whole(folder / name, data)
    return {name: sha256(data).hexdigest() for name, data in parts.items()}


def _stored(folder: Path) -> Manifest | None:
    with contextlib.suppress(FileNotFoundError, InputError):
        return STUDY.load((folder / MANIFEST).read_bytes(), "This study")
    return None


def _commit(
    study: Study, folder: Path, hashes: dict[str, str], stored: Manifest | None = None
) -> None:
    """What another writer has added to the `stored` study stays."""
    methods, maps = (stored.methods, stored.maps) if stored else ({}, {})
    gained = not stored or bool(study.methods.keys() - methods.keys())
    manifest = Manifest(
        id=study.id,
        created=study.created,
        versions=study.versions,
        file_name=study.cohort.reading.file_name,
        patients=len(study.cohort),
        events=study.cohort.outcome.events,
        settings=asdict(study.settings),
        horizon=study.horizon,
        methods={name: _file_name("method", name) for name in study.methods} if gained else methods,
        failures=study.failures,
        maps=maps | {name: _file_name("map", name) for name in study.maps},
        comparison=stored.comparison if stored and not gained else study.comparison,
        scores=study.scores,
        sha256=hashes,
        findings=study.findings,
        trained_in_format=study.trained_in_format,
    )
    write_whole(folder / MANIFEST, STUDY.dump(manifest))


def _file_name(kind: str, name: str) -> str:
    return f"{kind}-{re.sub(r'[^a-z]+', '-', name.lower())}.safetensors"
