"""Columns that are the time again, or the time of something else that happened in follow-up."""

import re

import numpy as np
import pandas as pd
from scipy.special import gammaln, xlogy

from consurv.cohort import names
from consurv.cohort.screening.sample import UNIT_RATIOS, Sample, correlation, rounding

_TIME_TO = re.compile(r"(^|_)(time|hours|days|weeks|months|years)_?(to|until|till)(_|$)")
_FEWEST = 10
_LOOKED_AT_FIRST = 300


def follows_time(values: np.ndarray, sample: Sample) -> np.ndarray:
    """The time again, in another unit or on another scale, for everyone or for the events."""
    follows = np.zeros(len(values), bool)
    for rows, least in ((slice(None), 0.99), *((event, 0.998) for event in sample.statuses)):
        part, ranks = values[:, rows], pd.Series(sample.time[rows]).rank().to_numpy()
        for i in np.flatnonzero(np.abs(correlation(part, ranks)) > 0.3):
            has = ~np.isnan(part[i])
            own = pd.DataFrame({"value": part[i, has], "time": ranks[has]}).rank().to_numpy().T
            distinct = min(len(np.unique(own[0])), len(np.unique(own[1])))
            if gammaln(distinct + 1) > sample.surprise + 3:
                follows[i] |= abs(correlation(own[:1], own[1])[0]) >= least
    return follows


def on_the_clock(values: np.ndarray, sample: Sample) -> np.ndarray:
    """With delayed entry, a column that never lies before it is counted from the entry too."""
    if sample.entry is None:
        return values
    since = values - sample.entry
    since = np.where(np.abs(since - sample.time) < 1e-6, sample.time, since)
    later = (since < 0).sum(axis=1) <= 0.02 * (since > 0).sum(axis=1)
    return np.where(later[:, None], since, values)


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


def may_lie_in_follow_up(values: np.ndarray, sample: Sample) -> np.ndarray:
    """A quick first look: in some unit, hardly a value lies beyond its patient's time."""
    every = max(1, values.shape[1] // _LOOKED_AT_FIRST)
    part, time = values[:, ::every], sample.time[::every]
    highest = np.fmax.reduce(part, axis=1, keepdims=True)
    real = (part > 0) & (part < highest)  # the highest may stand for "never"
    may = np.zeros(len(values), bool)
    rows = np.flatnonzero((part < -1).sum(axis=1) <= 0.02 * len(time))
    part, real, highest = part[rows], real[rows], highest[rows]
    few = 0.2 * real.sum(axis=1)
    for ratio in UNIT_RATIOS:
        fits = ((part * ratio > time) & real).sum(axis=1) <= few
        may[rows] |= fits & (np.where(real, part, 0).max(axis=1) * ratio > sample.time[2:3].sum())
    return may


def lies_in_follow_up(
    name: str, values: np.ndarray, coded: bool, sample: Sample
) -> np.ndarray | None:
    """Who had the other event, if `values` are the times of one. `coded`: some code was blanked.

    Such a time never passes the patient's own. An interval that ended before baseline does, as
    often as chance has it, and so does a mere predictor, if less often.
    """
    highest = np.fmax.reduce(values)
    never = (values == highest) & ((values == highest).mean() >= 0.1)
    happened = (values > 0) & ~never
    own, time = values[happened], sample.time[happened]
    if len(own) < _FEWEST:
        return None
    own = own - rounding(own) / 2
    # A number for "never", or a name such as "days_to_rejection", says already that it is a time.
    marked = never.any() and highest > max(sample.time[-1], 5 * own.max())
    hinted = bool(_TIME_TO.search(names.key(name))) or (coded and happened.mean() < 0.7)
    for ratio in UNIT_RATIOS:
        beyond = int((own * ratio > time).sum())
        expected = np.searchsorted(sample.time, own * ratio).sum() / len(sample.time)
        if ratio == 1 and not beyond and expected >= (1.5 if marked else 4 if hinted else np.inf):
            return happened
        close = int((2 * own * ratio > time).sum()) - beyond
        abrupt = close >= 3 and beyond <= 0.05 * min(close, expected)
        needed = sample.surprise - (8 if marked or hinted else 3 if ratio == 1 else 0)
        if abrupt and min(_poisson_surprise(beyond, e) for e in (expected, 2 * close)) > needed:
            return happened
    return None
