"""Rows that are not independent patients, found by their values whatever the columns are called."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import bdtr

from consurv.cohort import names
from consurv.cohort.asking import Fork, Reply
from consurv.cohort.choices import outcome_columns, searched
from consurv.cohort.dates import holds_dates
from consurv.cohort.endpoint.proposal import times_named
from consurv.cohort.numerals import is_text
from consurv.cohort.records import Choices
from consurv.cohort.table import Table
from consurv.outcome import Outcome
from consurv.questions import Answer
from consurv.words import counted, quoted

_CHANCE = 1e-6  # that a check fires on one honest column
_LEAST_VISITED = 8


def fill_identifier(table: Table, choices: Choices) -> tuple[Table, list[str]]:
    """Carry down an identifier that stands only on a patient's first row, as merged cells do."""
    frame, notes = table.frame.copy(deep=False), []
    for name in filter(None, [choices.id, choices.group]):
        if _on_first_rows(frame, name, choices):
            notes.append(
                f"Column {quoted(name)} is filled only on a patient's first row. The "
                f"{counted(frame[name].isna().sum(), 'row')} without it took the value above."
            )
            frame[name] = frame[name].ffill()
    return (replace(table, frame=frame) if notes else table), notes


def _on_first_rows(frame: pd.DataFrame, name: str, choices: Choices) -> bool:
    """Whether the outcome changes where the column has a value, and not on the rows between."""
    blank = frame[name].isna().to_numpy()
    if blank[0] or (blank[1:] & ~blank[:-1]).sum() < 3 or not frame[name].dropna().is_unique:
        return False
    changes = (np.diff(pd.factorize(frame[n].ffill())[0]) != 0 for n in outcome_columns(choices))
    return any(
        _far_fewer(int(new[blank[1:]].sum()), int(blank.sum()), new[~blank[1:]].mean(), 1e-3)
        for new in changes
    )


def ask_about_repeats(frame: pd.DataFrame, outcome: Outcome, choices: Choices) -> None:
    """Ask where a column's repeated values go with a repeated outcome, or mark visits."""
    if choices.no_id or choices.group:
        return
    fate = pd.factorize(outcome.time + 1j * outcome.cause)[0]
    used = (*outcome_columns(choices), choices.entry)
    for name in sorted(searched(frame), key=lambda name: not names.names_identifier(name)):
        if (
            name in used
            or names.role(name)
            or (person := _as_identifier(frame, name, choices)) is None
        ):
            continue
        _, first, inverse = np.unique(person, return_index=True, return_inverse=True)
        lead = first[inverse]
        rows = np.flatnonzero(lead != np.arange(len(person)))
        if _hardly_differ(fate[rows], fate[lead[rows]], fate):
            same = rows[fate[rows] == fate[lead[rows]]]
            if len(np.unique(fate[same])) > 2 and not _is_a_time(
                frame, name, outcome, same, lead[same]
            ):
                raise _same_outcome(name, len(rows))
        elif _are_visits(frame, name, person, rows, lead[rows], outcome, used):
            raise _visits(frame, name, rows, lead[rows], choices)


def _as_identifier(frame: pd.DataFrame, name: str, choices: Choices) -> np.ndarray | None:
    """A code a row, if the column could name patients and some value repeats."""
    column = frame[name]
    if not is_text(column) and np.any(np.modf(column.to_numpy()[:1000])[0] > 0):
        return None
    if _on_first_rows(frame, name, choices):
        column = column.ffill()
    codes, values = pd.factorize(column)
    filled = np.count_nonzero(codes >= 0)
    if len(values) < 3 or len(values) == filled or filled < 0.8 * len(codes):
        return None
    return np.where(codes >= 0, codes, len(values) + np.arange(len(codes)))


def _hardly_differ(own: np.ndarray, other: np.ndarray, everyone: np.ndarray) -> bool:
    """Whether pairs of codes differ a tenth as often as two rows picked at random, or less."""
    counts = np.bincount(everyone + 1)
    chance = 1 - (counts * (counts - 1.0)).sum() / max(len(everyone) * (len(everyone) - 1), 1)
    return _far_fewer(int((own != other).sum()), len(own), chance)


def _far_fewer(found: int, trials: int, chance: float, least: float = _CHANCE) -> bool:
    return trials > 0 and found <= 0.1 * chance * trials and bdtr(found, trials, chance) < least


