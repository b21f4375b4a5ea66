"""Reading a stored study, of this format or an older one."""

from functools import partial
from hashlib import sha256
from pathlib import Path

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.study.records import Settings, Study
from consurv.study.store.folders import MANIFEST, data_folder, revision
from consurv.study.store.maps import unpack_map
from consurv.study.store.packing import FOLDS_FILE, unpack, unpack_cohort
from consurv.study.store.schemas import STUDY, Manifest, damage_reported


def read_summary(folder: Path) -> Manifest:
    """What a list needs, without reading any patient's data."""
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"“{folder.name}” is not a study: it has no {MANIFEST}. "
            "Give the folder that the study was saved in."
        )
    return STUDY.load((folder / MANIFEST).read_bytes(), "This study")


def load_study(folder: str | Path) -> Study:
    folder = Path(folder)
    while True:
        before = revision(folder)
        try:
            return _load(folder)
        except InputError:
            if revision(folder) == before:  # or else a writer replaced it meanwhile
                raise


def load_cohort(folder: Path) -> Cohort:
    with damage_reported("The stored cohort"):
        return unpack_cohort(lambda name: (folder / name).read_bytes())


def read_cohort_of(folder: Path) -> Cohort:
    """A study's patients alone, which takes no torch."""
    read = partial(_part, folder, read_summary(folder))
    with damage_reported("This study"):
        return unpack_cohort(read)


def _part(folder: Path, manifest: Manifest, name: str) -> bytes:
    data = (data_folder(folder, manifest.id) / name).read_bytes()
    if sha256(data).hexdigest() != manifest.sha256[name]:
        raise ValueError(f"{name} has changed")
    return data


def _load(folder: Path) -> Study:
    manifest = read_summary(folder)
    from consurv.study.store.methods import unpack_method  # imports torch

    read = partial(_part, folder, manifest)
    with damage_reported("This study"):
        cohort = unpack_cohort(read)
        return Study(
            id=manifest.id,
            created=manifest.created,
            versions=manifest.versions,
            cohort=cohort,
            settings=Settings(**manifest.settings),
            horizon=manifest.horizon,
            fold=unpack(read(FOLDS_FILE))[1]["fold"],
            methods={
                name: unpack_method(read(file), cohort.reading, manifest.horizon)
                for name, file in manifest.methods.items()
            },
            failures=manifest.failures,
            maps={name: unpack_map(read(file)) for name, file in manifest.maps.items()},
            comparison=manifest.comparison,
            scores=manifest.scores,
            findings=manifest.findings,
            trained_in_format=manifest.trained_in_format,
            folder=folder.resolve(),
        )
