"""Two columns whose sum or difference is the time, in any unit and within rounding."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from consurv.cohort.screening.sample import UNIT_RATIOS, Sample, rounding

_MOST_PATIENTS = 2000
_MOST_COLUMNS = 400  # of a wider table, only those that may have a partner are tried
_MOST_PAIRS = 200
_FEWEST_PATIENTS = 12
_SKETCH = 8  # dimensions in which a wide table's columns look for their partner


def find_pairs(columns: dict[str, pd.Series], sample: Sample) -> Iterator[tuple[str, str, bool]]:
    """Each pair, and whether it is an end and a start, in this order, rather than a sum."""
    if len(columns) < 2 or len(sample.rows) < _FEWEST_PATIENTS or not np.ptp(sample.time):
        return
    every = -(-len(sample.rows) // _MOST_PATIENTS)
    rows, time, names = sample.rows[::every], sample.time[::every], list(columns)
    values = np.array([column.to_numpy()[rows] for column in columns.values()])
    if len(names) > _MOST_COLUMNS:
        kept = _likeliest(values, time)
        values, names = values[kept], [names[i] for i in kept]
    for i, j, ratio in _promising(values, time):
        for scale in dict.fromkeys(
            [1, min(UNIT_RATIOS, key=lambda r: abs(np.log(abs(ratio) / r)))]
        ):
            scale *= np.sign(ratio)
            if slope := _slope(values[i], scale * values[j], time, 2 * sample.surprise):
                # A start may be written as a negative number, as days to birth are.
                rising = [slope > 0, slope * scale > 0]
                ends = [
                    up != (np.nanmax(values[k]) <= 0) for up, k in zip(rising, (i, j), strict=True)
                ]
                first, second = (i, j) if ends[0] else (j, i)
                yield names[first], names[second], ends[0] != ends[1]
                break


def find_spans(columns: dict[str, pd.Series], sample: Sample) -> dict[str, pd.Series]:
    """For each column that is a later point than another, the span, named for that start.

    The age at relapse is never below the age at diagnosis, though their ranges overlap.
    """
    names = list(columns)
    names = list(dict.fromkeys(names[: _MOST_COLUMNS // 8] + names[-_MOST_COLUMNS // 8 :]))
    rows = sample.rows[:: len(sample.rows) // 400 + 1]
    values = np.array([columns[name].to_numpy()[rows] for name in names])
    spans = {}
    for name, end in zip(names, values, strict=True):
        above, below = (end > values).sum(axis=1), (end < values).sum(axis=1)
        by_chance = (np.roll(end, len(end) // 2) < values).sum(axis=1)
        fits = (above >= _FEWEST_PATIENTS) & (below <= 0.02 * above) & (by_chance >= 0.15 * above)
        if fits.any():
            start = names[np.argmax(by_chance * fits)]  # the nearest
            spans[name] = (columns[name] - columns[start]).round(9).rename(start)
    return spans


def _standardised(values: np.ndarray) -> np.ndarray:
    """Rows with mean 0 and length 1, and 0 for a blank."""
    has = ~np.isnan(values)
    values = np.where(has, values, 0)
    values -= values.sum(axis=-1, keepdims=True) / np.maximum(has.sum(axis=-1, keepdims=True), 1)
    values *= has
    return values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-300)


def _likeliest(values: np.ndarray, time: np.ndarray) -> np.ndarray:
    """With the time taken out of both, the two of a pair are one column: each other's nearest."""
    from scipy.spatial import KDTree

    values, time = _standardised(values), _standardised(time)
    with_time = values @ time
    directions = np.random.default_rng(0).normal(size=(len(time), _SKETCH))
    sketch = values @ directions - np.outer(with_time, time @ directions)
    sketch /= np.maximum(np.linalg.norm(sketch, axis=1, keepdims=True), 1e-300)
    tree = KDTree(np.r_[sketch, -sketch])
    partner = tree.query(sketch, 2, distance_upper_bound=0.2)[1][:, 1] % len(values)
    between = np.einsum("ij,ij->i", values, values[partner])
    explained = _explained(with_time, with_time[partner], between)
    score = np.where(between**2 < 1 - 1e-9, np.fmax(explained, with_time**2), with_time**2)
    # Clinical columns stand before or after the genes, and blanks can hide them from the search.
    score[: _MOST_COLUMNS // 4] = score[-_MOST_COLUMNS // 4 :] = 2
    best = np.argsort(-score, kind="stable")[:_MOST_COLUMNS]
    return np.union1d(best, partner[best[score[best] < 2]])


def _explained(first: np.ndarray, second: np.ndarray, between: np.ndarray) -> np.ndarray:
    """R² of two columns, from their correlations with the time and with each other."""
    with np.errstate(all="ignore"):
        return (first**2 + second**2 - 2 * first * second * between) / (1 - between**2)


def _promising(values: np.ndarray, time: np.ndarray) -> list[tuple[int, int, float]]:
    """Pairs that explain far more of the time than either does, and the second's weight in them."""
    ordered, filled = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1, keepdims=True)
    ranks = (np.array([0.025, 0.25, 0.75, 0.975]) * filled).astype(int)
    low, lower, upper, high = np.take_along_axis(ordered, ranks, 1).T[:, :, None]
    reach = np.where(upper > lower, 2.5 * (upper - lower), np.inf)
    low, high = np.maximum(low, lower - reach), np.minimum(high, upper + reach)
    has = (
        (values >= low) & (values <= high) & (time <= np.quantile(time, 0.99))
    )  # no slips of the pen
    x, has, time = np.where(has, values - (low + high) / 2, 0), has * 1.0, time - time.mean()
    with np.errstate(all="ignore"):  # over the patients who have both
        count = has @ has.T
        mean, mean_time = x @ has.T / count, (has * time) @ has.T / count
        spread = np.sqrt((x * x) @ has.T / count - mean**2)
        spread_time = np.sqrt((has * time**2) @ has.T / count - mean_time**2)
        between = (x @ x.T / count - mean * mean.T) / (spread * spread.T)
        alone = ((x * time) @ has.T / count - mean * mean_time) / (spread * spread_time)
        left = (1 - _explained(alone, alone.T, between)) / (1 - np.maximum(alone**2, alone.T**2))
        weight = (alone - between * alone.T) / spread
        ratio = weight.T / weight
        fits = (left < 0.75) & (count >= _FEWEST_PATIENTS) & (between**2 < 1 - 1e-10)
        fits &= (
            np.isfinite(np.log(np.abs(ratio)))
            & (np.abs(alone) < 0.9999)
            & (np.abs(alone.T) < 0.9999)
        )
    pairs = sorted(np.argwhere(np.triu(fits, 1)).tolist(), key=lambda pair: left[*pair])
    return [(i, j, float(ratio[i, j])) for i, j in pairs[:_MOST_PAIRS]]


