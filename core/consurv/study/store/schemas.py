"""study.json: what a stored study holds. Replacing this one file is what commits a change."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints

from consurv.errors import InputError
from consurv.evaluation.comparison import Comparison
from consurv.evaluation.scores import HorizonScores
from consurv.study.records import Settings
from consurv.study.store.packing import from_json

FORMAT = 1
MANIFEST = "study.json"
# These become paths, and a study may come from someone else.
StudyId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{16}$")]
FileName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z-]*\.[a-z]+$")]


@dataclass(frozen=True)
class Manifest:
    consurv_study_format: int
    id: StudyId
    created: str
    versions: dict[str, str]
    file_name: str
    patients: int
    events: int
    settings: Settings
    horizon: float
    methods: dict[str, FileName]
    failures: dict[str, str]
    maps: dict[str, FileName]
    comparison: Comparison
    scores: dict[str, HorizonScores]
    sha256: dict[FileName, str]


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise InputError(
            f"“{folder.name}” is not a study: it has no {MANIFEST}. "
            "Give the folder that `consurv train --out` wrote."
        )
    with damage_reported("This study"):
        data = (folder / MANIFEST).read_bytes()
        check_format(data, "consurv_study_format", "This study")
        return from_json(Manifest, data)


def check_format(data: bytes, key: str, subject: str) -> None:
    found = json.loads(data)[key]
    if found > FORMAT:
        raise InputError(
            f"{subject} was saved by a newer version of ConSurv (format {found}; this version "
            f"reads up to {FORMAT}). Upgrade ConSurv to open it."
        )


@contextmanager
def damage_reported(subject: str) -> Iterator[None]:
    """Whatever a parser makes of damaged bytes, the user gets one message, free of their values."""
    try:
        yield
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:
        raise InputError(
            f"{subject} is damaged: a part of it is missing or has changed. "
            "Restore it from a copy, or train it again."
        ) from error
