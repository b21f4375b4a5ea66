"""Training a study, exporting its model, and opening either again."""

import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.files import write_whole
from consurv.methods import MAIN
from consurv.study.checks import check_trainable
from consurv.study.model import Model
from consurv.study.progress import OnProgress, listener
from consurv.study.records import Settings, Study, model_in_use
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
        study = load_study(path if path.is_dir() else path.parent)
        if MAIN in study.maps:
            return study
        from consurv.study.extend import with_map  # the dashboard was closed before it came

        return with_map(study)

    from consurv.study.store.model_file import load_model

    return load_model(path)


def export_model(source: Study | Model, out: str | Path, method: str | None = None) -> Model:
    """Write a model as one file with no patient rows, and give it as `load` will.

    `method` chooses among a study's models. What the export leaves out is said on standard error.
    """
    from consurv.study.store.model_file import model_bytes

    model = model_in_use(source, method)
    write_whole(Path(out).expanduser().resolve(), model_bytes(model))
    for notice in model.export_notices:
        print(notice, file=sys.stderr)
    return model.published()
