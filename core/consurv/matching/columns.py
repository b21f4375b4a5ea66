"""A second file on a study's terms: its columns, types and levels."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from consurv.cohort import dates, names
from consurv.cohort.choices import code_and_label, outcome_columns, rows_chosen, same_column
from consurv.cohort.endpoint.patients import as_cohort, identifiers, select_patients
from consurv.cohort.endpoint.proposal import patient_id
from consurv.cohort.numerals import (
    as_text,
    is_text,
    level_numbers,
    per_row,
    to_numbers,
    without_suffix,
)
from consurv.cohort.predictor import Predictor
from consurv.cohort.records import Choices, Cohort, Reading
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.questions import Question
from consurv.words import listed, number_in_words, quoted

_MOST_FLAGS_A_ROW = 5


@dataclass(frozen=True)
class Mapping:
    """What the user says where a second file differs from the study."""

    columns: dict[str, str] = field(default_factory=dict)  # study's predictor -> file's column
    # study's predictor -> file's value -> study's level (or number, as text)
    levels: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class NewPatients:
    """One entry for each row of the file, in its order."""

    ids: np.ndarray | None
    predictors: pd.DataFrame  # a category has the study's levels first, then any unseen ones
    flags: np.ndarray  # text; "" where nothing is amiss
    id_column: str | None = None


def match_patients(table: Table, reading: Reading, mapping: Mapping | None = None) -> NewPatients:
    """Take the study's predictors from a file of new patients."""
    mapping = mapping or Mapping()
    sources = _required_columns(table, reading, mapping)
    predictors = _typed_like(table.frame, table, reading, sources, mapping)
    own_id = same_column(reading.choices.id, table.frame.columns) if reading.choices.id else None
    id_column = own_id or patient_id(table.frame)
    rows = np.arange(len(table.frame))
    ids = identifiers(table.frame[id_column], rows) if id_column else None
    return NewPatients(ids, predictors, flag_rows(predictors, reading.predictors), id_column)


def match_cohort(
    table: Table | Cohort, choices: Choices, reading: Reading, mapping: Mapping | None = None
) -> Cohort:
    """A second cohort with its own outcome and exactly the study's predictors, unscreened.

    Its `reading.predictors` are the study's. The file's other columns are not kept.
    """
    mapping = mapping or Mapping()
    if isinstance(cohort := table, Cohort):
        table = Table(cohort.predictors.join(cohort.descriptors), "", "")
        sources = _required_columns(table, reading, mapping)
        return replace(
            cohort,
            reading=replace(cohort.reading, predictors=reading.predictors),
            predictors=_typed_like(table.frame, table, reading, sources, mapping),
        )
    patients = select_patients(table, choices)
    sources = _required_columns(table, reading, mapping)
    outcome = outcome_columns(patients.choices)
    for name, source in sources.items():
        if source in outcome:
            raise InputError(
                f"Column {quoted(source)} is part of the outcome, so it cannot stand for the "
                f"predictor {quoted(name)}. Choose another column for one of them."
            )
    predictors = _typed_like(patients.frame, table, reading, sources, mapping)
    used = set(sources.values())
    excluded = {
        name: "part of the outcome" if name in outcome else "not a predictor of the study"
        for name in table.frame
        if name not in used
    }
    notes = []
    if differing := sorted(used & patients.disagreeing):
        columns = listed(map(quoted, differing))
        notes.append(f"A patient's rows differ in {columns}; the first value was taken.")
    nothing = pd.DataFrame(index=predictors.index)
    return as_cohort(
        patients, reading.predictors, predictors, nothing, excluded, notes, reading.leaking
    )


def match_columns(
    table: Table, reading: Reading, mapping: Mapping | None = None
) -> dict[str, str | None]:
    """For each of the study's predictors, the file's column; None where the user must say."""
    columns, given = table.frame.columns, mapping.columns if mapping else {}
    own = {predictor.name for predictor in reading.predictors}
    if unknown := [
        name for name in (*given, *(mapping.levels if mapping else ())) if name not in own
    ]:
        raise InputError(f"The study has no predictor {quoted(unknown[0])} to map a column to.")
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


def _required_columns(table: Table, reading: Reading, mapping: Mapping) -> dict[str, str]:
    sources = match_columns(table, reading, mapping)
    missing = [mapping.columns.get(name, name) for name, source in sources.items() if not source]
    if missing:
        raise Question(
            f"The file lacks the column{'s' * (len(missing) > 1)} {listed(map(quoted, missing))}, "
            "which the model needs. Add a blank column for one that was not recorded. Does it go "
            "by another name?",
            "map",
        )
    return {name: source for name, source in sources.items() if source}


