"""Proposing the outcome's columns where the file leaves no doubt, and asking where it does."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort import names
from consurv.cohort.choices import (
    levels_meant,
    outcome_columns,
    searched,
    value_counts,
    with_file_names,
)
from consurv.cohort.dates import holds_dates
from consurv.cohort.endpoint.conventions import Convention, columns_like, conventions_of
from consurv.cohort.filters import with_file_columns
from consurv.cohort.numerals import as_text, to_numbers
from consurv.cohort.records import Choices
from consurv.cohort.table import Table
from consurv.questions import Answer, Question
from consurv.words import quoted

MOST_STATUS_VALUES = 12
_MOST_OFFERED = 200


@dataclass(frozen=True)
class Proposal:
    """The user's choices, with the blanks that are certain filled in."""

    choices: Choices
    convention: Convention | None = None  # the one that the outcome's columns follow
    notes: tuple[str, ...] = ()


def propose(table: Table, choices: Choices) -> Proposal:
    """Fill in the outcome's columns and the identifier as far as they are certain. Asks nothing."""
    choices = with_file_names(table, choices)
    frame = table.frame
    choices = replace(choices, where=with_file_columns(choices.where, frame.columns))
    if choices.no_id:
        choices = replace(choices, id=None)
    elif choices.id in (None, choices.group):  # rows that are a group are not to be merged
        choices = replace(choices, id=patient_id(frame, choices.group))
    notes: list[str] = []
    proposed, convention = _by_convention(frame, choices)
    if convention is None:
        proposed = _only_answers(frame, _by_names(frame, choices))
    elif convention.endpoint_column:
        proposed, notes = _overall_survival_rows(table, proposed, convention)
    if not choices.event and proposed.event and (not convention or convention.overall_survival):
        endpoints = {role.endpoint for role in statuses_named(frame).values()}
        if endpoints - {"death", None} and len(endpoints) > 1 and not choices.time:
            notes.append(
                "The file holds several endpoints. Overall survival was taken; to study another, "
                "choose its time and status."
            )
    return Proposal(proposed, convention, tuple(notes))


def patient_id(frame: pd.DataFrame, but: str | None = None) -> str | None:
    """The column that identifies the patient, by its name and by having values enough."""
    ranked = [(rank, n) for n in frame if (rank := names.patient_id_rank(n)) is not None]
    for _, name in sorted(ranked, key=lambda pair: pair[0]):
        if name == but:
            continue
        column = frame[name].dropna()
        distinct = column.nunique()
        fractions = column.dtype == float and (column % 1 != 0).mean() > 0.5
        # Merged cells leave it on each patient's first row alone.
        filled = len(column) > len(frame) / 2 or (distinct == len(column) and 0 in column.index)
        if filled and distinct >= min(20, len(column) / 3) and not fractions:
            return str(name)
    return None


def _by_convention(frame: pd.DataFrame, choices: Choices) -> tuple[Choices, Convention | None]:
    for convention in conventions_of(frame.columns):
        found = {
            field: columns_like(getattr(convention, field), frame.columns)
            for field in ("time", "event", "event_time")
            if getattr(convention, field)
        }
        if not found:
            continue
        if choices.start or choices.end:  # the dates stand in for its durations
            found = {"event": found["event"]}
        if choices.event_date or not all(found.values()):
            continue
        given = {field: getattr(choices, field) for field in found}
        if all(n in found[f] if n else len(found[f]) == 1 for f, n in given.items()):
            filled = {field: name or found[field][0] for field, name in given.items()}
            return replace(choices, **filled), convention  # type: ignore[arg-type]
    return choices, None


def _overall_survival_rows(
    table: Table, choices: Choices, convention: Convention
) -> tuple[Choices, list[str]]:
    """Where each endpoint has its own rows, take those of overall survival."""
    for name in columns_like(convention.endpoint_column, table.frame.columns):
        endpoints = as_text(table.frame[name]).cat.categories
        overall = levels_meant("OS", endpoints, {})
        decided = any(names.key(one[0]).startswith("param") for one in choices.where)
        if len(endpoints) > 1 and overall and not decided:
            note = f"The file holds several endpoints. Overall survival ({name} = OS) was taken."
            return replace(choices, where=(*choices.where, (name, overall[0]))), [note]
    return choices, []


