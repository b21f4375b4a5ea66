"""A competing event that is kept in columns of its own."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from consurv.cohort import names
from consurv.cohort.asking import Fork, Reply
from consurv.cohort.choices import outcome_columns, searched
from consurv.cohort.dates import holds_dates
from consurv.cohort.endpoint.conventions import columns_like, conventions_of
from consurv.cohort.endpoint.follow_up import NO_CAUSE, FollowUp, same_time
from consurv.cohort.endpoint.proposal import MOST_STATUS_VALUES, statuses_named, times_named
from consurv.cohort.endpoint.status import Roles, flagged, status_column
from consurv.cohort.labels import YES_NO, says_death
from consurv.cohort.numerals import as_text
from consurv.cohort.records import Choices
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.questions import Answer, Question
from consurv.words import counted, quoted

TOO_LATE = "Censored, as follow-up for the event ended before their competing event"
UNTIMED = "Censored, as their competing event has no time"


def add_competing(table: Table, frame: pd.DataFrame, follow_up: FollowUp, fatal: bool) -> FollowUp:
    """The first event decides, and at a tie the event of interest wins.

    `fatal` says that the event is death from one cause, so that a death with no status has none.
    """
    choices, time, cause = follow_up.choices, follow_up.time, follow_up.cause
    if not (choices.competing_event or choices.competing_time):
        return follow_up
    when = follow_up.on_scale(choices.competing_time) if choices.competing_time else time
    if choices.competing_event:
        typed = choices.competing_event_values
        column = status_column(table, frame[choices.competing_event], typed)
        choices = replace(choices, competing_event_values=flagged(column, typed) or typed)
        struck = column.rows(choices.competing_event_values)
    elif _only_for_some(when, (cause == 0) & np.isfinite(time)):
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


def _only_for_some(when: np.ndarray, censored: np.ndarray) -> bool:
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
    name = _time_of(frame, follow_up, str(choices.competing_event), struck)
    if name and name not in choices.exclude:
        raise Fork(
            f"Does {quoted(name)} say when the competing event happened?",
            "competing_time",
            [Reply("no, it is of no use", {"exclude": (*choices.exclude, name)})],
            [Answer(name)],
        )


def _time_of(
    frame: pd.DataFrame, follow_up: FollowUp, status: str, struck: np.ndarray
) -> str | None:
    """The column that times a status where the outcome's own time does not, by name or values."""
    used, time = outcome_columns(follow_up.choices), follow_up.time
    dated, times = bool(follow_up.choices.start), times_named(frame)
    best, found = (False, 0), None
    for name in searched(frame):
        named = names.belong_together(name, status) and (dated or name in times)
        if name in (*used, status) or not (named or dated or frame[name].dtype == float):
            continue
        if holds_dates(frame[name]) != dated or (when := _times_in(follow_up, name)) is None:
            continue
        both, tied = np.isfinite(when) & np.isfinite(time), same_time(when, time)
        later = both & (when > time) & ~tied
        alike = tied.sum() >= max(10, 0.2 * both.sum()) and (later | tied)[both].mean() >= 0.98
        if (named or alike) and (fit := (named, int(both.sum()))) > best:
            best, found = fit, name if (both & struck & ~tied).any() else None
    return found


def _times_in(follow_up: FollowUp, name: str) -> np.ndarray | None:
    try:
        return follow_up.on_scale(name)
    except InputError:  # it holds neither durations nor dates
        return None


def deaths_among_censored(frame: pd.DataFrame, follow_up: FollowUp) -> tuple[Choices, int] | None:
    """Choices that make deaths compete, if the file shows that censored patients died just then."""
    choices, time = follow_up.choices, follow_up.time
    censored = (follow_up.cause == 0) & np.isfinite(time)
    if choices.id:
        censored &= (~frame[choices.id].duplicated() | frame[choices.id].isna()).to_numpy()
    found: dict[str, Any]
    for name in _death_columns(frame, choices):
        if holds_dates(frame[name]) or frame[name].nunique() > MOST_STATUS_VALUES:
            if (when := _times_in(follow_up, name)) is None:
                continue
            if not _only_for_some(when, censored):
                continue
            dead, found = np.isfinite(when), {"competing_time": name}
        else:
            text = as_text(frame[name])
            yes = names.names_death(name) and text.nunique() <= 2
            values = tuple(
                v for v in text.cat.categories if says_death(v) or (yes and YES_NO.get(v.lower()))
            )
            dead = text.isin(values).to_numpy()
            if not (dead & censored).any():
                continue
            own = _time_of(frame, follow_up, name, dead)
            when = follow_up.on_scale(own) if own else time
            found = {"competing_event": name, "competing_time": own}
            if not names.names_an_event(name):
                found["competing_event_values"] = values
        then = same_time(when, time) | ((when < time) & bool(choices.start))
        if count := int((dead & censored & then).sum()):
            return replace(choices, **found), count
    return None


def _death_columns(frame: pd.DataFrame, choices: Choices) -> list[str]:
    """Those that may say who died: a convention's first, then statuses, then times and dates."""
    usual = [name for one in _vital_statuses(frame) for name in one]
    text = frame[searched(frame)].select_dtypes("category")
    labelled = [
        name
        for name, column in text.items()
        if len(levels := column.cat.categories) <= 3
        and any(map(says_death, levels))
        and names.role(str(name))
    ]
    named = sorted(filter(names.names_death, frame), key=lambda name: frame[name].nunique())
    return [
        n for n in dict.fromkeys([*usual, *named, *labelled]) if n not in outcome_columns(choices)
    ]


def _vital_statuses(frame: pd.DataFrame) -> list[list[str]]:
    found = conventions_of(frame.columns)
    return [columns_like(one.event, frame.columns) for one in found if one.overall_survival]


def settle_deaths(frame: pd.DataFrame, choices: Choices, found: Choices, count: int) -> str:
    """The note that a convention makes these deaths compete. Without one, the question."""
    name = str(found.competing_event or found.competing_time)
    fact = (
        f"Column {quoted(name)} shows that {counted(count, 'censored patient')} died just as "
        "their follow-up ended."
    )
    if choices.join or any(name in columns for columns in _vital_statuses(frame)):
        return f"{fact} Their death is {'part of the' if choices.join else 'a competing'} event."
    fields = ("competing_event", "competing_event_values", "competing_time")
    columns = {field: getattr(found, field) for field in fields if getattr(found, field)}
    raise Fork(
        f"{fact} Counting them as censored would overstate the risk. What is their death?",
        next(iter(columns)),
        [
            Reply("a competing event: the usual choice", columns),
            Reply("part of the event, as in recurrence or death", columns | {"join": True}),
            Reply("censoring, which gives the risk if nobody died", {"no_competing": True}),
        ],
    )
