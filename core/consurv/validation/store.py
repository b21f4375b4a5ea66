"""What a study was tried on: a JSON file a result beside its data, gone when it is replaced."""

import json
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path
from typing import Any

from consurv.errors import InputError
from consurv.files import write_whole
from consurv.study.store import data_folder
from consurv.study.store.migrations import reading_2
from consurv.study.store.schemas import Schema
from consurv.validation.centres import LeftOut
from consurv.validation.external import Validation
from consurv.validation.updating import Update

Result = Validation | Update | LeftOut
# Choices that only correct how the same patients and endpoint are read.
_CORRECTIONS = {"unit", "event_name", "competing_name", "date_order", "id", "no_id", "group"}
_CORRECTIONS |= {"exclude", "include", "only", "categories", "keep_codes", "paired"}


def _format_2(record: dict[str, Any]) -> None:
    """Format 1 had survival in its curves, and its notices were bare text."""
    for curve in record["risk_groups"]:
        curve["low"], curve["high"] = curve["high"], curve["low"]
        for line in ("predicted", "observed", "low", "high"):
            curve[line] = [round(1 - survival, 4) for survival in curve[line]]
    reading_2(record["reading"])
    record["event_name"] = record["reading"]["endpoint"]["event_name"]
    record["notices"] = [{"topic": "validation", "text": text} for text in record["notices"]]


SCHEMAS: dict[str, Schema[Any]] = {
    "validation": Schema("consurv_validation_format", Validation, {2: _format_2}),
    "recalibration": Schema("consurv_recalibration_format", Update),
    "centres": Schema("consurv_centres_format", LeftOut),
}


def result_id(result: Result) -> str:
    """The same for the same patients, endpoint and horizon.

    So a second try, with a corrected unit or mapping, replaces the first.
    """
    if isinstance(result, LeftOut):
        identity: list[Any] = [result.column, result.method]
    else:
        choices = asdict(result.reading.choices)
        given = {key: value for key, value in choices.items() if value and key not in _CORRECTIONS}
        identity = [result.reading.sha256, given, result.method]
    return sha256(json.dumps([*identity, result.horizon]).encode()).hexdigest()[:16]


def save_result(result: Result, folder: Path, study_id: str) -> bool:
    """Whether it replaced an earlier one."""
    kind, earlier = _kind(result), _paths_of(result, folder, study_id)
    path = data_folder(folder, study_id) / f"{kind}-{result_id(result)}.json"
    write_whole(path, SCHEMAS[kind].dump(result))
    for other in earlier - {path}:
        other.unlink(missing_ok=True)
    if earlier and isinstance(result, Validation):  # what was made of a misread file goes too
        for path, update in _load("recalibration", folder, study_id)[0].items():
            if result_id(update) == result_id(result) and not read_alike(update, result):
                path.unlink(missing_ok=True)
    return bool(earlier)


def read_alike(update: Update, validation: Validation) -> bool:
    """Whether the two are of the same file, read and matched in the same way."""
    return result_id(update) == result_id(validation) and all(
        getattr(update, name) == getattr(validation, name)
        for name in ("reading", "mapping", "unit")
    )


def remove_result(result: Result, folder: Path, study_id: str) -> None:
    """A validation takes its recalibration with it."""
    paths = _paths_of(result, folder, study_id)
    if isinstance(result, Validation):
        paths.add(data_folder(folder, study_id) / f"recalibration-{result_id(result)}.json")
    for path in paths:
        path.unlink(missing_ok=True)


def load_validations(folder: Path, study_id: str) -> tuple[list[Validation], list[str]]:
    """The validations, oldest first, and a message for each file that cannot be read."""
    return _oldest_first(*_load("validation", folder, study_id))


def load_recalibrations(folder: Path, study_id: str) -> tuple[list[Update], list[str]]:
    return _oldest_first(*_load("recalibration", folder, study_id))


def load_centres(folder: Path, study_id: str) -> tuple[list[LeftOut], list[str]]:
    return _oldest_first(*_load("centres", folder, study_id))


def validations_revision(folder: Path, study_id: str) -> str:
    """Changes whenever a result of any of the three kinds is added, replaced or removed."""
    paths = [path for kind in SCHEMAS for path in _paths(kind, folder, study_id)]
    return " ".join(f"{path.name}:{path.stat().st_mtime_ns}" for path in paths)


def _kind(result: Result) -> str:
    return next(kind for kind, schema in SCHEMAS.items() if isinstance(result, schema.record))


def _paths(kind: str, folder: Path, study_id: str) -> list[Path]:
    return sorted(data_folder(folder, study_id).glob(f"{kind}-*.json"))


def _paths_of(result: Result, folder: Path, study_id: str) -> set[Path]:
    """By their content, since format 1 named its files in another way."""
    stored = _load(_kind(result), folder, study_id)[0]
    return {path for path, one in stored.items() if result_id(one) == result_id(result)}


def _load(kind: str, folder: Path, study_id: str) -> tuple[dict[Path, Any], list[str]]:
    results, problems = {}, []
    for path in _paths(kind, folder, study_id):
        try:
            results[path] = SCHEMAS[kind].load(path.read_bytes(), f"The stored result {path.name}")
        except (InputError, OSError) as error:
            problems.append(str(error))
    return results, problems


def _oldest_first[R: (Validation, Update, LeftOut)](
    results: dict[Path, R], problems: list[str]
) -> tuple[list[R], list[str]]:
    return sorted(results.values(), key=lambda one: one.created), problems
