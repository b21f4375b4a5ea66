"""Columns that are the time again, or the time of something else that happened in follow-up."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.special import gammaln, xlogy

from consurv.cohort import names
from consurv.cohort.screening.sample import UNIT_RATIOS, Block, Sample, correlation, rounding

_TIME_TO = re.compile(r"(^|_)(time|hours|days|weeks|months|years)_?(to|until|till)(_|$)")
_FEWEST = 10
_LOOKED_AT_FIRST = 60


def follows_time(values: np.ndarray, sample: Sample) -> np.ndarray:
    """The time again, in another unit or on another scale, for everyone or for the events."""
    follows = np.zeros(len(values), bool)
    parts: list[tuple[slice | np.ndarray, float]] = [(slice(None), 0.99)]
    parts += [(event, 0.998) for event in sample.statuses]
    for rows, least in parts:
        part, ranks = values[:, rows], pd.Series(sample.time[rows]).rank().to_numpy()
        for i in np.flatnonzero(np.abs(correlation(part, ranks)) > 0.3):
            has = ~np.isnan(part[i])
            own = pd.DataFrame({"value": part[i, has], "time": ranks[has]}).rank().to_numpy().T
            distinct = min(len(np.unique(own[0])), len(np.unique(own[1])))
            if gammaln(distinct + 1) > sample.surprise + 3:
                follows[i] |= abs(correlation(own[:1], own[1])[0]) >= least
    return follows


def on_the_clock(block: Block, sample: Sample) -> np.ndarray:
    """The block's values, with those of other endpoints in the time's unit and from its start."""
    values, time = block.values, sample.time
    if sample.entry is not None:  # a column that never lies before the entry is counted from it
        since = values - sample.entry
        since = np.where(np.abs(since - time) < 1e-6, time, since)
        later = (since < 0).sum(axis=1) <= 0.02 * (since > 0).sum(axis=1)
        values = np.where(later[:, None], since, values)
    every = max(1, len(time) // _LOOKED_AT_FIRST)
    first, shuffled = values[:, ::every], np.random.default_rng(0).permutation(time)
    for ratio in UNIT_RATIOS[1:]:
        allowed = 0.51 * ratio * block.step
        seen = (
            np.abs(first * ratio - time[::every]) <= allowed[:, None] + 0.002 * time[::every]
        ).mean(axis=1)
        for i in np.flatnonzero(block.measured & (seen > 0.15)):
            own = values[i] * ratio
            same, chance = (np.abs(own - t) <= allowed[i] + 0.002 * t for t in (time, shuffled))
            count, expected = same.sum(), chance.sum() + 1
            if count > 5 * expected and _poisson_surprise(count, expected) > sample.surprise:
                values = values.copy()
                values[i] = np.where(same, time, own)
    return values


def equals_time(values: np.ndarray, sample: Sample) -> np.ndarray:
    return (values == sample.time) & (sample.time > 0)


def often_the_time(values: np.ndarray, sample: Sample) -> np.ndarray:
    """Patients who are censored for two endpoints have the same time for both."""
    equal = equals_time(values, sample).sum(axis=1)
    often = (equal >= 8) & (equal >= 0.25 * (~np.isnan(values)).sum(axis=1))
    for i in np.flatnonzero(often):
        often[i] = beyond_chance(values[i], sample)
    return often


def beyond_chance(values: np.ndarray, sample: Sample) -> bool:
    """Whether `values` equal the time far more often than two such columns would anyway."""
    times = pd.Series(sample.time[sample.time > 0]).value_counts() / len(values)
    expected = (pd.Series(values).value_counts() * times).sum()
    equal = equals_time(values, sample).sum()
    return bool(equal > 5 * expected and _poisson_surprise(equal, expected) > sample.surprise)


def _poisson_surprise(count: float, expected: float) -> float:
    return float(xlogy(count, count / max(expected, 1e-9)) - count + expected)


def _passing_by_chance(lengths: np.ndarray, time: np.ndarray) -> float:
    return float(np.searchsorted(time, lengths).sum() / len(time))


def during_follow_up(
    block: Block, values: np.ndarray, coded: Collection[str], sample: Sample
) -> dict[str, np.ndarray]:
    """The columns that time another event, each with who had it. `values` are on the clock.

    Such a time comes close to the patient's own and never passes it. An interval that ended before
    baseline passes it as often as chance has it, and so does a mere predictor, if less often.
    """
    time, highest = sample.time, np.fmax.reduce(values, axis=1, keepdims=True)
    never = (values == highest) & ((values == highest).mean(axis=1, keepdims=True) >= 0.1)
    happened = (values > 0) & ~never
    lengths = np.where(happened, values - block.step[:, None] / 2, 0)
    fit = block.numeric & (block.distinct > 3) & (happened.sum(axis=1) >= _FEWEST)
    fit &= (values < -1).mean(axis=1) <= 0.02
    # A number for "never", or a name such as "days_to_rejection", says already that it is a time.
    marked = never.any(axis=1) & (highest[:, 0] > np.maximum(time[-1], 5 * lengths.max(axis=1)))
    hinted = np.array([bool(_TIME_TO.search(names.key(name))) for name in block.names])
    rare = happened.mean(axis=1) < 0.7
    hinted |= rare & np.array([name in coded for name in block.names])
    found = np.zeros(len(values), bool)
    for i in np.flatnonzero(fit & (marked | hinted) & (lengths <= time).all(axis=1)):
        found[i] = _passing_by_chance(lengths[i], time) >= (1.5 if marked[i] else 4)
    # The shortest times are mostly rounding, which makes an edge of its own.
    shortest = 2 * rounding(time)
    shares = (lengths / np.maximum(time, 1e-9)).astype(np.float32)
    for ratio in UNIT_RATIOS:
        long = lengths > shortest / ratio
        beyond = np.count_nonzero(long & (shares > 1 / ratio), axis=1)
        close = np.count_nonzero(long & (shares > 0.5 / ratio), axis=1) - beyond
        needed = sample.surprise - np.where(marked | hinted | rare, 5, 0) - 3 * (ratio == 1)
        many = close >= np.clip(0.15 * happened.sum(axis=1), needed / 2, 50)
        for i in np.flatnonzero(fit & many & (beyond <= 0.05 * close)):
            expected = min(2 * close[i], _passing_by_chance(lengths[i, long[i]] * ratio, time))
            few = beyond[i] <= 0.05 * expected
            found[i] |= few and _poisson_surprise(beyond[i], expected) > needed[i]
    return {block.names[i]: happened[i] for i in np.flatnonzero(found)}
