"""A study's answers on added value: a JSON file each beside its data, gone when it is replaced."""

import contextlib
from pathlib import Path

from consurv.errors import InputError
from consurv.files import write_whole
from consurv.inference.added_value import AddedValue, with_and_without
from consurv.study.progress import OnProgress
from consurv.study.store import data_folder, load_study
from consurv.study.store.schemas import Schema

SCHEMA = Schema("consurv_added_value_format", AddedValue)


def add_added_value(
    folder: Path, *, on_progress: OnProgress, over: list[str], add: list[str]
) -> None:
    """Answer a question for the study in `folder`, and keep the answer there."""
    study = load_study(folder)
    save_added_value(with_and_without(study, over, add, on_progress), folder, study.id)


def save_added_value(result: AddedValue, folder: Path, study_id: str) -> None:
    """The same question again replaces its answer."""
    write_whole(_path(result, folder, study_id), SCHEMA.dump(result))


def remove_added_value(result: AddedValue, folder: Path, study_id: str) -> None:
    _path(result, folder, study_id).unlink(missing_ok=True)


def load_added_values(folder: Path, study_id: str) -> tuple[list[AddedValue], list[str]]:
    """The answers, oldest first, and a message for each file that cannot be read."""
    results, problems = [], []
    for path in data_folder(folder, study_id).glob("added-value-*.json"):
        try:
            with contextlib.suppress(FileNotFoundError):
                results.append(SCHEMA.load(path.read_bytes(), f"The answer in {path.name}"))
        except (InputError, OSError) as error:
            problems.append(str(error))
    return sorted(results, key=lambda one: (one.created, one.id)), problems


def _path(result: AddedValue, folder: Path, study_id: str) -> Path:
    return data_folder(folder, study_id) / f"added-value-{result.id}.json"