def _slope(
    first: np.ndarray, second: np.ndarray, time: np.ndarray, surprise: float
) -> float | None:
    """The unit in which `first + second` is the time, if for most patients it is."""
    has = ~np.isnan(first + second)
    total, time = (first + second)[has], time[has]
    half = len(time) // 2
    apart = time[-half:] - time[:half]
    if not apart.any():
        return None
    slope = float(np.median((total[-half:] - total[:half])[apart > 0] / apart[apart > 0]))
    steps = [np.diff(np.unique(one[has].round(9))).min(initial=np.inf) for one in (first, second)]
    allowed = 0.55 * (sum(steps) + abs(slope) * rounding(time)) + 0.003 * abs(slope) * time
    error = total - slope * time
    close = np.abs(error - np.median(error)) <= 2 * allowed
    if np.ptp(time[close], axis=0) if close.any() else False:
        slope, level = np.polyfit(time[close], total[close], 1)
        shuffled = np.random.default_rng(0).permutation(time)
        share, chance = (
            np.mean(np.abs(total - level - slope * t) <= allowed) for t in (time, shuffled)
        )
        chance = max(chance, 1 / len(time))
        evidence = len(time) * (rel_entr(share, chance) + rel_entr(1 - share, 1 - chance))
        if chance <= 0.85 and share >= 0.5 + 0.5 * chance and evidence > surprise:
            return slope
    return None
