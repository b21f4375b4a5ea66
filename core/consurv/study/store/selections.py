"""Named regions of a study's map. Each is a file of its own, so two visitors never collide."""

import contextlib
import unicodedata
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from pydantic import FiniteFloat

from consurv.embedding.regions import EVERYONE_ELSE, Outline, region_split, within
from consurv.errors import InputError
from consurv.evaluation.splits import Split
from consurv.files import write_whole
from consurv.methods import MAIN
from consurv.study.records import Study
from consurv.study.store import data_folder
from consurv.study.store.schemas import Schema

MOST_SELECTIONS = 50
LONGEST_NAME = 60


@dataclass(frozen=True)
class Selection:
    name: str
    outline: tuple[tuple[FiniteFloat, FiniteFloat], ...]  # on ConSurv's map
    owner: str = ""  # who saved it, as a library entry names its owner

    def rows(self, study: Study) -> np.ndarray:
        """Its patients, as rows of the cohort."""
        patient_map = study.maps[MAIN]
        return patient_map.rows[within(patient_map.xy, self.outline)]

    def split(self, study: Study) -> Split:
        return region_split(study.maps[MAIN], self.outline, self.name)


SELECTION = Schema("consurv_selection_format", Selection)


def save_selection(
    folder: Path, study: Study, name: str, outline: Outline, owner: str = ""
) -> Selection:
    """Keep a region with the study in `folder`. It never replaces another."""
    selection = Selection(" ".join(unicodedata.normalize("NFC", name).split()), outline, owner)
    if not 0 < len(selection.name) <= LONGEST_NAME:
        raise InputError(f"Give the selection a name of 1 to {LONGEST_NAME} characters.")
    path = _path(folder, study, selection.name)
    if path.exists() or selection.name.casefold() == EVERYONE_ELSE.casefold():
        raise InputError(f"The name “{selection.name}” is taken. Choose another.")
    if not len(selection.rows(study)):
        raise InputError("No patient is in this region. Draw it around some points of the map.")
    if len(_paths(folder, study)) >= MOST_SELECTIONS:
        raise InputError(f"A study keeps at most {MOST_SELECTIONS} selections. Delete one first.")
    write_whole(path, SELECTION.dump(selection))
    return selection


def load_selections(folder: Path, study: Study) -> tuple[list[Selection], list[str]]:
    """The study's selections by name, and a message for each file that could not be read."""
    selections, problems = [], []
    for path in _paths(folder, study):
        subject = f"The selection in {path.name}"
        try:
            with contextlib.suppress(FileNotFoundError):
                selections.append(SELECTION.load(path.read_bytes(), subject))
        except InputError as error:
            problems.append(str(error).replace("make it again", "delete that file"))
    return sorted(selections, key=lambda one: one.name.casefold()), problems


def delete_selection(folder: Path, study: Study, name: str) -> None:
    _path(folder, study, name).unlink(missing_ok=True)


def _path(folder: Path, study: Study, name: str) -> Path:
    digest = sha256(name.casefold().encode()).hexdigest()[:16]
    return data_folder(folder, study.id) / f"selection-{digest}.json"


def _paths(folder: Path, study: Study) -> list[Path]:
    return sorted(data_folder(folder, study.id).glob("selection-*.json"))