def _is_a_time(
    frame: pd.DataFrame, name: str, outcome: Outcome, rows: np.ndarray, lead: np.ndarray
) -> bool:
    """A copy of the time, or a date, repeats with the outcome too. No measurement joins in."""

    def follows_time(column: pd.Series, least: float) -> bool:
        numbers = column.iloc[rows]
        if is_text(column):
            numbers = pd.to_numeric(numbers.astype(str).str.extract(r"(\d+)")[0])
        both = pd.DataFrame({"own": numbers.to_numpy(), "time": outcome.time[rows]})
        return abs(both.corr("spearman").to_numpy()[0, 1]) > least

    if names.names_identifier(name) or not (
        holds_dates(frame[name]) or follows_time(frame[name], 0.9)
    ):
        return False
    return not any(
        (column.to_numpy()[rows] == column.to_numpy()[lead]).mean() > 0.9
        and column.iloc[rows].nunique() >= 10
        and not follows_time(column, 0.6)
        for _, column in frame[searched(frame)].select_dtypes(float).items()
    )


def _are_visits(
    frame: pd.DataFrame,
    name: str,
    person: np.ndarray,
    rows: np.ndarray,
    lead: np.ndarray,
    outcome: Outcome,
    used: tuple[str | None, ...],
) -> bool:
    """A person's rows share their status, or have one status until the last, at different times.

    The members of a family, or a patient's two eyes, do neither.
    """
    if len(np.unique(lead)) < _LEAST_VISITED or len(rows) < 0.1 * len(person):
        return False
    # Nobody has hundreds of visits unless the file says whose they are.
    crowded = len(rows) > 200 * len(np.unique(lead)) and not names.names_identifier(name)
    if crowded or (outcome.time[rows] == outcome.time[lead]).mean() > 0.3:
        return False
    cause = outcome.cause.astype(int)
    in_runs = (person[rows] == person[rows - 1]).mean() > 0.9
    in_runs = in_runs and len(rows) < 50 * len(np.unique(lead))
    if not _hardly_differ(cause[rows], cause[lead], cause):
        own = _events_before_last(person, outcome)
        shuffled = _events_before_last(np.random.default_rng(0).permutation(person), outcome).mean()
        # Few columns come in short runs, so less is asked of those that do.
        only_last = _far_fewer(int(own.sum()), len(own), shuffled, 1e-3 if in_runs else _CHANCE)
        if not (only_last or _far_fewer(int((~own).sum()), len(own), 1 - shuffled)):
            return False
    # A column that tells the status does the same, but its rows are strangers to one another.
    if in_runs:
        return True
    others = (pd.factorize(frame[n])[0] for n in searched(frame) if n not in (name, *used))
    return any(
        _hardly_differ(codes[rows], codes[lead], codes)
        and codes.max() + 1 < len(np.unique(person)) * 0.9
        and all(len(np.unique(codes[cause == one])) > 1 for one in np.unique(cause))
        for codes in others
    )


def _events_before_last(person: np.ndarray, outcome: Outcome) -> np.ndarray:
    """For each row that the same person follows with a later one, whether it has an event."""
    order = np.lexsort((outcome.cause, outcome.time, person))
    return outcome.cause[order][:-1][np.diff(person[order]) == 0] > 0


def _same_outcome(name: str, repeats: int) -> Fork:
    return Fork(
        f"Rows with the same {quoted(name)} have the same outcome: {counted(repeats, 'row')} may "
        "repeat a patient, which would flatter every result. What are they?",
        "id",
        [
            Reply("one patient, to be merged into one row", {"id": name}),
            Reply("related rows, to be kept together", {"group": name}),
            Reply("separate, unrelated patients", {"no_id": True}),
        ],
    )


def _visits(
    frame: pd.DataFrame, name: str, rows: np.ndarray, lead: np.ndarray, choices: Choices
) -> Fork:
    whole = [
        Answer(time)
        for time in times_named(frame)
        if (frame[time].to_numpy()[rows] == frame[time].to_numpy()[lead]).mean() > 0.9
    ]
    return Fork(
        f"The rows look like visits of the patients in {quoted(name)}, and the time differs from "
        "visit to visit. The model needs one row a patient, with the whole of follow-up. Which "
        "column holds that? If none does, reduce the file to such rows.",
        "end" if choices.start else "time",
        [
            Reply("they are no visits, but related rows to be kept together", {"group": name}),
            Reply("they are separate, unrelated patients", {"no_id": True}),
        ],
        whole,
    )
