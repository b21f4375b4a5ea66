"""A study in a folder: `study.json`, and the files that it lists under `data-<id>/`.

Parts are written first and the manifest last, so a crash leaves the old study or the new one.
"""

import re
import shutil
from hashlib import sha256
from pathlib import Path

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.files import whole_folder, write_whole
from consurv.study.records import Study
from consurv.study.store.packing import pack, pack_cohort, to_json, unpack, unpack_cohort
from consurv.study.store.schemas import FORMAT, MANIFEST, Manifest, damage_reported, read_manifest

FOLDS_FILE = "folds.safetensors"


def save_cohort(cohort: Cohort, folder: Path) -> None:
    for name, data in pack_cohort(cohort).items():
        write_whole(folder / name, data)


def load_cohort(folder: Path) -> Cohort:
    with damage_reported("The stored cohort"):
        return unpack_cohort(lambda name: (folder / name).read_bytes())


def check_destination(folder: Path) -> None:
    """A study may go where there is nothing, an empty folder or another study."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder.is_dir() and (folder / MANIFEST).is_file() and _data_folders(folder)):
        raise InputError(
            f"“{folder}” exists and is not a study, so it is not replaced. Choose another name."
        )


def save_study(study: Study, folder: Path) -> None:
    """Write a new study. It replaces one in `folder`, but no other file there."""
    check_destination(folder)
    folder = folder.resolve()
    if not (folder / MANIFEST).exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with whole_folder(folder) as draft:
            _write_new(study, draft)
        return
    try:
        _write_new(study, folder)
    except BaseException:
        if study.id.encode() not in (folder / MANIFEST).read_bytes():
            shutil.rmtree(data_folder(folder, study.id), ignore_errors=True)
        raise
    for old in _data_folders(folder):
        if old != data_folder(folder, study.id):
            shutil.rmtree(old)


def update_study(study: Study, folder: Path) -> None:
    """Store the methods and maps that `study` has gained since it was loaded from `folder`."""
    stored = read_manifest(folder)
    if stored.id != study.id:
        raise InputError("This study was replaced by another meanwhile. Open it and run again.")
    _write_results(study, folder, dict(stored.sha256))


def load_study(folder: Path) -> Study:
    from consurv.study.store.results import (
        unpack_map,
        unpack_method,  # imports torch
    )

    manifest = read_manifest(folder)

    def read(name: str) -> bytes:
        data = (data_folder(folder, manifest.id) / name).read_bytes()
        if sha256(data).hexdigest() != manifest.sha256[name]:
            raise ValueError(f"{name} has changed")
        return data

    with damage_reported("This study"):
        return Study(
            id=manifest.id,
            created=manifest.created,
            versions=manifest.versions,
            cohort=unpack_cohort(read),
            settings=manifest.settings,
            horizon=manifest.horizon,
            fold=unpack(read(FOLDS_FILE))[1]["fold"],
            methods={name: unpack_method(read(file)) for name, file in manifest.methods.items()},
            failures=manifest.failures,
            maps={name: unpack_map(read(file)) for name, file in manifest.maps.items()},
            comparison=manifest.comparison,
            scores=manifest.scores,
        )


def read_summary(folder: Path) -> Manifest:
    """What a list needs, without reading any patient's data."""
    return read_manifest(folder)


def revision(folder: Path) -> str:
    """Changes whenever the study does; empty if there is none."""
    path = folder / MANIFEST
    return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def data_folder(folder: Path, study_id: str) -> Path:
    """Whatever is kept in here goes when the study is replaced."""
    return folder / f"data-{study_id}"


def _data_folders(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if re.fullmatch(r"data-[0-9a-f]{16}", path.name)]


def _write_new(study: Study, folder: Path) -> None:
    data_folder(folder, study.id).mkdir(mode=0o700, exist_ok=True)
    parts = pack_cohort(study.cohort) | {FOLDS_FILE: pack({}, {"fold": study.fold})}
    hashes = {name: _write_part(study, folder, name, data) for name, data in parts.items()}
    _write_results(study, folder, hashes)


def _write_results(study: Study, folder: Path, hashes: dict[str, str]) -> None:
    from consurv.study.store.results import (
        pack_map,
        pack_method,  # imports torch
    )

    methods = {name: _file_name("method", name) for name in study.methods}
    maps = {name: _file_name("map", name) for name in study.maps}
    for name, file in methods.items():
        if file not in hashes:
            hashes[file] = _write_part(study, folder, file, pack_method(name, study.methods[name]))
    for name, file in maps.items():
        if file not in hashes:
            hashes[file] = _write_part(study, folder, file, pack_map(study.maps[name]))
    manifest = Manifest(
        consurv_study_format=FORMAT,
        id=study.id,
        created=study.created,
        versions=study.versions,
        file_name=study.cohort.reading.file_name,
        patients=len(study.cohort),
        events=int(study.cohort.event.sum()),
        settings=study.settings,
        horizon=study.horizon,
        methods=methods,
        failures=study.failures,
        maps=maps,
        comparison=study.comparison,
        scores=study.scores,
        sha256=hashes,
    )
    write_whole(folder / MANIFEST, to_json(manifest))


def _write_part(study: Study, folder: Path, name: str, data: bytes) -> str:
    write_whole(data_folder(folder, study.id) / name, data)
    return sha256(data).hexdigest()


def _file_name(kind: str, name: str) -> str:
    return f"{kind}-{re.sub(r'[^a-z]+', '-', name.lower())}.safetensors"
