"""An estimator's `X`, read as numbers and levels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from consurv.errors import InputError


@dataclass(frozen=True, eq=False)
class Levels:
    """A text column. "" is a blank, and 2.0 reads like 2."""

    texts: list[str]  # sorted, and all present
    codes: np.ndarray

    @classmethod
    def of(cls, values: pd.Series) -> Levels:
        array = values.values
        if isinstance(array, pd.Categorical):
            codes, found = array.codes, array.categories.to_numpy()
        else:
            codes, found = pd.factorize(array)
        codes, found = codes.astype(int) + 1, np.asarray(found)
        present = np.flatnonzero(np.bincount(codes))
        names = [level_text(found[code - 1]) if code else "" for code in present.tolist()]
        texts = sorted(set(names))
        position, merged = (
            {text: at for at, text in enumerate(texts)},
            np.zeros(len(found) + 1, int),
        )
        merged[present] = [position[name] for name in names]
        return cls(texts, merged[codes])

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    def among(self, known: list[str] | tuple[str, ...]) -> np.ndarray:
        """Each patient's position in `known`, or -1."""
        position = {text: index for index, text in enumerate(known)}
        return np.array([position.get(text, -1) for text in self.texts], int)[self.codes]


def as_frame(X: Any, names: tuple[str, ...] | None = None) -> pd.DataFrame:
    """`X` with text column names. An array takes `names` in order; a frame must hold them."""
    if not isinstance(X, pd.DataFrame):
        if np.ndim(X) != 2:
            raise InputError(f"X must be a table of patients by columns, not shape {np.shape(X)}.")
        if names is not None and np.shape(X)[1] != len(names):
            raise InputError(f"X has {np.shape(X)[1]} columns; the model needs {len(names)}.")
        X = pd.DataFrame(X.toarray() if issparse(X) else X, columns=names).infer_objects()
    frame = X if X.columns.inferred_type == "string" else X.rename(columns=str)
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"X has two columns named {repeated!r}. Rename or drop one.")
    missing = pd.Index(names or ()).difference(frame.columns)
    if len(missing):
        raise InputError(f"X lacks the column {missing[0]!r}, which the model was fitted with.")
    return frame


def split_by_kind(frame: pd.DataFrame) -> tuple[list[str], dict[str, Levels]]:
    """The number columns' names, and the text columns."""
    numbers, texts = [], {}
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if dtype.kind in "mM":
            raise InputError(f"Column {name!r} holds dates. Turn it into a number or drop it.")
        is_category = isinstance(dtype, pd.CategoricalDtype)
        if is_category or not _is_numeric(frame, name, dtype):
            levels = Levels.of(frame[name])
            # Text that is all numbers, blanks aside, is a number column; `category` is a choice.
            if is_category or _first_word(levels) is not None:
                texts[name] = levels
                continue
        numbers.append(name)
    return numbers, texts


def read_numbers(frame: pd.DataFrame, names: list[str]) -> np.ndarray:
    """(patients, columns), with NaN for a blank."""
    part = frame[names]
    read = {}
    for name, dtype in zip(names, part.dtypes, strict=True):
        if dtype.kind not in "biuf":
            if (
                not _is_numeric(part, name, dtype)
                and (word := _first_word(Levels.of(part[name]))) is not None
            ):
                raise InputError(
                    f"Column {name!r} must hold numbers, but holds {word!r}. "
                    "Correct that value or leave it blank."
                )
            read[name] = pd.to_numeric(part[name].astype(object), errors="coerce")
    values = (part.assign(**read) if read else part).to_numpy(dtype=float, na_value=np.nan)
    blank = np.isnan(values)
    if blank.any():
        values = np.where(blank, np.nan, values)  # R's blank is a NaN that makes numpy warn
    infinite = np.isinf(values).any(axis=0)
    if infinite.any():
        raise InputError(
            f"Column {names[infinite.argmax()]!r} holds an infinite value. Leave it blank instead."
        )
    return values


def level_text(value: Any) -> str:
    whole = isinstance(value, float | np.floating) and value.is_integer()
    return str(int(value)) if whole else str(value).strip()


def _is_numeric(frame: pd.DataFrame, name: str, dtype: Any) -> bool:
    """True and False with blanks among them have no dtype of their own."""
    return dtype.kind in "biuf" or pd.api.types.infer_dtype(frame[name]) == "boolean"


def _first_word(levels: Levels) -> str | None:
    """A value that is neither a number nor a blank, if there is one."""
    numbers = pd.to_numeric(np.array(levels.texts, object), errors="coerce")
    unread = (text for text, number in zip(levels.texts, numbers, strict=True) if np.isnan(number))
    return next((text for text in unread if text), None)
