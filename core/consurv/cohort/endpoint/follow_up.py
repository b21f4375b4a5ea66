"""Each row's time and event, from durations or from dates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort import dates, names
from consurv.cohort.choices import outcome_columns
from consurv.cohort.endpoint.status import StatusColumn
from consurv.cohort.numerals import UNKNOWN, as_text, is_text, to_numbers
from consurv.cohort.records import Choices
from consurv.errors import InputError
from consurv.questions import Answer, Question
from consurv.words import listed, quoted

DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_DATE_UNKNOWN = sorted(UNKNOWN - {"-", "–", "—", "not applicable"})
_SERIAL_DAYS = 3650  # spreadsheets and SAS count days from 1900 and 1960


@dataclass(frozen=True, eq=False)
class FollowUp:
    """One entry a row. The time is NaN where the outcome is missing."""

    time: np.ndarray
    event: np.ndarray
    other_event: np.ndarray
    choices: Choices  # with the order and unit of dates filled in
    words: str  # where the time comes from


def read_follow_up(frame: pd.DataFrame, choices: Choices, status: StatusColumn | None) -> FollowUp:
    """Read the form of outcome that `choices` name."""
    if choices.start:
        follow_up = _from_dates(frame, choices, status)
    else:
        follow_up = _from_durations(frame, choices, status)
    if status is None:
        return follow_up
    return replace(follow_up, time=np.where(status.known, follow_up.time, np.nan))


def check_form(choices: Choices) -> None:
    """Refuse choices that mix two forms of outcome."""
    if choices.start and (choices.time or choices.event_time):
        raise InputError("Give either a duration or a start date, not both.")
    if choices.cutoff and not choices.start:
        raise InputError("A cut-off date needs the outcome as dates: give the start date too.")
    used = outcome_columns(choices)
    if twice := [name for name in used if used.count(name) > 1]:
        raise InputError(
            f"Column {quoted(twice[0])} is chosen for two parts of the outcome. "
            "Choose a different column for each."
        )


def _durations(column: pd.Series) -> np.ndarray:
    numbers, stray = to_numbers(column)
    if stray:
        remedy = (
            "These are dates: give them as the start and end of follow-up."
            if dates.holds_dates(column)
            else "Write each time as a plain number or leave it blank, or choose another column."
        )
        raise InputError(
            f"The time column {quoted(str(column.name))} holds text, such as "
            f"{listed(map(quoted, stray[:3]))}. {remedy}"
        )
    if dates.holds_dates(column) and "sec" not in names.key(str(column.name)):
        raise InputError(
            f"The time column {quoted(str(column.name))} holds dates. Give them as the start and "
            "end of follow-up."
        )
    return numbers


def _from_durations(frame: pd.DataFrame, choices: Choices, status: StatusColumn | None) -> FollowUp:
    assert choices.time
    time = _durations(frame[choices.time])
    words = f"Time is {quoted(choices.time)}"
    if choices.event_time:
        event_time = _durations(frame[choices.event_time])
        event = status.event if status else np.isfinite(event_time)
        time = np.where(event, event_time, time)
        if status:  # another event, such as death from another cause, may be timed there too
            time = np.where(status.other_event & np.isfinite(event_time), event_time, time)
        words = (
            f"Time is {quoted(choices.event_time)} for patients with the event and "
            f"{quoted(choices.time)} for the others"
        )
    else:
        assert status
        event = status.event
        _require_both_durations(frame, choices.time, time, status)
    refuse_delayed_entry(frame, choices, time)
    other = status.other_event if status else np.zeros(len(time), bool)
    return FollowUp(time, event, other, choices, words)


def _group_lacking(values: np.ndarray, status: StatusColumn) -> str | None:
    """The patients, "with" or "without" the event, who alone mostly lack a value.

    Leaving them out for want of a time would give a curve that is all wrong.
    """
    groups = {"with": status.event, "without": status.known & ~status.event}
    blank = {word: np.isnan(values[rows]).mean() for word, rows in groups.items() if rows.sum() > 2}
    if len(blank) < 2 or abs(blank["with"] - blank["without"]) < 0.5:
        return None
    return max(blank, key=lambda word: blank[word])


def _require_both_durations(
    frame: pd.DataFrame, name: str, time: np.ndarray, status: StatusColumn
) -> None:
    lacking = _group_lacking(time, status)
    if not lacking:
        return
    filled = frame.select_dtypes(float)[status.known & np.isnan(time)].notna().mean()
    timed = [n for n in filled.index[filled > 0.5] if names.unit_in(n) or "time" in names.key(n)]
    prompt = f"Column {quoted(name)} is blank for most patients {lacking} the event. "
    if lacking == "with":
        raise Question(f"{prompt}Which column holds their time?", "event_time", map(Answer, timed))
    raise Question(
        f"{prompt}Give it as the time of those with the event. Which column holds "
        "the others' follow-up?",
        "time",
        map(Answer, timed),
    )


def refuse_delayed_entry(frame: pd.DataFrame, choices: Choices, time: np.ndarray) -> None:
    """Refuse a file in which follow-up begins after time zero."""
    settled = {*outcome_columns(choices), *choices.exclude, *choices.include}
    for name in frame:
        if name in settled or not names.names_entry(name) or is_text(frame[name]):
            continue
        entry = frame[name].to_numpy()
        both = np.isfinite(entry) & np.isfinite(time)
        if "age" in names.key(name) and "age" not in names.key(choices.time or ""):
            continue
        if (entry[both] > 0).any() and (entry[both] <= time[both]).mean() >= 0.98:
            raise _delayed_entry(name, f" If {quoted(name)} is no entry time, exclude it.")


def _delayed_entry(name: str, more: str = "") -> InputError:
    return InputError(
        f"Column {quoted(name)} starts rows after time zero: this is start/stop data or delayed "
        "entry. The model needs one row a patient, followed from time zero, with predictors known "
        "then; otherwise time that a patient had to survive is credited to the predictors. "
        f"Measure time from entry, and keep each patient's baseline values.{more}"
    )


def _days(column: pd.Series, order: str | None) -> np.ndarray:
    if is_text(column) or dates.holds_dates(column):
        return dates.to_days(column, order)
    return column.to_numpy()


def _from_dates(frame: pd.DataFrame, choices: Choices, status: StatusColumn | None) -> FollowUp:
    assert choices.start
    columns = [name for name in (choices.start, choices.end, choices.event_date) if name]
    order = dates.date_order(frame, columns, choices.date_order)
    days = {name: _days(frame[name], order) for name in columns}
    counted = _numbered(frame, columns, choices)
    if any((values[np.isfinite(values)] % 1 == 0).all() for values in days.values()):
        # Where one date has no time of day, the others' would make same-day events negative.
        days = days if counted else {name: np.floor(values) for name, values in days.items()}

    blank = np.full(len(frame), np.nan)
    end = days[choices.end] if choices.end else blank
    event_date = days[choices.event_date] if choices.event_date else end
    event = status.event if status else np.isfinite(event_date)
    other = status.other_event if status else np.zeros(len(frame), bool)
    if status and choices.event_date:
        end = np.where(other & np.isfinite(event_date), event_date, end)
    stop = np.where(event, event_date, end)

    words = f"Time runs from {quoted(choices.start)} to "
    words += listed(map(quoted, reversed(columns[1:])), "or else") or "the cut-off"
    if status and choices.end and not choices.event_date:
        _require_both_ends(choices, end, status)
    if choices.cutoff:
        cutoff = _cutoff(choices.cutoff, order)
        if np.isnan(end[~event & ~other]).all():  # no last contact is kept: all are followed up
            stop = np.where(event | other, stop, cutoff)
        late = np.floor(stop) > cutoff
        stop, event, other = np.where(late, cutoff, stop), event & ~late, other & ~late
        words += f", with follow-up closed on {choices.cutoff}"
    if choices.event_date and not status:  # "unknown" is no proof of being alive
        unknown = as_text(frame[choices.event_date]).str.casefold().isin(_DATE_UNKNOWN)
        stop = np.where(unknown, np.nan, stop)

    time = stop - days[choices.start]
    unit = names.unit_chosen(choices)
    if counted != "durations":
        unit = unit or "days"
        if unit not in DAYS_IN:
            raise InputError(f"With dates, the unit is one of {listed(DAYS_IN, 'or')}.")
        time = time / DAYS_IN[unit]
    return FollowUp(time, event, other, replace(choices, date_order=order, unit=unit), words)  # type: ignore[arg-type]


def _numbered(frame: pd.DataFrame, columns: list[str], choices: Choices) -> str | None:
    """Whether the start and end are plain numbers: "serial days", or "durations" from zero."""
    filled = [name for name in columns if frame[name].notna().any()]
    plain = [n for n in filled if not is_text(frame[n]) and not dates.holds_dates(frame[n])]
    if not plain:
        return None
    if len(plain) < len(filled) or choices.cutoff:
        raise InputError(
            f"Column {quoted(plain[0])} holds numbers where dates are expected. Format it as "
            "dates, such as 2024-12-31."
        )
    start = frame[columns[0]].dropna()
    if (start == 0).all():
        return "durations"
    if start.min() > _SERIAL_DAYS and start.max() < 80_000 and "age" not in names.key(columns[0]):
        return "serial days"
    raise _delayed_entry(columns[0], " If it holds dates, write them as 2024-12-31.")


def _cutoff(text: str, order: str | None) -> float:
    order = dates.date_order(pd.DataFrame({"cut-off": pd.Categorical([text])}), ["cut-off"], order)
    return dates.day_number(text, order, "The cut-off")


def _require_both_ends(choices: Choices, end: np.ndarray, status: StatusColumn) -> None:
    lacking = _group_lacking(end, status)
    prompt = f"Column {quoted(str(choices.end))} is blank for most patients {lacking} the event. "
    if lacking == "with":
        raise Question(f"{prompt}Which column holds the date of their event?", "event_date")
    if lacking and not (choices.cutoff and np.isnan(end[~status.event]).all()):
        raise Question(
            f"{prompt}Until which date were they followed? If each has their own, give that "
            "column as the end and this one as the event date.",
            "cutoff",
        )