def unmatched_levels(
    table: Table, reading: Reading, mapping: Mapping | None = None, where: Sequence = ()
) -> dict[str, list[str]]:
    """For each category, the file's values that are none of the study's levels."""
    mapping = mapping or Mapping()
    sources, rows = match_columns(table, reading, mapping), rows_chosen(table, where)
    unmatched = {}
    for predictor in reading.predictors:
        if predictor.kind == "category" and (source := sources[predictor.name]):
            given = mapping.levels.get(predictor.name, {})
            column = _category(table.frame[source][rows], predictor, given, table.codes)
            if unseen := list(column.categories[len(predictor.levels) :]):
                unmatched[predictor.name] = unseen
    return unmatched


def _typed_like(
    frame: pd.DataFrame, table: Table, reading: Reading, sources: dict[str, str], mapping: Mapping
) -> pd.DataFrame:
    columns = {}
    for predictor in reading.predictors:
        column, given = frame[sources[predictor.name]], mapping.levels.get(predictor.name, {})
        if predictor.kind == "category":
            columns[predictor.name] = _category(column, predictor, given, table.codes)
        elif predictor.name in reading.choices.include and dates.holds_dates(column):
            columns[predictor.name] = dates.to_years(column, None)
        else:
            columns[predictor.name] = _number(column, predictor, given, table.codes)
    return pd.DataFrame(columns, pd.RangeIndex(len(frame)))


def _number(
    column: pd.Series, predictor: Predictor, given: dict[str, str], codes: dict[str, dict[str, str]]
) -> np.ndarray:
    if not is_text(column) and not given:
        return column.to_numpy()
    text, own_codes = as_text(column), codes.get(str(column.name), {})
    if predictor.suffix and not given:
        text = without_suffix(text, predictor.suffix)
    blanks = {word.casefold() for word in predictor.blanks}
    spelt = [
        None if level.casefold() in blanks else given.get(level, own_codes.get(level, level))
        for level in text.cat.categories
    ]
    numbers, stray = to_numbers(pd.Series(spelt, dtype=object).astype("category"), bounds=True)
    if stray:
        raise InputError(
            f"Column {quoted(str(column.name))} holds text, such as "
            f"{listed(map(quoted, stray[:3]))}, where the study had numbers. Write numbers, and "
            "leave unknown values blank."
        )
    return per_row(text, numbers, np.nan)


def _category(
    column: pd.Series, predictor: Predictor, given: dict[str, str], codes: dict[str, dict[str, str]]
) -> pd.Categorical:
    if wrong := [level for level in given.values() if level not in predictor.levels]:
        raise InputError(
            f"The study's {quoted(predictor.name)} has no level {quoted(wrong[0])}. "
            f"Its levels are {listed(map(quoted, predictor.levels))}."
        )
    text, own_codes = as_text(column), codes.get(str(column.name), {})
    known = pd.Index(predictor.levels, dtype=object)
    by_spelling: dict[object, list[str]] = {}
    for level, number in zip(known, level_numbers(known), strict=True):
        for spelling in {level.casefold(), number}:
            by_spelling.setdefault(spelling, []).append(level)

    matched = []
    found = text.cat.categories
    as_codes = pd.Index(
        [code_and_label(level, own_codes)[0] or level for level in found], dtype=object
    )
    for level, number in zip(found, level_numbers(as_codes), strict=True):
        alike = by_spelling.get(level.casefold()) or by_spelling.get(number, [])
        own = level if level in known or len(alike) != 1 else alike[0]
        matched.append(given.get(level, own))
    levels = pd.Index(list(dict.fromkeys([*known, *matched])), dtype=object)
    return pd.Categorical.from_codes(per_row(text, levels.get_indexer(matched), -1), levels)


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
        words = np.array([_flag(predictor, value) for value in values[shown]], object)
        flags[shown] += np.where(count[shown] > 0, "; ", "").astype(object) + words
        count += odd
    for row in np.flatnonzero(count > _MOST_FLAGS_A_ROW):
        flags[row] += f"; and {count[row] - _MOST_FLAGS_A_ROW:,} more"
    flags[~any_value] = "every predictor is blank"
    return flags


def _flag(predictor: Predictor, value: str | float) -> str:
    if predictor.low is None or predictor.high is None:
        return f"{predictor.name} has the level {quoted(str(value))}, unseen in the study"
    span = f"{number_in_words(predictor.low)} to {number_in_words(predictor.high)}"
    return f"{predictor.name} is {float(value):g}, outside the study's range ({span})"