def statuses_named(frame: pd.DataFrame) -> dict[str, names.Role]:
    return {
        name: role
        for name in frame
        if (role := names.role(name))
        and role.kind == "status"
        and 0 < frame[name].nunique() <= MOST_STATUS_VALUES
    }


def times_named(frame: pd.DataFrame) -> dict[str, names.Role]:
    """Columns named as durations. "OS" is one if it holds more values than a status does."""
    times = {}
    for name in frame:
        role = names.role(name)
        if role is None or holds_dates(frame[name]):
            continue
        numbers, _ = to_numbers(frame[name])
        distinct = len(np.unique(numbers[np.isfinite(numbers)]))
        if role.kind == "time" and (distinct > 2 or names.key(name) == "time"):
            times[name] = role
        elif role.endpoint and distinct > MOST_STATUS_VALUES:
            times[name] = replace(role, kind="time")
    return times


def _by_names(frame: pd.DataFrame, choices: Choices) -> Choices:
    times, statuses = times_named(frame), statuses_named(frame)
    for name in (choices.competing_event, choices.competing_time, choices.entry):
        times.pop(name or "", None)
        statuses.pop(name or "", None)
    time, event = choices.time, choices.event
    dated = bool(choices.start or choices.end or choices.event_date)
    needs_event = not (event or choices.event_date or (choices.event_time and not statuses))
    if needs_event and time:
        event = _partner(time, statuses, times)
    elif needs_event and len(statuses) == 1:
        event = next((name for name, role in statuses.items() if not role.vague), None)
    elif needs_event:
        overall = [name for name, role in statuses.items() if role.endpoint == "death"]
        if len(overall) > 1:
            overall = [name for name in overall if {"os", "overall"} & _words(name)]
        if len(overall) == 1 and any(role.endpoint == "death" for role in times.values()):
            event = overall[0]
        elif len(clear := [name for name, role in times.items() if not role.vague]) == 1:
            event = _namesake(clear[0], statuses)
    if event and not time and not dated:
        times.pop(choices.event_time or "", None)
        time = _partner(event, times, statuses)
    return replace(choices, time=time, event=event)


def _words(name: str) -> set[str]:
    return set(names.key(name).split("_"))


def _namesake(name: str, candidates: dict[str, names.Role]) -> str | None:
    """The one candidate that is named as `name` is: "survival_status" for "survival_time"."""
    alike = [
        other
        for other, role in candidates.items()
        if not role.vague and (names.belong_together(name, other) or names.plain_pair(name, other))
    ]
    rivals = [other for other in candidates if names.names_one_of_several(other)]
    return alike[0] if len(alike) == 1 and not rivals else None


def _only_answers(frame: pd.DataFrame, choices: Choices) -> Choices:
    """Fill in a column where the question for it would have one answer."""
    dated = choices.start or choices.end or choices.event_date
    if not (choices.time or dated):
        offered = _offered_times(frame, choices)
        if len(offered) == 1 and _is_the_time(frame, offered[0], choices):
            choices = replace(choices, time=offered[0])
    if (choices.time or dated) and not (choices.event or choices.event_date or choices.event_time):
        offered = _offered_statuses(frame, choices)
        choices = replace(choices, event=offered[0] if len(offered) == 1 else None)
    return choices


def _is_the_time(frame: pd.DataFrame, name: str, choices: Choices) -> bool:
    """Whether the one column on offer is the time, and no measurement in a file that lacks it."""
    if role := names.role(name):
        return not role.vague or _could_be_follow_up(frame[name])
    column, dated = frame[name], any(holds_dates(frame[other]) for other in searched(frame))
    if dated or not choices.event or names.names_identifier(name) or names.names_age(name):
        return False
    return column.nunique() > MOST_STATUS_VALUES and 0 <= column.min() < 0.2 * column.median()


def _could_be_follow_up(column: pd.Series) -> bool:
    """A bare "years" may be an age, and "month" a month of the year."""
    numbers, name = to_numbers(column)[0], names.key(str(column.name))
    counts = name.endswith(("s", "time")) and (names.unit_in(name) or name.endswith("time"))
    return bool(counts and np.nanmin(numbers) < 0.2 * np.nanmedian(numbers))


