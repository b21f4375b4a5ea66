"""Which rows of another file are patients of the study."""

import numpy as np
import pandas as pd

from consurv.cohort.records import Cohort
from consurv.outcome import Outcome

NOT_FOUND = -1
# Equal values mark one patient only where the study's own patients almost never share theirs.
MOST_SHARED = 0.002
MOST_COMPARED = 50


def find_in_study(
    study: Cohort,
    predictors: pd.DataFrame,
    ids: np.ndarray | None = None,
    outcome: Outcome | None = None,
) -> np.ndarray:
    """For each row, that patient's row in the study, or `NOT_FOUND`.

    `outcome` is in the study's unit. Two hospitals may both number their patients
    1, 2, 3, so an identifier counts only where the values bear it out.
    """
    own_values, values = (
        _fingerprints(study.predictors),
        _fingerprints(predictors[study.predictors.columns]),
    )
    found = np.full(len(predictors), NOT_FOUND)
    both_named = ids is not None and study.reading.choices.id is not None
    if both_named:
        by_id = _look_up(study.ids.astype(str), np.asarray(ids).astype(str))
        named = by_id != NOT_FOUND
        if named.any() and _same_people(study.predictors, by_id[named], predictors[named]):
            found = by_id
        elif _is_telling(own_values):
            found = np.where(named & (own_values[by_id] == values), by_id, NOT_FOUND)
    if outcome is not None:
        own_values, values = (
            known ^ _fingerprints(pd.DataFrame({"time": one.time, "cause": one.cause}))
            for known, one in ((own_values, study.outcome), (values, outcome))
        )
    if outcome is not None or not both_named:
        by_value = _look_up(own_values, values)
        # The study's own file, given again, is known by its order even where values repeat.
        if np.array_equal(own_values, values):
            by_value = np.arange(len(values))
        elif not _is_telling(own_values):
            return found
        found = np.where(found == NOT_FOUND, by_value, found)
    return found


def _same_people(own: pd.DataFrame, rows: np.ndarray, others: pd.DataFrame) -> bool:
    """Whether the pairs' values agree more like one person's than like two strangers'."""
    strangers = np.random.default_rng(0).integers(len(own), size=(2, 1000))
    paired, by_chance = [], []
    for name in own.columns[:MOST_COMPARED]:
        cells = _fingerprints(own[[name]])
        paired.append(np.mean(cells[rows] == _fingerprints(others[[name]])))
        by_chance.append(np.mean(cells[strangers[0]] == cells[strangers[1]]))
    return bool(np.mean(paired) > (1 + np.mean(by_chance)) / 2)


def _fingerprints(frame: pd.DataFrame) -> np.ndarray:
    # Single precision forgives the last digits that a spreadsheet or a change of unit loses.
    numbers = frame.select_dtypes("number")
    rounded = np.ascontiguousarray(numbers, dtype=np.float32)
    # A row's numbers are hashed as one value: column by column, genes would take seconds.
    rest = frame.drop(columns=numbers.columns)
    rest.insert(0, "", [row.tobytes() for row in rounded], allow_duplicates=True)
    return pd.util.hash_pandas_object(rest, index=False).to_numpy()


def _is_telling(fingerprints: np.ndarray) -> bool:
    return pd.Index(fingerprints).duplicated().mean() <= MOST_SHARED


def _look_up(known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    rows = pd.Series(np.arange(len(known)), known)
    return rows[~rows.index.duplicated()].reindex(wanted, fill_value=NOT_FOUND).to_numpy()
