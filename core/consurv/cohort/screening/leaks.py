"""Columns that give the outcome away.

Each check asks for two things: a relation so close to exact that no measurement taken at baseline
has it, and odds against chance that allow for the number of columns tried. So a strong predictor
stays, and so does every column of a wide matrix of noise.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from consurv.cohort.screening import status_leaks, time_leaks
from consurv.cohort.screening.pairs import find_pairs, find_spans
from consurv.cohort.screening.sample import Sample, blocks, draw_sample
from consurv.outcome import Outcome
from consurv.words import quoted

STATUS = "its value gives the status away"
ABSENCE = "whether it is blank gives the outcome away"
EVENT_LEVELS = "some of its values are given only to patients with an event"
EARLY_LEVEL = "one of its levels is given only to patients with an early event"
TIME = "a copy of the time, or made from it"
OTHER_TIME = "the time of another endpoint: it equals the outcome's time for many patients"
DURING = "the time of something during follow-up: it never passes the patient's own time"
OTHER_STATUS = "the status of another endpoint"
_MOST_ENDPOINTS = 50
_FEWEST_VALUES_IN_A_PAIR = 4


def find_leaks(
    columns: dict[str, pd.Series],
    tested: list[str],
    outcome: Outcome,
    entry: np.ndarray | None,
    coded: Collection[str],
    starts: dict[str, pd.Series],
) -> dict[str, str]:
    """The reason for each of the `tested` columns that leaks. The other `columns` are evidence.

    `coded` are those in which a code such as 9999 was blanked. `starts` are further numbers
    that a column may count on from.
    """
    sample = draw_sample(outcome, entry, len(tested))
    reasons: dict[str, str] = {}
    flags: dict[str, np.ndarray] = {}  # two-valued columns
    ties: dict[str, np.ndarray] = {}  # columns that equal the time for some patients
    happened: list[np.ndarray] = []  # who had each of the other events
    numbers: dict[str, pd.Series] = {}
    for block in blocks(columns, sample.rows):
        values, numeric, measured = block.values, block.numeric, block.measured
        clocked = time_leaks.on_the_clock(block, sample)
        found = {
            ABSENCE: status_leaks.absence_tells(np.isnan(values), sample),
            TIME: numeric & time_leaks.follows_time(values, sample),
            OTHER_TIME: numeric & time_leaks.often_the_time(clocked, sample),
            STATUS: measured & status_leaks.cut_tells_status(values, sample),
        }
        for reason, hits in found.items():
            for i in np.flatnonzero(hits):
                reasons.setdefault(block.names[i], reason)
        for i in np.flatnonzero(~measured & (block.distinct > 1)):
            name, has = block.names[i], ~np.isnan(values[i])
            codes = np.unique(values[i, has], return_inverse=True)[1]
            with_blank = np.full(len(has), codes.max() + 1)
            with_blank[has] = codes
            if why := _levels_tell(codes, has, sample):
                reasons.setdefault(name, why)
            elif status_leaks.levels_of_events(with_blank, sample):
                reasons.setdefault(name, EVENT_LEVELS)
            elif not numeric[i] and status_leaks.says_dead(columns[name], values[i], sample):
                reasons.setdefault(name, STATUS)
            if block.distinct[i] == 2:
                flags[name] = np.full(len(has), -1, np.int8)
                flags[name][has] = codes
        usual = status_leaks.shared_by_censored(values, sample)
        for i in np.flatnonzero(measured & usual.any(axis=1)):
            if status_leaks.levels_of_events(usual[i] * 1, sample):
                reasons.setdefault(block.names[i], EVENT_LEVELS)
        tied = time_leaks.equals_time(clocked, sample).sum(axis=1) >= 10
        for i in np.flatnonzero(measured & tied):
            if found[OTHER_TIME][i] or time_leaks.beyond_chance(clocked[i], sample):
                ties[block.names[i]] = clocked[i].copy()
        for name, who in time_leaks.during_follow_up(block, clocked, coded, sample).items():
            reasons.setdefault(name, DURING)
            happened.append(who)
        scale = numeric & (block.distinct >= _FEWEST_VALUES_IN_A_PAIR)
        numbers |= {block.names[i]: columns[block.names[i]] for i in np.flatnonzero(scale)}

    numbers |= starts
    for end, other, is_start in find_pairs(numbers, sample):
        reasons.setdefault(
            end, f"{'minus' if is_start else 'with'} {quoted(other)}, it is the time"
        )
        if not is_start:
            reasons.setdefault(other, f"with {quoted(end)}, it is the time")
    spans = find_spans({name: one for name, one in numbers.items() if name not in reasons}, sample)
    for block in blocks(spans, sample.rows):
        for name, who in time_leaks.during_follow_up(block, block.values, (), sample).items():
            reasons[name] = f"minus {quoted(str(spans[name].name))}, it is {DURING}"
            happened.append(who)
    reasons = _other_endpoints(flags, ties, happened, sample) | reasons
    return {name: reasons[name] for name in tested if name in reasons}


def _levels_tell(codes: np.ndarray, has: np.ndarray, sample: Sample) -> str | None:
    """`codes` number the levels of the patients in `has`."""
    time, surprise = sample.time[has], sample.surprise
    for event in (status[has] for status in sample.statuses):
        if status_leaks.levels_tell_status(codes, event, surprise):
            return STATUS
        if status_leaks.levels_tell_time(codes[event], time[event], surprise):
            return TIME
    early = status_leaks.level_of_early_events(codes, time, ~sample.outcome.censored[has], surprise)
    return EARLY_LEVEL if early else None


def _other_endpoints(
    flags: dict[str, np.ndarray],
    ties: dict[str, np.ndarray],
    happened: list[np.ndarray],
    sample: Sample,
) -> dict[str, str]:
    """Two-valued columns that make an endpoint with a column in `ties`, or say what `happened`."""
    reasons, time, ended = {}, sample.time, ~sample.outcome.censored
    happened = [*happened, *(values < time for values in ties.values())]
    for name, flag in flags.items():
        for raised in (flag == 0, flag == 1):
            for who in happened[:_MOST_ENDPOINTS]:
                if (raised != who).sum() <= 0.1 * min(who.sum(), (~who).sum()) > 0:
                    reasons[name] = OTHER_STATUS
            for time_name, values in list(ties.items())[:_MOST_ENDPOINTS]:
                same, apart = values == time, np.abs(values - time) > 0
                # Death in hospital: these all have the event, just as their stay ends.
                early = raised.sum() >= 10 and (same & ended)[raised].mean() >= 0.95
                early = early and raised[same].mean() >= 0.8 and same.mean() < 0.5
                # Recurrence: never for those followed to the end for both, mostly for the rest.
                quiet = same & ~ended
                other = quiet.sum() >= 15 and apart.sum() >= 10 and raised[quiet].mean() <= 0.02
                if early or (other and raised[apart].mean() >= 0.5):
                    reasons[name] = OTHER_STATUS
                    reasons[time_name] = "the time of another endpoint"
    return reasons