def _offered_times(frame: pd.DataFrame, choices: Choices) -> list[str]:
    taken = (*outcome_columns(choices), choices.id, choices.entry)
    named = {name: role for name, role in times_named(frame).items() if name not in taken}
    if any(not role.vague or _could_be_follow_up(frame[name]) for name, role in named.items()):
        return [name for name in named if names.key(name) != "year"]
    numbers = frame.select_dtypes(float).columns[:_MOST_OFFERED]
    return [name for name in numbers if frame[name].nunique() > 2 and name not in taken]


def _offered_statuses(frame: pd.DataFrame, choices: Choices) -> list[str]:
    taken = (*outcome_columns(choices), choices.id, choices.entry)
    named = {name: role for name, role in statuses_named(frame).items() if name not in taken}
    if len(named) > 1 or any(not role.vague for role in named.values()):
        return list(named)
    few = [name for name in frame.columns[:_MOST_OFFERED] if 1 < frame[name].nunique() <= 4]
    return [name for name in dict.fromkeys([*named, *few]) if name not in taken]


def _partner(
    name: str, candidates: dict[str, names.Role], rivals: dict[str, names.Role]
) -> str | None:
    """The one time that goes with a status, or the one status that goes with a time."""
    role = names.role(name)
    endpoint = role.endpoint if role else None
    candidates = {other: role for other, role in candidates.items() if other != name}
    same = [other for other, role in candidates.items() if endpoint and role.endpoint == endpoint]
    if same:
        return same[0] if len(same) == 1 else None
    if namesake := _namesake(name, candidates):
        return namesake
    if endpoint:
        # A column that names no endpoint may belong to a rival that has no partner of its own.
        candidates = {other: role for other, role in candidates.items() if not role.endpoint}
    if any(other != name and not role.vague for other, role in rivals.items()):
        return None
    # "years" or "duration" beside "time" is no rival to it, but "rtime" is.
    serious = [other for other in candidates if names.key(other) not in ("year", "month", "day")]
    if any(not role.vague for role in candidates.values()):
        serious = [o for o in serious if not candidates[o].vague or names.names_one_of_several(o)]
    if len(serious) != 1:
        return None
    only = serious[0]
    if candidates[only].vague and names.key(only) not in ("duration", "days", "months", "stime"):
        return None
    return only


def require_columns(table: Table, choices: Choices) -> None:
    """Ask for any column that the outcome still lacks."""
    frame = table.frame
    if choices.start or choices.end or choices.event_date:
        dates = [
            Answer(name) for name in frame.select_dtypes("category") if holds_dates(frame[name])
        ]
        if not choices.start:
            raise Question("Which column holds the date on which follow-up starts?", "start", dates)
        if not (choices.end or choices.cutoff):
            field = "cutoff" if choices.event_date else "end"
            prompt = (
                "Until when were the patients followed? Give a column with the date of last "
                "follow-up, or one cut-off date for everyone."
            )
            raise Question(prompt, field, () if choices.event_date else dates)
    elif not choices.time:
        raise Question(
            "Which column holds the time to the event or to last follow-up? If the file has "
            "dates instead, give the start and the end.",
            "time",
            map(Answer, _offered_times(frame, choices)),
        )
    if not (choices.event or choices.event_date or choices.event_time):
        offered = _offered_statuses(frame, choices)
        raise Question(
            "Which column says whether the patient had the event?", "event", map(Answer, offered)
        )


def require_one_endpoint(table: Table, proposal: Proposal, rows: np.ndarray) -> None:
    """Ask which endpoint is meant where a convention stacks several."""
    pattern = proposal.convention.endpoint_column if proposal.convention else None
    for name in columns_like(pattern, table.frame.columns):
        endpoints = value_counts(table.frame[name][rows])
        if len(endpoints) > 1:
            answers = [Answer(f"{name}={one.value}", one.count) for one in endpoints]
            raise Question(
                f"Column {quoted(name)} lists several endpoints. Which one is to be studied?",
                "where",
                answers,
            )
