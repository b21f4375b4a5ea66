"""Columns whose value or absence gives the outcome away.

Each test asks for two things: a relation so close to exact that no measurement taken at baseline
has it, and odds against chance that allow for the number of columns tried. So a strong predictor
stays, and so does every column of a wide matrix of noise.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, gammaln, xlogy

from consurv.cohort import names
from consurv.cohort.endpoint.status import DEATH
from consurv.cohort.numerals import is_text
from consurv.outcome import Outcome

_SAMPLE = 20_000  # a relation this close shows in a sample
_BLOCK_CELLS = 1_000_000
_CHANCE = 1e-5  # that one test leaves out any honest column of a file
_FEW_VALUES = 12

STATUS = "its value gives the status away"
ABSENCE = "whether it is blank gives the outcome away"
TIME = "a copy of the time, or made from it"
OTHER_TIME = "the time of another endpoint: it equals the outcome's time for many patients"
OTHER_STATUS = "the status of another endpoint"


@dataclass(frozen=True, eq=False)
class _Sample(Outcome):
    """The patients on whom the tests run, in order of time."""

    surprise: float = 0.0  # -log of the chance below which a relation is believed


def find_giveaways(
    columns: dict[str, pd.Series], tested: list[str], everyone: Outcome
) -> dict[str, str]:
    """The reason for each of the `tested` columns that leaks. The other `columns` are evidence."""
    rows = np.random.default_rng(0).permutation(len(everyone))[:_SAMPLE]
    rows = rows[np.argsort(everyone.time[rows], kind="stable")]
    surprise = math.log(max(len(tested), 10) / _CHANCE)
    outcome = _Sample(everyone.time[rows], everyone.cause[rows], everyone.causes, surprise)
    reasons: dict[str, str] = {}
    flags: dict[str, np.ndarray] = {}
    ties: dict[str, np.ndarray] = {}
    for block, values in _blocks(columns, rows):
        numeric = np.array([not is_text(columns[name]) for name in block])
        few = _few_values(values)
        found = {
            ABSENCE: _absence_tells(np.isnan(values), outcome),
            TIME: numeric & _follows_time(values, outcome),
            OTHER_TIME: numeric & _often_the_time(values, outcome),
            STATUS: numeric & ~few & _cut_tells_status(values, outcome),
        }
        for reason, hits in found.items():
            for i in np.flatnonzero(hits):
                reasons.setdefault(block[i], reason)
        for i in np.flatnonzero(few | ~numeric):
            levels, codes = np.unique(values[i], return_inverse=True)
            if why := _levels_tell(codes, np.isnan(levels), outcome):
                reasons.setdefault(block[i], why)
            elif not numeric[i] and _says_dead(columns[block[i]], values[i], outcome):
                reasons.setdefault(block[i], STATUS)
            if np.isfinite(levels).sum() == 2:
                flags[block[i]] = np.where(np.isnan(values[i]), -1, codes).astype(np.int8)
        equal = (values == outcome.time) & (outcome.time > 0)
        for i in np.flatnonzero(numeric & ~few & (equal.sum(axis=1) >= 10)):
            if found[OTHER_TIME][i] or _beyond_chance(values[i], outcome):
                ties[block[i]] = values[i].copy()
    reasons |= _other_endpoints(flags, ties, set(reasons), outcome)
    return {name: reasons[name] for name in tested if name in reasons}


def _blocks(
    columns: dict[str, pd.Series], rows: np.ndarray
) -> Iterator[tuple[list[str], np.ndarray]]:
    """The columns some at a time, as an array (columns, patients). A category gives its codes."""
    every, width = list(columns), max(1, _BLOCK_CELLS // len(rows))
    for start in range(0, len(every), width):
        block = every[start : start + width]
        values = np.empty((len(block), len(rows)))
        for i, name in enumerate(block):
            if is_text(columns[name]):
                codes = columns[name].cat.codes.to_numpy()[rows]
                values[i] = np.where(codes < 0, np.nan, codes)
            else:
                values[i] = columns[name].to_numpy()[rows]
        yield block, values


def _few_values(values: np.ndarray) -> np.ndarray:
    return (np.diff(np.sort(values, axis=1), axis=1) > 0).sum(axis=1) < _FEW_VALUES


def _log_choose(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def _surprise_of_split(inside: np.ndarray, hits: np.ndarray, n: int, total: int) -> np.ndarray:
    """-log of the chance that `inside` of `n` patients hold just `hits` of the `total` events."""
    ways = _log_choose(total, hits) + _log_choose(n - total, inside - hits)
    return _log_choose(n, inside) - ways


def _absence_tells(blank: np.ndarray, outcome: _Sample) -> np.ndarray:
    """A cause of death is there only for the dead, and a one-year test only for survivors."""
    n, events = len(outcome.event), int(outcome.event.sum())
    blanks, blank_events = blank.sum(axis=1), blank[:, outcome.event].sum(axis=1)
    tells = np.zeros(len(blank), bool)
    # The share of the events, or of the censored, that a group of only those must hold.
    for size, hits, of_events, of_censored in (
        (n - blanks, events - blank_events, 0.1, 0.5),
        (blanks, blank_events, 0.5, 0.7),
    ):
        tells |= (hits >= 0.98 * size) & (hits >= of_events * events)
        tells |= (hits <= 0.005 * size) & (size - hits >= of_censored * (n - events))
    wrong = blanks - blank_events + events - blank_events
    tells |= np.minimum(wrong, n - wrong) <= 0.1 * min(events, n - events)
    tells &= _surprise_of_split(blanks, blank_events, n, events) > outcome.surprise

    earliest = np.where(blanks < n, blank.argmin(axis=1), 0)  # all before it are blank
    surprise = _log_choose(n, earliest) - _log_choose(blanks, earliest)
    return tells | ((earliest >= 0.5 * blanks) & (surprise > outcome.surprise))


def _correlation(values: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Of each row of `values` with `other`, over the patients who have a value."""
    has = ~np.isnan(values)
    count = np.maximum(has.sum(axis=1, keepdims=True), 1)
    with np.errstate(all="ignore"):  # a constant gives NaN, which passes no test
        x, y = np.where(has, values, 0), has * other
        x = (x - x.sum(axis=1, keepdims=True) / count) * has
        y = (y - y.sum(axis=1, keepdims=True) / count) * has
        return (x * y).sum(axis=1) / np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1))


