"""Columns whose value or absence says who had the event, or who had it early."""

import math

import numpy as np
import pandas as pd
from scipy.special import chdtrc, gammaln, xlogy

from consurv.cohort import names
from consurv.cohort.labels import DEATH
from consurv.cohort.screening.sample import Sample, correlation, log_choose

_FEWEST = 6  # patients in a level
_SHORT_TAIL = 2.8  # the last event of a level, as a multiple of its mean time
_STRONGEST = 50  # a hazard ratio that nothing known at the start has


def _surprise_of_split(inside: np.ndarray, hits: np.ndarray, n: int, total: int) -> np.ndarray:
    """-log of the chance that `inside` of `n` patients hold just `hits` of the `total` events."""
    ways = log_choose(total, hits) + log_choose(n - total, inside - hits)
    return log_choose(n, inside) - ways


def absence_tells(blank: np.ndarray, sample: Sample) -> np.ndarray:
    """A cause of death is there only for the dead, and a one-year test only for survivors."""
    n, blanks = blank.shape[1], blank.sum(axis=1)
    earliest = np.where(blanks < n, blank.argmin(axis=1), 0)  # all before it are blank
    surprise = log_choose(n, earliest) - log_choose(blanks, earliest)
    found = (earliest >= 0.5 * blanks) & (surprise > sample.surprise)
    for event in sample.statuses:
        events, blank_events = int(event.sum()), blank[:, event].sum(axis=1)
        wrong = blanks - blank_events + events - blank_events
        tells = np.minimum(wrong, n - wrong) <= 0.1 * min(events, n - events)
        # The share of the events, or of the others, that a group of only those must hold.
        for size, hits, of_events, of_others in (
            (n - blanks, events - blank_events, 0.1, 0.5),
            (blanks, blank_events, 0.5, 0.7),
        ):
            tells |= (hits >= 0.98 * size) & (hits >= of_events * events)
            if events >= sample.outcome.events:  # a whole centre may lack a rare competing event
                tells |= (hits <= 0.005 * size) & (size - hits >= of_others * (n - events))
        found |= tells & (_surprise_of_split(blanks, blank_events, n, events) > sample.surprise)
    return found


def cut_tells_status(values: np.ndarray, sample: Sample) -> np.ndarray:
    """One cut through a measurement parts the events from the others, all but perfectly."""
    tells = np.zeros(len(values), bool)
    for event in sample.statuses:
        for i in np.flatnonzero(np.abs(correlation(values, event * 1.0)) > 0.3):
            order = np.argsort(values[i])[: np.count_nonzero(~np.isnan(values[i]))]
            n, below = len(order), np.cumsum(event[order])
            events, cuts = int(below[-1]), np.flatnonzero(np.diff(values[i, order]) > 0)
            wrong = 2 * below[cuts] + n - events - (cuts + 1)
            wrong = np.minimum(wrong, n - wrong)
            if len(cuts) and wrong.min() <= 0.02 * min(events, n - events):
                cut = cuts[wrong.argmin()]
                tells[i] |= _surprise_of_split(cut + 1, below[cut], n, events) > sample.surprise + 3
    return tells


def levels_tell_status(codes: np.ndarray, event: np.ndarray, surprise: float) -> bool:
    """All but a few patients of each level have the same status."""
    table = np.bincount(codes * 2 + event, minlength=2 * codes.max() + 2).reshape(-1, 2)
    totals = table.sum(axis=0)
    if not totals.min() or table.min(axis=1).sum() > 0.08 * totals.min():
        return False
    expected = np.outer(table.sum(axis=1), totals) / len(codes)
    g_statistic = 2 * xlogy(table, table / expected).sum()
    return bool(chdtrc(len(table) - 1, g_statistic) < math.exp(-surprise))


def levels_tell_time(codes: np.ndarray, time: np.ndarray, surprise: float) -> bool:
    """ "Died within five years": in order of time, the events' levels come one after another."""
    changes, counts = np.flatnonzero(np.diff(codes)), np.bincount(codes)
    counts = counts[counts > 0]
    if len(counts) < 2 or len(changes) != len(counts) - 1:
        return False
    orders = gammaln(len(codes) + 1) - gammaln(counts + 1).sum() - gammaln(len(counts) + 1)
    return bool(orders > surprise and (np.diff(time)[changes] > 0).all())


