"""Each row's time and event, from durations or from dates."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from consurv.cohort import dates, names
from consurv.cohort.asking import Fork, Reply
from consurv.cohort.choices import outcome_columns, searched, typed_day
from consurv.cohort.endpoint.status import BLANK, Roles
from consurv.cohort.endpoint.units import DAYS_IN, in_unit_of, same_time
from consurv.cohort.numerals import UNKNOWN, as_text, is_text, to_numbers
from consurv.cohort.records import Choices
from consurv.errors import InputError
from consurv.questions import Answer, Question
from consurv.words import listed, quoted

NO_CAUSE = "Death of unknown cause"
_DATE_UNKNOWN = sorted(UNKNOWN - {"-", "–", "—", "not applicable"})
_SERIAL_DAYS = 3650  # spreadsheets and SAS count days from 1900 and 1960


@dataclass(frozen=True, eq=False)
class FollowUp:
    """One entry a row. The time is NaN where the outcome is missing."""

    time: np.ndarray
    cause: np.ndarray  # 0 censored, 1 the event, 2 a competing event
    choices: Choices  # with the order and unit of dates filled in
    words: str  # where the time comes from
    on_scale: Callable[[str], np.ndarray]  # another duration or date of the file, as a time
    known: np.ndarray  # whether the row has a status
    closed: np.ndarray | float = np.inf  # the time of the cut-off
    entry: np.ndarray | None = None
    later: tuple[str, ...] = ()  # columns that show deaths which stay censorings
    left_out: dict[str, np.ndarray] = field(default_factory=dict)  # why a time is NaN -> mask
    counted: dict[str, np.ndarray] = field(default_factory=dict)  # for the patient flow


def read_follow_up(frame: pd.DataFrame, choices: Choices, status: Roles | None) -> FollowUp:
    """Read the form of outcome that `choices` name."""
    follow_up = (_from_dates if choices.start else _from_durations)(frame, choices, status)
    if status is None:
        return follow_up
    _ask_about_blanks(frame, follow_up, status)
    return replace(
        follow_up,
        time=np.where(status.known, follow_up.time, np.nan),
        known=status.known,
        left_out={NO_CAUSE: status.column.rows(status.no_cause)},
    )


def _ask_about_blanks(frame: pd.DataFrame, follow_up: FollowUp, status: Roles) -> None:
    """Some files mark only the events. To leave out the rest would leave nobody who survives."""
    name, choices = status.column.name, follow_up.choices
    blanks = int((frame[name].isna() & np.isfinite(follow_up.time)).sum())
    if status.events and not status.censored and blanks > max(2, 0.02 * len(frame)):
        raise Fork(
            f"Nobody is censored in {quoted(name)}, but {blanks:,} rows have a time and "
            "a blank status. What does a blank mean?",
            "censored_values",
            [
                Reply("no event", {"censored_values": (BLANK,)}),
                Reply("not known: leave them out", {"where": (*choices.where, (name, "!=", ""))}),
            ],
        )


def check_form(choices: Choices) -> None:
    """Refuse choices that mix two forms of outcome."""
    if choices.start and (choices.time or choices.event_time):
        raise InputError("Give either a duration or a start date, not both.")
    if choices.date_order not in (None, "day-first", "month-first"):
        raise InputError("The order of dates is either day-first or month-first.")
    if choices.cutoff and not choices.start:
        raise InputError("A cut-off date needs the outcome as dates: give the start date too.")
    if not choices.event and (
        choices.event_values or choices.competing_values or choices.censored_values
    ):
        raise Question("Which status column holds the values that you named?", "event")
    if choices.competing_event_values and not choices.competing_event:
        raise Question("Which column holds that value of the competing event?", "competing_event")
    if choices.entry and choices.no_entry:
        raise InputError("Give either an entry or the word that there is none, not both.")
    if choices.no_competing and (choices.competing_event or choices.competing_time or choices.join):
        raise InputError("Give either a competing event or the word that none competes, not both.")
    used = [*outcome_columns(choices), *filter(None, [choices.entry, choices.group])]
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


def _from_durations(frame: pd.DataFrame, choices: Choices, status: Roles | None) -> FollowUp:
    if status and not choices.event_time:
        choices = _with_both_durations(frame, choices, status)
    assert choices.time
    time = _durations(frame[choices.time])
    words = f"Time is {quoted(choices.time)}"
    if choices.event_time:
        event_time = _durations(frame[choices.event_time])
        if not status:
            _refuse_placeholder(frame[choices.event_time], event_time, 0, time)
        cause = status.cause if status else np.isfinite(event_time).astype(np.int8)
        time = _at_event(cause, event_time, time)
        words = (
            f"Time is {quoted(choices.event_time)} for patients with the event and "
            f"{quoted(choices.time)} for the others"
        )
    else:
        assert status
        cause = status.cause

    def on_scale(name: str) -> np.ndarray:
        since = _since_start(frame, name, time, choices) if dates.holds_dates(frame[name]) else None
        return _durations(frame[name]) if since is None else since

    return FollowUp(time, cause, choices, words, on_scale, np.ones(len(frame), bool))


def _since_start(
    frame: pd.DataFrame, name: str, time: np.ndarray, choices: Choices
) -> np.ndarray | None:
    """A date as a time, if another is the start: many patients' times then end on that date."""
    for start in searched(frame):
        if start != name and dates.holds_dates(frame[start]):
            order = dates.date_order(frame, [start, name], choices.date_order)
            days = np.floor(_days(frame[name], order)) - np.floor(_days(frame[start], order))
            since = in_unit_of(time, days)
            if same_time(since, time)[time > 0].sum() >= max(5, 0.1 * np.isfinite(days).sum()):
                return since
    return None


