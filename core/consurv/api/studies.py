"""Training a study, and opening a study or a model again."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.study.checks import check_trainable
from consurv.study.model import Model
from consurv.study.progress import OnProgress, listener
from consurv.study.records import Settings, Study
from consurv.words import listed


def train(
    cohort: Cohort,
    settings: Settings | None = None,
    *,
    progress: OnProgress | bool = True,
    **options: Any,
) -> Study:
    """Cross-validate ConSurv and two Cox models on a cohort, draw the map and take the measures.

    `options` are the fields of `Settings`, such as `horizon`, in the cohort's unit, and `seed`.
    `progress` prints each step on standard error, or is a function that is given each.
    """
    if not isinstance(cohort, Cohort):
        raise InputError(
            f"train needs a cohort, not a {type(cohort).__name__}. "
            "Make one with consurv.read_cohort(frame_or_path)."
        )
    known = [field.name for field in fields(Settings)]
    if unknown := options.keys() - known:
        raise InputError(f"There is no setting {unknown.pop()!r}. There are {listed(known)}.")
    settings = replace(settings or Settings(), **options)
    check_trainable(cohort, settings)

    from consurv.study.run import run_study  # torch is imported only once the input is sound

    return run_study(cohort, settings, listener(progress))


def load(path: str | Path) -> Study | Model:
    """The study in a folder, or the model in a model file."""
    from consurv.study.store import MANIFEST, load_study

    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"There is no study or model file at “{path}”.")
    if path.is_dir() or path.name == MANIFEST:
        return load_study(path if path.is_dir() else path.parent)

    from consurv.study.store.model_file import load_model

    return load_model(path)
