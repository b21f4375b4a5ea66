"""A study's external validations: a JSON file each beside its data, gone when it is replaced."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

from consurv.cohort.choices import outcome_columns
from consurv.errors import InputError
from consurv.files import write_whole
from consurv.study.store import data_folder
from consurv.study.store.migrations import reading_2
from consurv.study.store.schemas import Schema
from consurv.validation.external import Validation


def validation_id(validation: Validation) -> str:
    """The same for the same patients, outcome columns and horizon.

    So a second try, with a corrected unit, event value or mapping, replaces the first.
    """
    reading, choices = validation.reading, validation.reading.choices
    identity = [reading.sha256, choices.sheet, choices.where, outcome_columns(choices)]
    return sha256(json.dumps([*identity, validation.horizon]).encode()).hexdigest()[:16]


def save_validation(validation: Validation, folder: Path, study_id: str) -> None:
    write_whole(_path(validation, folder, study_id), SCHEMA.dump(validation))


def remove_validation(validation: Validation, folder: Path, study_id: str) -> None:
    _path(validation, folder, study_id).unlink(missing_ok=True)


def load_validations(folder: Path, study_id: str) -> tuple[list[Validation], list[str]]:
    """The validations, oldest first, and a message for each file that cannot be read."""
    validations, problems = [], []
    for path in _paths(folder, study_id):
        try:
            validations.append(SCHEMA.load(path.read_bytes(), f"The validation {path.name}"))
        except (InputError, OSError) as error:
            problems.append(str(error))
    return sorted(validations, key=lambda one: one.created), problems


def validations_revision(folder: Path, study_id: str) -> str:
    """Changes whenever a validation is added, replaced or removed."""
    return " ".join(f"{path.name}:{path.stat().st_mtime_ns}" for path in _paths(folder, study_id))


def _format_2(record: dict[str, Any]) -> None:
    """Format 1 had survival in its curves, and its notices were bare text."""
    for curve in record["risk_groups"]:
        curve["low"], curve["high"] = curve["high"], curve["low"]
        for line in ("predicted", "observed", "low", "high"):
            curve[line] = [round(1 - survival, 4) for survival in curve[line]]
    reading_2(record["reading"])
    record["event_name"] = record["reading"]["endpoint"]["event_name"]
    record["notices"] = [{"topic": "validation", "text": text} for text in record["notices"]]


SCHEMA = Schema("consurv_validation_format", Validation, {2: _format_2})


def _paths(folder: Path, study_id: str) -> list[Path]:
    return sorted(data_folder(folder, study_id).glob("validation-*.json"))


def _path(validation: Validation, folder: Path, study_id: str) -> Path:
    return data_folder(folder, study_id) / f"validation-{validation_id(validation)}.json"
