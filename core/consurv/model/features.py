"""The feature pipeline that every method shares: a frame as it comes, to a matrix of numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from consurv.errors import InputError
from consurv.model.columns import Basis, NumberColumn, TextColumn, learn_number, learn_text
from consurv.model.components import Components, learn_components, moments, standing_out
from consurv.observed import expected_events
from consurv.outcome import Outcome

# With more number columns than this, components replace all but those that stand out.
MOST_NUMBERS = 200
MOST_KEPT = 10
COMPONENTS = 64
EVENTS_FOR_BENDS = 1000
SCORE_SCALE = 0.75
COMPONENT_SCALE = 3.0
CHUNK_CELLS = 2_000_000
MOMENT_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Features:
    """Centred inputs, so that a blank or an unseen level, set to 0, is the cohort's average."""

    basis: Basis
    names: tuple[str, ...]
    numbers: tuple[NumberColumn, ...]
    texts: tuple[TextColumn, ...]
    components: Components | None
    center: np.ndarray
    scale: np.ndarray
    source: np.ndarray  # for each input, the column it comes from; a component is its own

    def transform(self, frame: pd.DataFrame) -> np.ndarray:
        """The (patients, inputs) float32 matrix."""
        matrix = np.empty((len(frame), len(self.center)), dtype=np.float32)
        for rows in self.chunks(len(frame)):
            raw = np.array([row for block in self._blocks(frame.iloc[rows]) for row in block])
            matrix[rows] = (raw.T - self.center) * self.scale
            matrix[rows][np.isnan(matrix[rows])] = 0
        return matrix

    def chunks(self, patients: int) -> list[slice]:
        step = max(CHUNK_CELLS // max(len(self.names), len(self.center), 256), 256)
        return [slice(start, start + step) for start in range(0, patients, step)]

    def _blocks(self, frame: pd.DataFrame) -> Iterator[list[np.ndarray]]:
        values = _numbers(frame, [column.name for column in self.numbers])
        for number, column in zip(self.numbers, values.T, strict=True):
            yield number.encode(column, self.basis)
        for text in self.texts:
            yield text.encode(frame[text.name])
        if self.components:
            scores = self.components.encode(_numbers(frame, list(self.components.names)))
            yield from ([score] for score in scores.T)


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


def learn_features(frame: pd.DataFrame, outcome: Outcome | None, basis: Basis) -> Features:
    """Without an outcome, no column stands out from the components."""
    events = len(frame) if outcome is None else outcome.events
    numbers, texts = _split_by_kind(frame)
    values, components = _numbers(frame, numbers), None
    kept = np.arange(len(numbers))
    if len(numbers) > MOST_NUMBERS:
        # Cox has few events for each coefficient, and no early stop to protect it.
        count = COMPONENTS if basis == "rank" else int(np.clip(events // 10, 2, COMPONENTS))
        components = learn_components(numbers, values, count)
        kept = kept[:0]
        if outcome is not None:
            kept = standing_out(values, outcome.event - expected_events(outcome), MOST_KEPT)
    nothing = np.empty(0)
    features = Features(
        basis,
        tuple(frame.columns),
        tuple(learn_number(numbers[index], values[:, index], basis) for index in kept),
        tuple(learn_text(name, frame[name]) for name in texts),
        components,
        center=nothing,
        scale=nothing,
        source=nothing,
    )
    sample = frame.iloc[:: -(-len(frame) // MOMENT_ROWS)]
    blocks = [block for block in features._blocks(sample) if block]
    source = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    if not len(source):
        raise InputError("Every column of X is blank. Give at least one predictor with values.")
    center, spread = moments(np.array([row for block in blocks for row in block], dtype=float).T)
    scale = _rank_scale(features, spread, events) if basis == "rank" else 1 / spread
    return replace(features, center=center, scale=scale, source=source)


def _rank_scale(features: Features, spread: np.ndarray, events: int) -> np.ndarray:
    """Under one penalty on all weights, an input's scale says how large an effect it may have."""
    # Indicators are half-way to standardised: a rare level may matter, but is easily overfitted.
    scale = np.sqrt(0.5 / np.maximum(spread, 0.05))
    # Bends in an effect are believed only as events accumulate.
    bend = np.clip(np.sqrt(events / EVENTS_FOR_BENDS), 0.25, 1)
    start = 0
    for number in features.numbers:
        pieces = max(len(number.bends) - 1, 0)
        if pieces:
            scale[start], scale[start + 1 : start + 1 + pieces] = SCORE_SCALE, bend
        start += 1 + pieces + number.flag_blanks
    if features.components:
        scale[-features.components.axes.shape[1] :] = COMPONENT_SCALE
    return scale


def _split_by_kind(frame: pd.DataFrame) -> tuple[list[str], list[str]]:
    numbers: list[str] = []
    texts: list[str] = []
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if dtype.kind in "mM":
            raise InputError(f"Column {name!r} holds dates. Turn it into a number or drop it.")
        # Text that is all numbers, blanks aside, is a number column; `category` is a choice.
        is_number = dtype.kind in "biuf" or (
            dtype != "category" and _non_numbers(frame[name]).empty
        )
        (numbers if is_number else texts).append(name)
    return numbers, texts


def _non_numbers(column: pd.Series) -> pd.Series:
    distinct = pd.Series(column.dropna().unique(), dtype=object)
    unread = distinct[pd.to_numeric(distinct, errors="coerce").isna()]
    return unread[unread.astype(str).str.strip() != ""]


def _numbers(frame: pd.DataFrame, names: list[str]) -> np.ndarray:
    part = frame[names]
    read = {}
    for name, dtype in zip(names, part.dtypes, strict=True):
        if dtype.kind not in "biuf":
            if len(unread := _non_numbers(part[name])):
                raise InputError(
                    f"Column {name!r} must hold numbers, but holds {unread.iloc[0]!r}. "
                    "Correct that value or leave it blank."
                )
            read[name] = pd.to_numeric(part[name].astype(object), errors="coerce")
    values = (part.assign(**read) if read else part).to_numpy(dtype=float, na_value=np.nan)
    infinite = np.isinf(values).any(axis=0)
    if infinite.any():
        raise InputError(
            f"Column {names[infinite.argmax()]!r} holds an infinite value. Leave it blank instead."
        )
    return values
