"""A file's columns as a model's predictors: the one step behind validate, score and predict."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from consurv.cohort import dates, names
from consurv.cohort.numerals import as_text, to_numbers
from consurv.cohort.predictor import Predictor
from consurv.cohort.records import Reading
from consurv.cohort.screening.stored import read_predictor
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.matching.bands import in_bands, is_band
from consurv.matching.mapping import Mapping
from consurv.matching.questions import UnseenValues
from consurv.questions import Answer, Question
from consurv.words import listed, number_in_words, quoted

FEWEST_ASKED = 5  # patients with an unseen level; fewer are flagged on their rows
_MOST_FLAGS_A_ROW = 5


def match_predictors(
    table: Table,
    reading: Reading,
    mapping: Mapping,
    frame: pd.DataFrame | None = None,
    rows: np.ndarray | None = None,
    date_order: str | None = None,
) -> pd.DataFrame:
    """The predictors of the table, or of the `frame` that was made from its `rows`.

    A category has the model's levels first, then any unseen ones. A column that is lacking, or
    whose values are unseen for most patients, is a `Question`.
    """
    frame = table.frame if frame is None else frame
    sources, columns = required_columns(table, reading, mapping), {}
    for predictor in reading.predictors:
        column, given = frame[sources[predictor.name]], mapping.levels.get(predictor.name, {})
        if predictor.kind == "category" and any(map(is_band, given)):
            given = in_bands(as_text(column).cat.categories, given) | given
        try:
            columns[predictor.name] = values = read_predictor(
                column, predictor, table, given=given, rows=rows, date_order=date_order
            )
        except InputError as error:
            if predictor.kind == "category" or predictor.is_date or dates.holds_dates(column):
                raise
            raise Question(f"{error} Or does each word stand for a number?", "map_level") from None
        settled = predictor.name in mapping.accept_unseen or table.sha256 == reading.sha256
        if isinstance(values, pd.Categorical) and not settled:
            _ask_if_unseen(values, predictor)
    return pd.DataFrame(columns, pd.RangeIndex(len(frame)))


def _ask_if_unseen(values: pd.Categorical, predictor: Predictor) -> None:
    levels = len(predictor.levels)
    unseen, known = int(np.sum(values.codes >= levels)), int(np.sum(values.codes >= 0))
    if unseen >= FEWEST_ASKED and unseen > known / 2:
        counts = values.value_counts().iloc[levels:].sort_values(ascending=False, kind="stable")
        raise UnseenValues(predictor, list(counts.index), unseen, known)


def match_columns(table: Table, reading: Reading, mapping: Mapping) -> dict[str, str | None]:
    """For each of the model's predictors, the file's column; None where the user must say."""
    columns, given = table.frame.columns, mapping.columns
    own = {predictor.name for predictor in reading.predictors}
    named = (*given, *mapping.levels, *mapping.accept_unseen)
    if unknown := [name for name in named if name not in own]:
        raise InputError(
            f"The model has no predictor {quoted(unknown[0])}. "
            f"It has {listed(quoted(one.name) for one in reading.predictors)}."
        )
    # "CD4+" must not stand in for "CD4-" merely because the two look alike.
    alike: dict[str, list[str]] = {}
    for column in columns:
        if column not in own:
            alike.setdefault(_spelling(column), []).append(column)
    sources: dict[str, str | None] = {}
    for predictor in reading.predictors:
        wanted = given.get(predictor.name, predictor.name)
        found = [wanted] if wanted in columns else alike.get(_spelling(wanted), [])
        sources[predictor.name] = found[0] if len(found) == 1 else None
    return sources


def _spelling(name: str) -> str:
    return names.key(name) + (name[-1] if name.endswith(("+", "-", "%")) else "")


def required_columns(table: Table, reading: Reading, mapping: Mapping) -> dict[str, str]:
    sources = match_columns(table, reading, mapping)
    missing = [mapping.columns.get(name, name) for name, source in sources.items() if not source]
    if missing:
        raise Question(
            f"The file lacks the column{'s' * (len(missing) > 1)} {listed(map(quoted, missing))}, "
            "which the model needs. Add a blank column for one that was not recorded. Does one go "
            "by another name in the file?",
            "map",
            [Answer(f"{next(name for name in sources if not sources[name])}=COLUMN")],
        )
    return {name: source for name, source in sources.items() if source}


def unmatched_values(
    table: Table, reading: Reading, mapping: Mapping, rows: np.ndarray | None = None
) -> dict[str, list[str]]:
    """Before any level is mapped: a category's unseen values, and the words among a number's."""
    sources, unmatched = required_columns(table, reading, mapping), {}
    for predictor in reading.predictors:
        source = sources[predictor.name]
        column = table.frame[source] if rows is None else table.frame[source].iloc[rows]
        try:
            values = read_predictor(column, predictor, table, rows=rows)
        except InputError:
            known = (*predictor.blanks, *table.codes.get(source, ()))
            words = [] if dates.holds_dates(column) else to_numbers(column, bounds=True)[1]
            unmatched[predictor.name] = [word for word in words if word not in known]
        else:
            if isinstance(values, pd.Categorical):
                unmatched[predictor.name] = list(values.categories[len(predictor.levels) :])
    return {name: values for name, values in unmatched.items() if values}


def flag_rows(frame: pd.DataFrame, predictors: Sequence[Predictor]) -> np.ndarray:
    """For each row, its levels and numbers that the study never saw, in words; "" if none."""
    flags = np.full(len(frame), "", object)
    count = np.zeros(len(frame), int)
    numbers = [predictor.name for predictor in predictors if predictor.kind == "number"]
    number_columns = iter(frame[numbers].to_numpy(float, na_value=np.nan).T)
    any_value = np.zeros(len(frame), bool)
    for predictor in predictors:
        if predictor.kind == "category":
            column = frame[predictor.name]
            column = as_text(column if column.dtype == float else column.astype("category"))
            values, odd = column.array, (column.notna() & ~column.isin(predictor.levels)).to_numpy()
        else:
            values = next(number_columns)
            odd = (values < predictor.low) | (values > predictor.high)
        any_value |= pd.notna(values)
        if not odd.any():
            continue
        shown = odd & (count < _MOST_FLAGS_A_ROW)
        words = np.array([flag_words(predictor, _text(value)) for value in values[shown]], object)
        flags[shown] += np.where(count[shown] > 0, "; ", "").astype(object) + words
        count += odd
    for row in np.flatnonzero(count > _MOST_FLAGS_A_ROW):
        flags[row] += f"; and {count[row] - _MOST_FLAGS_A_ROW:,} more"
    flags[~any_value] = "every predictor is blank"
    return flags


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:g}"


def flag_words(predictor: Predictor, value: str) -> str:
    if predictor.low is None or predictor.high is None:
        return f"{predictor.name} has the level {quoted(value)}, unseen in the study"
    span = f"{number_in_words(predictor.low)} to {number_in_words(predictor.high)}"
    return f"{predictor.name} is {value}, outside the study's range ({span})"
