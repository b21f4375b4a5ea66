"""Asking whether some columns add anything to others."""

from collections.abc import Iterable
from dataclasses import replace

from consurv.errors import InputError
from consurv.inference.added_value import AddedValue, with_and_without
from consurv.inference.added_value_store import save_added_value
from consurv.notices import Notice
from consurv.study.progress import OnProgress, listener
from consurv.study.records import Study


def added_value(
    study: Study,
    over: str | Iterable[str],
    add: str | Iterable[str] | None = None,
    *,
    keep: bool = True,
    progress: OnProgress | bool = True,
) -> AddedValue:
    """Cross-validate ConSurv and Cox on the columns `over`, with and without the columns `add`.

    `over` is an existing score or some columns; `add` is by default every other predictor.
    With `keep`, the answer stays in the study's folder, if it has one, for its report.
    """
    if not isinstance(study, Study):
        raise InputError(
            f"added_value needs a study with its patients, not a {type(study).__name__}."
        )
    result = with_and_without(study, _names(over), _names(add), listener(progress))
    if keep and study.folder:
        try:
            save_added_value(result, study.folder, study.id)
        except OSError as error:
            text = f"This answer could not be kept with the study ({error.strerror})."
            return replace(result, notices=(*result.notices, Notice("not kept", text)))
    return result


def _names(columns: str | Iterable[str] | None) -> list[str]:
    return [] if columns is None else [columns] if isinstance(columns, str) else list(columns)