def _at_event(cause: np.ndarray, event_time: np.ndarray, last_seen: np.ndarray) -> np.ndarray:
    """A competing event, such as death from another cause, may be timed in the event's column."""
    return np.where((cause == 1) | ((cause > 1) & np.isfinite(event_time)), event_time, last_seen)


def _refuse_placeholder(
    column: pd.Series, when: np.ndarray, start: np.ndarray | float, last_seen: np.ndarray
) -> None:
    """Where having a time is the event, a 0 or 1900-01-01 for "never" would make events of all."""
    if np.isnan(when).mean() > 0.05 or len(counts := pd.Series(when).value_counts()) < 2:
        return
    same = when == counts.index[0]
    # With no last contact, a date that lies years beyond all others.
    last = np.where(np.isnan(last_seen), np.nanmax(when[~same]) + _SERIAL_DAYS, last_seen)
    if (
        same.sum() >= max(5, 0.1 * len(when))
        and ((when <= start) | (when > last))[same].mean() > 0.9
    ):
        raise InputError(
            f"Column {quoted(str(column.name))} holds {quoted(as_text(column)[same].iloc[0])} in "
            f"{same.sum():,} rows, which seems to stand for no event. Leave those cells blank, or "
            "name the status column too."
        )


def _group_lacking(values: np.ndarray, status: Roles) -> str | None:
    """The patients, "with" or "without" the event, who alone mostly lack a value.

    Leaving them out for want of a time would give a curve that is all wrong.
    """
    groups = {"with": status.cause == 1, "without": status.known & (status.cause == 0)}
    blank = {word: np.isnan(values[rows]).mean() for word, rows in groups.items() if rows.sum() > 2}
    if len(blank) < 2 or abs(blank["with"] - blank["without"]) < 0.5:
        return None
    return max(blank, key=lambda word: blank[word])


def _with_both_durations(frame: pd.DataFrame, choices: Choices, status: Roles) -> Choices:
    """Find, or ask for, a second duration where one group lacks the first."""
    name = str(choices.time)
    time = _durations(frame[name])
    time = np.where(time < 0, np.nan, time)  # a code, where a whole group has it
    if not (lacking := _group_lacking(time, status)):
        return choices
    numbers = frame[searched(frame)].select_dtypes(float)
    filled = numbers[status.known & np.isnan(time)].notna().mean()
    offered = [n for n in filled.index[filled > 0.5] if n not in outcome_columns(choices)]
    timed = [n for n in offered if names.unit_in(n) or "time" in names.key(n)]
    if len(timed) == 1 and _group_lacking(numbers[timed[0]].to_numpy(), status):
        both = (name, timed[0]) if lacking == "with" else (timed[0], name)
        return replace(choices, time=both[0], event_time=both[1])
    prompt = f"Column {quoted(name)} has no time for most patients {lacking} the event. "
    answers = map(Answer, timed if len(timed) > 1 else offered)
    if lacking == "with":
        raise Question(f"{prompt}Which column holds their time?", "event_time", answers)
    raise Question(
        f"{prompt}Give it as the separate time for events. Which column holds the others' "
        "follow-up?",
        "time",
        answers,
    )