def levels_of_events(codes: np.ndarray, sample: Sample) -> bool:
    """Levels that only patients with an event have, as causes of death are. Blank is a level.

    Patients with a very bad prognosis may all have the event too, but early, before any could be
    censored. So may those of an early period, if they are the longest followed or few survive.
    """
    time, ended = sample.time, ~sample.outcome.censored
    sizes, events = np.bincount(codes), np.bincount(codes, ended)
    pure = events >= 0.98 * sizes
    marked, levels = pure[codes], int(pure.sum())
    size, hits = int(marked.sum()), int(events[pure].sum())
    censored = sizes - events
    mixed = censored[events > 0]  # a prognosis has several such levels, and a cause has one
    if not _FEWEST <= size < len(codes) or mixed.sum() - mixed.max() > 0.05 * censored.sum():
        return False
    picking = float(log_choose(len(sizes), levels))
    chance = _surprise_of_split(np.array(size), np.array(hits), len(codes), int(ended.sum()))
    if chance < sample.surprise - 3 + picking:
        return False
    if ended.mean() > 0.8 or np.quantile(time[marked], 0.95) > np.quantile(time[~marked], 0.98):
        return False
    # How many of them would have been censored, had the level been known at the start.
    censoring = np.r_[0, np.cumsum(~ended / np.arange(len(time), 0, -1))]
    if censoring[np.searchsorted(time, time[marked])].sum() > 5 + picking + 4 * (size - hits):
        return True
    others = time[ended & ~marked]
    return levels > 2 and np.searchsorted(others, time[marked]).mean() > 0.4 * len(others)


def shared_by_censored(values: np.ndarray, sample: Sample) -> np.ndarray:
    """Who has the value that the censored share, in each row where they do: 0 among ICD codes."""
    theirs = values[:, sample.outcome.censored][:, :200]
    usual = np.sort(theirs, axis=1)[:, theirs.shape[1] // 2 :][:, :1]
    if not usual.size:
        return np.zeros(values.shape, bool)
    return (values == usual) & ((theirs == usual).mean(axis=1, keepdims=True) > 0.95)


def level_of_early_events(
    codes: np.ndarray, time: np.ndarray, ended: np.ndarray, surprise: float
) -> bool:
    """ "Died before the interview": a common level whose patients all have an event, and early.

    So might those of a very bad prognosis, but their events tail off among the other patients'.
    A level that was given afterwards has the first events to itself, or stops all at once.
    """
    sizes, events = np.bincount(codes), np.bincount(codes, ended)
    for level in np.flatnonzero(
        (sizes >= max(_FEWEST, 0.02 * len(codes))) & (events >= 0.97 * sizes)
    ):
        places = np.flatnonzero(codes == level)
        places = places[: math.ceil(0.97 * len(places))]  # a few slips are allowed for
        size, last, others = len(places), int(places[-1]), len(codes) - sizes[level]
        is_other = codes[: last + 1] != level
        left = np.cumsum(is_other)
        chance = log_choose(len(codes), size) - log_choose(last + 1, size)
        if chance < surprise or left[-1] >= others / 2:
            continue
        hazard = np.cumsum((is_other & ended[: last + 1]) / (others - left + 1))[places]
        # The chance that all would be over so soon. In an experiment, a whole arm may be.
        soon = (-math.expm1(-_STRONGEST * (hazard[-1] + 1 / others))) ** size
        if (hazard[-1] <= 0.02 and others >= 150) or (soon < 0.05 and others >= 3 * size):
            return True
        # At a steady rate, or at a multiple of the others', the last would come long after most.
        scales = [time[places], hazard] if hazard[-1] else [time[places]]
        tail = max(one[-1] / max(one.mean(), 1e-300) for one in scales)
        shortest = _shortest_tail(sizes[level]) if hazard[-1] or size < 10 else _SHORT_TAIL
        if tail <= shortest and len(np.unique(time[places])) > 5:
            return True
    return False


def _shortest_tail(size: int) -> float:
    """The last time over the mean, that events at a steady rate exceed 199 times in 200."""
    times = np.sort(np.random.default_rng(0).exponential(size=(2000, min(size, 200))))
    times = times[:, : math.ceil(0.97 * times.shape[1])]
    return min(_SHORT_TAIL, float(np.quantile(times[:, -1] / times.mean(axis=1), 0.005)))


def says_dead(column: pd.Series, codes: np.ndarray, sample: Sample) -> bool:
    """A level such as the discharge destination "Expired"."""
    levels = column.array.categories[:100]
    dead = [i for i, level in enumerate(levels) if DEATH.fullmatch(names.key(level).split("_")[0])]
    theirs = ~sample.outcome.censored[np.isin(codes, dead)] if dead else ()
    return len(theirs) >= 3 and bool(np.mean(theirs) >= 0.95)
