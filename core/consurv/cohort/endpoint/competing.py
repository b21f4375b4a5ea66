"""A competing event that is kept in columns of its own."""

from dataclasses import replace

import numpy as np
import pandas as pd

from consurv.cohort import names
from consurv.cohort.asking import Fork, Reply
from consurv.cohort.choices import outcome_columns, searched
from consurv.cohort.dates import holds_dates
from consurv.cohort.endpoint.follow_up import NO_CAUSE, FollowUp
from consurv.cohort.endpoint.proposal import statuses_named, times_named
from consurv.cohort.endpoint.status import Roles, flagged, status_column
from consurv.cohort.endpoint.units import DAYS_IN, in_unit_of, same_time
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.questions import Answer, Question
from consurv.words import counted, quoted

TOO_LATE = "Censored, as follow-up for the event ended before their competing event"
UNTIMED = "Censored, as their competing event has no time"
_SAMPLE = 1000


def add_competing(table: Table, frame: pd.DataFrame, follow_up: FollowUp, fatal: bool) -> FollowUp:
    """The first event decides, and at a tie the event of interest wins.

    `fatal` says that the event is death from one cause, so that a death with no status has none.
    """
    choices, time, cause = follow_up.choices, follow_up.time, follow_up.cause
    if not (choices.competing_event or choices.competing_time):
        return follow_up
    when = _own_time(table, follow_up, choices.competing_time) if choices.competing_time else time
    if choices.competing_event:
        typed = choices.competing_event_values
        column = status_column(table, frame[choices.competing_event], typed)
        choices = replace(choices, competing_event_values=flagged(column, typed) or typed)
        struck = column.rows(choices.competing_event_values)
    elif only_for_some(when, (cause == 0) & np.isfinite(time)):
        struck = np.isfinite(when)
    else:
        raise Question(
            f"Nearly everyone has a value in {quoted(str(choices.competing_time))}. Which column "
            "says who had the competing event?",
            "competing_event",
            (Answer(name) for name in statuses_named(frame) if name != choices.event),
        )
    if not choices.competing_time:
        _require_own_time(frame, follow_up, struck)

    censored = follow_up.known & (cause == 0)
    tied = same_time(when, time)
    # Many files leave the last contact blank for the dead.
    in_view = (when < time) | tied | (np.isnan(time) & (when <= follow_up.closed))
    first = struck & np.where(censored, in_view, follow_up.known & (when < time) & ~tied)
    passed_over = struck & censored & ~first
    left_out = dict(follow_up.left_out)
    if fatal and choices.join:  # every death is the event, whatever its cause
        first |= struck & ~follow_up.known & np.isfinite(when)
        tied &= follow_up.known
    elif fatal:
        left_out[NO_CAUSE] = left_out.get(NO_CAUSE, False) | (struck & ~follow_up.known)
    return replace(
        follow_up,
        time=np.where(first & ~tied, when, time),
        cause=np.where(first, 2, cause).astype(np.int8),
        choices=choices,
        left_out=left_out,
        counted={TOO_LATE: passed_over & np.isfinite(when), UNTIMED: passed_over & np.isnan(when)},
    )


def _own_time(table: Table, follow_up: FollowUp, name: str) -> np.ndarray:
    """The competing event's time, in the unit of the outcome's."""
    choices, time, when = follow_up.choices, follow_up.time, follow_up.on_scale(name)
    if not holds_dates(table.frame[name]):
        ours = choices.time and (table.unit_of(choices.time) or names.unit_in(choices.time))
        ours = ours or names.unit_meant(choices.unit)
        theirs = table.unit_of(name) or names.unit_in(name)
        stated = DAYS_IN[theirs] / DAYS_IN[ours] if ours in DAYS_IN and theirs in DAYS_IN else 1
        when = in_unit_of(time, when, stated)
    if any(map(names.names_death, filter(None, [choices.competing_event, name]))):
        both = (follow_up.cause == 1) & np.isfinite(when) & np.isfinite(time)
        if (after := int((time > 2 * when)[both].sum())) > max(4, both.sum() / 2):
            raise InputError(
                f"{counted(after, 'patient')} would have had the event long after their time in "
                f"{quoted(name)}. Give both times in one unit, from the same start."
            )
    return when


def only_for_some(when: np.ndarray, censored: np.ndarray) -> bool:
    """Whether a time is that of an event alone, and not that of the event or the last contact."""
    return bool(np.isnan(when[censored]).sum() >= 0.1 * censored.sum())


def join(follow_up: FollowUp, roles: Roles | None) -> FollowUp:
    """Count the competing events as the event."""
    choices = follow_up.choices
    if not (choices.competing_event or choices.competing_time or (roles and roles.competing)):
        raise Question(
            "Which column says who had the event that is to be joined to this one?",
            "competing_event",
        )
    return replace(follow_up, cause=np.minimum(follow_up.cause, 1))


def _require_own_time(frame: pd.DataFrame, follow_up: FollowUp, struck: np.ndarray) -> None:
    """A competing status goes by the outcome's time, unless the file shows a later one for it."""
    choices = follow_up.choices
    name = time_of(frame, follow_up, str(choices.competing_event), struck)
    if name and name not in choices.exclude:
        raise Fork(
            f"Does {quoted(name)} say when the competing event happened?",
            "competing_time",
            [Reply("no, it is of no use", {"exclude": (*choices.exclude, name)})],
            [Answer(name)],
        )


def time_of(
    frame: pd.DataFrame, follow_up: FollowUp, status: str, struck: np.ndarray, by_name: bool = True
) -> str | None:
    """The column that times a status where the outcome's own time does not, by name or values."""
    used, time = outcome_columns(follow_up.choices), follow_up.time
    dated, times = bool(follow_up.choices.start), times_named(frame)
    best, found, every = (False, 0), None, len(time) // _SAMPLE + 1
    for name in searched(frame):
        named = by_name and names.belong_together(name, status) and (dated or name in times)
        if name in (*used, status) or not (named or dated or frame[name].dtype == float):
            continue
        if not (named or dated) and _far_from(time[::every], frame[name].to_numpy()[::every]):
            continue
        if holds_dates(frame[name]) != dated or (when := times_in(follow_up, name)) is None:
            continue
        both, tied = np.isfinite(when) & np.isfinite(time), same_time(when, time)
        later = both & (when > time) & ~tied
        alike = tied.sum() >= max(10, 0.2 * both.sum()) and (later | tied)[both].mean() >= 0.98
        if (named or alike) and (fit := (named, int(both.sum()))) > best:
            best, found = fit, name if (both & struck & ~tied).any() else None
    return found


def _far_from(time: np.ndarray, other: np.ndarray) -> bool:
    """Whether a sample shows already that `other` is no later time, in any unit."""
    return bool((in_unit_of(time, other) < 0.99 * time).mean() > 0.1)


def times_in(follow_up: FollowUp, name: str) -> np.ndarray | None:
    try:
        return in_unit_of(follow_up.time, follow_up.on_scale(name))
    except InputError:  # it holds neither durations nor dates
        return None