def _follows_time(values: np.ndarray, outcome: _Sample) -> np.ndarray:
    """The time again, in another unit or on another scale, for everyone or for the events."""
    follows = np.zeros(len(values), bool)
    for rows, least in ((slice(None), 0.99), (outcome.event, 0.998)):
        part, ranks = values[:, rows], pd.Series(outcome.time[rows]).rank().to_numpy()
        for i in np.flatnonzero(np.abs(_correlation(part, ranks)) > 0.3):
            has = ~np.isnan(part[i])
            own = pd.DataFrame({"value": part[i, has], "time": ranks[has]}).rank().to_numpy().T
            distinct = min(len(np.unique(own[0])), len(np.unique(own[1])))
            if gammaln(distinct + 1) > outcome.surprise + 3:
                follows[i] |= abs(_correlation(own[:1], own[1])[0]) >= least
    return follows


def _often_the_time(values: np.ndarray, outcome: _Sample) -> np.ndarray:
    """Patients who are censored for two endpoints have the same time for both."""
    equal = ((values == outcome.time) & (outcome.time > 0)).sum(axis=1)
    often = (equal >= 8) & (equal >= 0.25 * (~np.isnan(values)).sum(axis=1))
    for i in np.flatnonzero(often):
        often[i] = _beyond_chance(values[i], outcome)
    return often


def _beyond_chance(values: np.ndarray, outcome: _Sample) -> bool:
    """Whether `values` equal the time far more often than two such columns would anyway."""
    times = pd.Series(outcome.time[outcome.time > 0]).value_counts() / len(values)
    expected = (pd.Series(values).value_counts() * times).sum()
    equal = ((values == outcome.time) & (outcome.time > 0)).sum()
    surprise = xlogy(equal, equal / max(expected, 1e-9)) - equal + expected  # Poisson's tail
    return bool(equal > 5 * expected and surprise > outcome.surprise)


