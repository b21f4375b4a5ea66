"""Deaths of censored patients that another column shows, and that the user has not named."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from consurv.cohort import names
from consurv.cohort.asking import Fork, Reply
from consurv.cohort.choices import outcome_columns, searched
from consurv.cohort.dates import holds_dates
from consurv.cohort.endpoint.competing import only_for_some, time_of, times_in
from consurv.cohort.endpoint.conventions import columns_like, conventions_of
from consurv.cohort.endpoint.follow_up import FollowUp
from consurv.cohort.endpoint.proposal import MOST_STATUS_VALUES
from consurv.cohort.endpoint.units import same_time
from consurv.cohort.labels import YES_NO, Meaning, meaning_of, says_death
from consurv.cohort.numerals import as_text
from consurv.cohort.records import Choices
from consurv.words import counted, quoted


@dataclass(frozen=True)
class Deaths:
    """A column that marks censored patients just as their follow-up ended."""

    name: str
    changes: dict[str, Any]  # the `Choices` that make them compete
    sure: bool  # its name or labels say death; otherwise only its values suggest that
    count: int = 0


def deaths_among_censored(frame: pd.DataFrame, follow_up: FollowUp) -> Deaths | None:
    choices, time = follow_up.choices, follow_up.time
    censored = (follow_up.cause == 0) & np.isfinite(time)
    if choices.id:
        censored &= (~frame[choices.id].duplicated() | frame[choices.id].isna()).to_numpy()
    named = _death_columns(frame, choices)
    for found, dead in chain(
        _by_words(frame, follow_up, named, censored), _by_values(frame, follow_up, named, censored)
    ):
        own = found.changes.get("competing_time")
        when = times_in(follow_up, own) if own else time
        assert when is not None
        then = same_time(when, time) | ((when < time) & bool(choices.start))
        if count := int((dead & censored & then).sum()):
            return replace(found, count=count)
    return None


def _by_words(
    frame: pd.DataFrame, follow_up: FollowUp, named: list[str], censored: np.ndarray
) -> Iterator[tuple[Deaths, np.ndarray]]:
    for name in named:
        if holds_dates(frame[name]) or frame[name].nunique() > MOST_STATUS_VALUES:
            when = times_in(follow_up, name)
            if when is not None and only_for_some(when, censored):
                yield Deaths(name, {"competing_time": name}, True), np.isfinite(when)
            continue
        text = as_text(frame[name])
        yes = names.names_death(name) and text.nunique() <= 2
        values = tuple(
            v for v in text.cat.categories if says_death(v) or (yes and YES_NO.get(v.lower()))
        )
        dead = text.isin(values).to_numpy()
        if (dead & censored).any():
            own = time_of(frame, follow_up, name, dead)
            yield Deaths(name, _as_status(name, values, own), True), dead


def _by_values(
    frame: pd.DataFrame, follow_up: FollowUp, named: list[str], censored: np.ndarray
) -> Iterator[tuple[Deaths, np.ndarray]]:
    """Death from any cause marks every death from one cause, or is the status of a later time."""
    choices, time = follow_up.choices, follow_up.time
    event = (follow_up.cause == 1) & np.isfinite(time)
    if min(event.sum(), censored.sum()) < 20:
        return
    settled = {*outcome_columns(choices), *choices.include, *choices.exclude, choices.group}
    settled.update(choices.only)
    for source in conventions_of(frame.columns):  # such as REDCap's marks of a completed form
        settled.update(columns_like(source.follow_up, searched(frame)))
    first = frame.head(2000)
    few = [
        n for n in searched(frame) if n not in settled and first[n].nunique() <= MOST_STATUS_VALUES
    ]
    later = time_of(frame, follow_up, str(choices.event), event, by_name=False)
    if later and later not in settled and not names.role(later):
        when = times_in(follow_up, later)
        if when is not None and only_for_some(
            when, censored
        ):  # a time of death, blank for the rest
            yield Deaths(later, {"competing_time": later}, False), np.isfinite(when)
    one_endpoint = names.endpoint_of(str(choices.event))
    beside = _placed_beside(list(frame), choices, later) if later else []
    its_status = next((name for name in beside if first[name].nunique() == 2), None)
    for name in few:
        if (names.role(name) or names.names_follow_up(name)) and not says_death(name):
            continue  # it names another event
        text = as_text(frame[name])
        levels = tuple(text.cat.categories)
        marks = [(level,) for level in levels] if len(levels) == 2 else []
        if name in named or says_death(name) or one_endpoint:
            marks.append(levels)  # a cause of death is blank for the living, or has a word for them
            usual = text[censored].mode().tolist()
            ends = (v for v in levels if v not in usual and meaning_of(v) != Meaning.CENSORING)
            marks.append(tuple(ends))
        for values in marks:
            dead = text.isin(values).to_numpy()
            if name == its_status and _ends_sooner(times_in(follow_up, str(later)), dead):
                yield Deaths(name, _as_status(name, values, later), False), dead
            elif not later and dead[event].all() and _fewer_by_far(dead, event, censored):
                yield Deaths(name, _as_status(name, values, None), False), dead


def _fewer_by_far(marked: np.ndarray, event: np.ndarray, censored: np.ndarray) -> bool:
    """Whether too few of the censored are marked for chance to have marked every event."""
    share = marked[censored].mean()
    return bool(0.02 < share < 0.8 and marked[event | censored].mean() ** event.sum() < 1e-6)


def _placed_beside(columns: list[str], choices: Choices, later: str) -> list[str]:
    """Where the later time's status may stand: as the outcome's does to its time, or next to it."""
    if not (choices.time and choices.event):
        return []
    steps = (columns.index(choices.event) - columns.index(choices.time), 1, -1)
    places = (columns.index(later) + step for step in steps)
    return [columns[place] for place in places if 0 <= place < len(columns)]


def _ends_sooner(when: np.ndarray | None, marked: np.ndarray) -> bool:
    """Whether the marked rows have the shorter times beyond chance, as the dead have."""
    link = pd.Series(when).rank().corr(pd.Series(marked, dtype=float)) if marked.std() else 0
    return bool(ndtr(link * len(marked) ** 0.5) < 1e-3)


def _as_status(name: str, values: tuple[str, ...], own_time: str | None) -> dict[str, Any]:
    plain = names.names_an_event(name) and all(says_death(v) or v.lower() in YES_NO for v in values)
    changes = {
        "competing_event": name,
        "competing_event_values": () if plain else values,
        "competing_time": own_time,
    }
    return {field: value for field, value in changes.items() if value}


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


def settle_deaths(frame: pd.DataFrame, choices: Choices, found: Deaths) -> str:
    """The note that a convention makes these deaths compete. Without one, the question."""
    name, changes = found.name, found.changes
    who = counted(found.count, "censored patient")
    replies = [
        Reply("a competing event: the usual choice", changes),
        Reply("part of the event, as in recurrence or death", changes | {"join": True}),
    ]
    if not found.sure:
        raise Fork(
            f"Column {quoted(name)} behaves like a second status, such as death from any cause, "
            f"and marks {who}. If they died, counting them as censored would overstate the risk. "
            "What does it mark?",
            "competing_event",
            [
                *replies,
                Reply("something else that happened later", {"exclude": (*choices.exclude, name)}),
                Reply("something known at the start", {"include": (*choices.include, name)}),
            ],
        )
    fact = f"Column {quoted(name)} shows that {who} died just as their follow-up ended."
    if choices.join or any(name in columns for columns in _vital_statuses(frame)):
        return f"{fact} Their death is {'part of the' if choices.join else 'a competing'} event."
    raise Fork(
        f"{fact} Counting them as censored would overstate the risk. What is their death?",
        next(iter(changes)),
        [*replies, Reply("censoring, which gives the risk if nobody died", {"no_competing": True})],
    )
