"""A study's external validations: a JSON file each beside its data, gone when it is replaced."""

import json
from hashlib import sha256
from pathlib import Path

from consurv.cohort.choices import outcome_columns
from consurv.errors import InputError
from consurv.files import write_whole
from consurv.study.store import data_folder
from consurv.study.store.packing import from_json, to_json
from consurv.validation.external import FORMAT, Validation


def validation_id(validation: Validation) -> str:
    """The same for the same patients, outcome columns and horizon.

    So a second try, with a corrected unit, event value or mapping, replaces the first.
    """
    reading, choices = validation.reading, validation.reading.choices
    identity = [reading.sha256, choices.sheet, choices.where, outcome_columns(choices)]
    return sha256(json.dumps([*identity, validation.horizon]).encode()).hexdigest()[:16]


def save_validation(validation: Validation, folder: Path, study_id: str) -> None:
    write_whole(_path(validation, folder, study_id), to_json(validation))


def remove_validation(validation: Validation, folder: Path, study_id: str) -> None:
    _path(validation, folder, study_id).unlink(missing_ok=True)


def load_validations(folder: Path, study_id: str) -> tuple[list[Validation], list[str]]:
    """The validations, oldest first, and a message for each file that cannot be read."""
    validations, problems = [], []
    for path in _paths(folder, study_id):
        try:
            validations.append(_read(path))
        except InputError as error:
            problems.append(str(error))
    return sorted(validations, key=lambda one: one.created), problems


def validations_revision(folder: Path, study_id: str) -> str:
    """Changes whenever a validation is added, replaced or removed."""
    return " ".join(f"{path.name}:{path.stat().st_mtime_ns}" for path in _paths(folder, study_id))


def _read(path: Path) -> Validation:
    try:
        data = path.read_bytes()
        if json.loads(data)["consurv_validation_format"] <= FORMAT:
            return from_json(Validation, data)
        cause = "was saved by a newer version of ConSurv. Upgrade ConSurv to see it"
    except (OSError, ValueError, KeyError, TypeError):
        cause = "is damaged. Validate that cohort again, or delete the file"
    raise InputError(f"A stored validation is left out: {path.name} {cause}.")


def _paths(folder: Path, study_id: str) -> list[Path]:
    return sorted(data_folder(folder, study_id).glob("validation-*.json"))


def _path(validation: Validation, folder: Path, study_id: str) -> Path:
    return data_folder(folder, study_id) / f"validation-{validation_id(validation)}.json"