def _cut_tells_status(values: np.ndarray, outcome: _Sample) -> np.ndarray:
    """One cut through a measurement parts the events from the censored, all but perfectly."""
    tells = np.zeros(len(values), bool)
    for i in np.flatnonzero(np.abs(_correlation(values, outcome.event * 1.0)) > 0.3):
        order = np.argsort(values[i])[: np.count_nonzero(~np.isnan(values[i]))]
        n, below = len(order), np.cumsum(outcome.event[order])
        events, cuts = int(below[-1]), np.flatnonzero(np.diff(values[i, order]) > 0)
        wrong = 2 * below[cuts] + n - events - (cuts + 1)
        wrong = np.minimum(wrong, n - wrong)
        if len(cuts) and wrong.min() <= 0.02 * min(events, n - events):
            cut = cuts[wrong.argmin()]
            tells[i] = _surprise_of_split(cut + 1, below[cut], n, events) > outcome.surprise + 3
    return tells


def _levels_tell(codes: np.ndarray, is_blank: np.ndarray, outcome: _Sample) -> str | None:
    has = ~is_blank[codes]
    codes, event, time = codes[has], outcome.event[has], outcome.time[has]
    if not len(codes) or codes.max() == 0:
        return None
    table = np.bincount(codes * 2 + event, minlength=2 * codes.max() + 2).reshape(-1, 2)
    totals = table.sum(axis=0)
    if totals.min() and table.min(axis=1).sum() <= 0.08 * totals.min():
        expected = np.outer(table.sum(axis=1), totals) / len(codes)
        g_statistic = 2 * xlogy(table, table / expected).sum()
        if chdtrc(len(table) - 1, g_statistic) < math.exp(-outcome.surprise):
            return STATUS

    # "Died within five years": in order of time, the events' levels come one after another.
    ordered, counts = codes[event], table[:, 1][table[:, 1] > 0]
    changes = np.flatnonzero(np.diff(ordered))
    if len(counts) > 1 and len(changes) == len(counts) - 1:
        orders = gammaln(len(ordered) + 1) - gammaln(counts + 1).sum() - gammaln(len(counts) + 1)
        if orders > outcome.surprise and (np.diff(time[event])[changes] > 0).all():
            return TIME
    return None


def _says_dead(column: pd.Series, codes: np.ndarray, outcome: _Sample) -> bool:
    """A level such as the discharge destination "Expired"."""
    levels = column.cat.categories[:100]
    dead = [i for i, level in enumerate(levels) if DEATH.fullmatch(names.key(level).split("_")[0])]
    theirs = outcome.event[np.isin(codes, dead)]
    return len(theirs) >= 3 and theirs.mean() >= 0.95


def _other_endpoints(
    flags: dict[str, np.ndarray], ties: dict[str, np.ndarray], known: set[str], outcome: _Sample
) -> dict[str, str]:
    """Two-valued columns that, with a column in `ties`, make an endpoint of their own."""
    reasons = {}
    for time_name, values in list(ties.items())[:50]:
        same, apart = values == outcome.time, np.abs(values - outcome.time) > 0
        for name, flag in flags.items():
            for level in (0, 1):
                raised = flag == level
                # Death in hospital: these all have the event, just as their stay ends.
                early = raised.sum() >= 10 and (same & outcome.event)[raised].mean() >= 0.95
                early = early and raised[same].mean() >= 0.8 and same.mean() < 0.5
                # Recurrence: never for those followed to the end for both, mostly for the rest.
                quiet = same & ~outcome.event
                other = quiet.sum() >= 15 and apart.sum() >= 10 and raised[quiet].mean() <= 0.02
                other = other and raised[apart].mean() >= 0.5
                if (early or other) and name not in known:
                    reasons[name] = OTHER_STATUS
                    if time_name not in known:
                        reasons[time_name] = "the time of another endpoint"
    return reasons