def _days(column: pd.Series, order: str | None) -> np.ndarray:
    if is_text(column) or dates.holds_dates(column):
        return dates.to_days(column, order)
    return column.to_numpy()


def _from_dates(frame: pd.DataFrame, choices: Choices, status: Roles | None) -> FollowUp:
    assert choices.start
    columns = [name for name in (choices.start, choices.end, choices.event_date) if name]
    order = dates.date_order(frame, columns, choices.date_order)
    days = {name: _days(frame[name], order) for name in columns}
    counted = _numbered(frame, columns, choices)
    # Where one date has no time of day, the others' would make same-day events negative.
    whole = not counted and any((v[np.isfinite(v)] % 1 == 0).all() for v in days.values())
    days = {name: np.floor(values) if whole else values for name, values in days.items()}

    blank = np.full(len(frame), np.nan)
    end = days[choices.end] if choices.end else blank
    event_date = days[choices.event_date] if choices.event_date else end
    cause = status.cause if status else np.isfinite(event_date).astype(np.int8)
    if choices.event_date and not status:
        _refuse_placeholder(frame[choices.event_date], event_date, days[choices.start], end)
    stop, cutoff = _at_event(cause, event_date, end), np.inf

    words = f"Time runs from {quoted(choices.start)} to "
    words += listed(map(quoted, reversed(columns[1:])), "or else") or "the cut-off"
    if status and choices.end and not choices.event_date:
        _require_both_ends(choices, end, status)
    if choices.cutoff:
        cutoff = typed_day(choices.cutoff, order, "The cut-off")
        if np.isnan(end[cause == 0]).all():  # no last contact is kept: all are followed up
            stop = np.where(cause > 0, stop, cutoff)
        late = np.floor(stop) > cutoff
        stop, cause = np.where(late, cutoff, stop), cause * ~late
        words += f", with follow-up closed on {choices.cutoff}"
    if choices.event_date and not status:  # "unknown" is no proof of being alive
        unknown = as_text(frame[choices.event_date]).str.casefold().isin(_DATE_UNKNOWN)
        stop = np.where(unknown, np.nan, stop)

    start, unit, length = days[choices.start], names.unit_meant(choices.unit), 1.0
    if counted != "durations":
        unit = unit or "days"
        if unit not in DAYS_IN:
            raise InputError(f"With dates, the unit is one of {listed(DAYS_IN, 'or')}.")
        length = DAYS_IN[unit]

    def on_scale(name: str) -> np.ndarray:
        if not (counted or dates.holds_dates(frame[name])):
            return _durations(frame[name])
        own = _days(frame[name], dates.date_order(frame, [name], order))
        return ((np.floor(own) if whole else own) - start) / length

    choices = replace(choices, date_order=order, unit=unit)  # type: ignore[arg-type]
    time, closed = (stop - start) / length, (cutoff - start) / length
    return FollowUp(time, cause, choices, words, on_scale, np.ones(len(frame), bool), closed)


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
    raise InputError(
        f"Column {quoted(columns[0])} starts rows after time zero. For delayed entry, give it as "
        "the entry, and the end as the time. If it holds dates, write them as 2024-12-31."
    )


def _require_both_ends(choices: Choices, end: np.ndarray, status: Roles) -> None:
    lacking = _group_lacking(end, status)
    prompt = f"Column {quoted(str(choices.end))} is blank for most patients {lacking} the event. "
    if lacking == "with":
        raise Question(f"{prompt}Which column holds the date of their event?", "event_date")
    if lacking and not (choices.cutoff and np.isnan(end[status.cause == 0]).all()):
        raise Question(
            f"{prompt}Until which date were they followed? If each has their own, give that "
            "column as the end and this one as the event date.",
            "cutoff",
        )
