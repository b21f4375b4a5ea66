"""Delayed entry: starting each patient's clock when their observation began."""

from dataclasses import replace

import numpy as np
import pandas as pd

from consurv.cohort import names
from consurv.cohort.asking import Fork, Reply
from consurv.cohort.choices import outcome_columns, searched
from consurv.cohort.dates import holds_dates
from consurv.cohort.endpoint.follow_up import FollowUp
from consurv.cohort.endpoint.units import DAYS_IN, LONGER, same_time
from consurv.cohort.numerals import is_text
from consurv.cohort.records import Choices
from consurv.errors import InputError
from consurv.questions import Answer
from consurv.words import quoted

NO_ENTRY = "Entry missing"
ENDS_FIRST = "Ends before entry"
_SAMPLE = 10_000


def start_at_entry(frame: pd.DataFrame, follow_up: FollowUp) -> FollowUp:
    """Count each time from the row's entry."""
    choices, time = follow_up.choices, follow_up.time
    if not choices.entry:
        return follow_up
    # Whoever was enrolled before the origin is at risk from the origin.
    entry = np.maximum(follow_up.on_scale(choices.entry), 0)
    _refuse_intervals(frame, choices, choices.entry, entry, time)
    if not holds_dates(frame[choices.entry]):
        _refuse_other_unit(choices, entry, time)
    since = np.round(time - entry, 9)
    if (since < 0).sum() > np.isfinite(since).sum() / 2:
        raise InputError(
            f"Most rows end before their entry in {quoted(choices.entry)}. The entry and the time "
            "must count from the same origin, in one unit: two ages, say. If the time already "
            "runs from entry, no entry is needed."
        )
    left_out = {NO_ENTRY: np.isfinite(time) & np.isnan(entry), ENDS_FIRST: since < 0}
    return replace(
        follow_up,
        time=np.where(since < 0, np.nan, since),
        entry=entry,
        left_out=follow_up.left_out | left_out,
    )


def entry_predictor(frame: pd.DataFrame, choices: Choices) -> str | None:
    """The entry's name as a predictor. A date of entry becomes the time since the start."""
    if choices.entry and choices.start and holds_dates(frame[choices.entry]):
        return f"{choices.unit} from {choices.start} to {choices.entry}"
    return choices.entry


def ask_about_entry(frame: pd.DataFrame, choices: Choices, time: np.ndarray) -> None:
    """Ask where a column's name or values suggest that follow-up began after time zero."""
    if choices.entry or choices.no_entry or not choices.time:
        return
    is_age = names.names_age(choices.time)
    settled = {*outcome_columns(choices), *choices.include, choices.id}
    found, late = [], _starts_late(time)
    for name in searched(frame):
        if name in settled or is_text(frame[name]):
            continue
        entry = frame[name].to_numpy()
        if names.names_age(name):
            named = is_age
        else:
            named = names.names_entry(name) and name not in choices.exclude
        if not (named or (late and _starts_late(entry))) or (entry > time + 1).mean() > 0.02:
            continue
        both = np.isfinite(entry) & np.isfinite(time)
        if not (entry[both] > 0).any():
            continue
        slack = 0.5 * (entry[both] % 1 == 0).all()  # an age may be rounded up
        if (entry[both] <= time[both] + slack).mean() < 0.98:
            continue
        filled = both.sum() > 0.8 * np.isfinite(time).sum()
        if named or (filled and _bounds_the_time(entry[both] - slack, time[both])):
            _refuse_intervals(frame, choices, name, entry, time)
            found.append(name)
    if not (found or is_age or _could_be_age(frame, choices, time)):
        return
    if is_age:
        sign = f"The time {quoted(choices.time)} is an age."
    elif found:
        sign = f"Column {quoted(found[0])} looks like the point at which observation began."
    else:
        sign = f"The time {quoted(choices.time)} looks like an age: nobody's is near zero."
    raise Fork(
        f"{sign} With delayed entry, time that patients had to survive to join the cohort must "
        "not count as time at risk. Which column holds each patient's entry?",
        "entry",
        [Reply("everyone was observed from time zero", {"no_entry": True})],
        map(Answer, found),
    )


def _could_be_age(frame: pd.DataFrame, choices: Choices, time: np.ndarray) -> bool:
    """Whether the times are adults' ages, in their stated unit or else in years or days."""
    unit = names.unit_meant(choices.unit) or names.unit_in(str(choices.time))
    timed = np.isfinite(time)
    if timed.sum() < 30 or (unit and unit not in DAYS_IN):
        return False
    unit = unit or ("days" if time[timed].max() > 1000 else "years")
    years = time * DAYS_IN[unit] / DAYS_IN["years"]
    least, low, middle, most = np.quantile(years[timed], [0, 0.02, 0.5, 1])
    if least < 10 or low < 18 or middle < 45 or not 75 <= most <= 115:
        return False
    ages = frame[list(filter(names.names_age, searched(frame)))].select_dtypes(float)
    return not any((age.to_numpy() > years + 1).mean() > 0.1 for _, age in ages.items())


def _starts_late(values: np.ndarray) -> bool:
    """As an age does. The time to another event, which also bounds the time, begins at zero."""
    values = values[:: len(values) // _SAMPLE + 1]
    values = values[np.isfinite(values)]
    return len(values) >= 20 and bool(np.quantile(values, 0.02) >= 0.2 * np.median(values))


def _refuse_other_unit(choices: Choices, entry: np.ndarray, time: np.ndarray) -> None:
    """Refuse an entry in years beside a time in months, by their names or by their values."""
    name, both = str(choices.entry), np.isfinite(entry) & np.isfinite(time)
    entry, time = entry[both], time[both]
    units = {names.unit_in(name), names.unit_in(choices.time or "")}
    far_below = _starts_late(entry) and _starts_late(time) and entry.max() < time.min()
    if (len(units) == 2 and None not in units) or (
        far_below and any(_bounds_the_time((entry - 0.5) * r, time) for r in LONGER)
    ):
        raise InputError(
            f"The entry {quoted(name)} seems to be in another unit than the time. Give both in "
            "one unit, from the same origin."
        )


def _bounds_the_time(entry: np.ndarray, time: np.ndarray) -> bool:
    """As ages at entry and at exit do: the ranges overlap, and yet nobody ends before entry."""
    if len(time) < 20 or len(np.unique(entry)) < 8 or same_time(entry, time).mean() > 0.5:
        return False
    by_chance = np.searchsorted(np.sort(time), entry).mean()  # rows that would end before entry
    return bool(by_chance >= max(5, 0.05 * len(time)) and (entry > time).sum() <= by_chance / 10)


def _refuse_intervals(
    frame: pd.DataFrame, choices: Choices, name: str, entry: np.ndarray, time: np.ndarray
) -> None:
    """Refuse rows that take up where the one before left off."""
    who = choices.id or choices.group
    person = pd.factorize(frame[who])[0] if who else np.zeros(len(time))
    if who and pd.Series(person[person >= 0]).duplicated().any():
        order = np.lexsort((time, person))
        entry, time = entry[order], time[order]
    late = entry[1:] > 0
    continued = late & same_time(entry[1:], time[:-1])
    if continued.sum() > 0.25 * late.sum():
        raise InputError(
            f"Rows begin, in {quoted(name)}, where the row before ended: this is start/stop data. "
            "The model takes no values that change over time. Give one row a patient, with the "
            "values known at its start and the whole of follow-up."
        )
