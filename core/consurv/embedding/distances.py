"""The method's own claim: patients whose event times differ more lie further apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.estimate import Z_95, Estimate, with_interval
from consurv.outcome import Outcome

MOST_PAIRS = 100_000
FEWEST_PAIRS = 30  # behind a point of the trend
FEWEST_EVENTS = 10
BINS = 10


@dataclass(frozen=True, eq=False)
class Trend:
    """Pairs in bins of their gap in time. A distance of 1 is the median over all pairs."""

    pairs: int
    gap: np.ndarray  # each bin's median
    distance: np.ndarray  # each bin's median, between its quartiles
    low: np.ndarray
    high: np.ndarray
    correlation: Estimate  # Spearman's, over the pairs themselves


@dataclass(frozen=True, eq=False)
class DistanceByTime:
    both_events: Trend
    one_censored: Trend  # an event before the other's censoring: the true gap is longer still


def distance_by_time(
    embedding: np.ndarray, outcome: Outcome, fold: np.ndarray, group: np.ndarray | None = None
) -> DistanceByTime:
    """Over unrelated pairs from the same fold, so that one model placed both and saw neither."""
    unit = np.arange(len(outcome)) if group is None else group
    random, time, event = np.random.default_rng(0), outcome.time, outcome.event
    folds = [np.flatnonzero(fold == k) for k in np.unique(fold)]

    def pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        most = MOST_PAIRS // len(folds)
        rows = np.hstack([_pairs(f[first[f]], f[second[f]], most, random) for f in folds])
        return rows[:, unit[rows[0]] != unit[rows[1]]]

    def distance(rows: np.ndarray) -> np.ndarray:
        return np.linalg.norm(embedding[rows[0]] - embedding[rows[1]], axis=1).astype(float)

    def trend(rows: np.ndarray) -> Trend:
        return _trend(unit[rows], np.abs(time[rows[1]] - time[rows[0]]), distance(rows) / typical)

    everyone = np.ones(len(time), bool)
    typical = float(np.median(distance(pairs(everyone, everyone)))) or 1.0
    events, mixed = pairs(event, event), pairs(event, outcome.censored)
    return DistanceByTime(
        trend(events[:, events[0] < events[1]]), trend(mixed[:, time[mixed[0]] < time[mixed[1]]])
    )


def _pairs(
    first: np.ndarray, second: np.ndarray, most: int, random: np.random.Generator
) -> np.ndarray:
    """(2, pairs): every pairing of the two sets of rows, or a sample of `most`."""
    total = len(first) * len(second)
    chosen = np.arange(total) if total <= most else random.choice(total, most, replace=False)
    left, right = np.divmod(chosen, max(len(second), 1))
    return np.stack([first[left], second[right]])


def _trend(rows: np.ndarray, gap: np.ndarray, distance: np.ndarray) -> Trend:
    if len(gap) < FEWEST_PAIRS or len(np.unique(rows[0])) < FEWEST_EVENTS:
        none = np.empty(0)
        return Trend(len(gap), none, none, none, none, Estimate(reason="too few comparable pairs"))
    bins = min(BINS, len(gap) // FEWEST_PAIRS)
    which = np.searchsorted(np.quantile(gap, np.arange(1, bins) / bins), gap)  # ties stay together
    members = [which == one for one in np.unique(which)]
    low, median, high = np.array([np.quantile(distance[m], [0.25, 0.5, 0.75]) for m in members]).T
    gaps = np.array([np.median(gap[m]) for m in members])
    return Trend(len(gap), gaps, median, low, high, _rank_correlation(rows, gap, distance))


def _rank_correlation(rows: np.ndarray, gap: np.ndarray, distance: np.ndarray) -> Estimate:
    """A patient is in many pairs, so the interval adds up influence by patient, not by pair."""
    ranks = pd.DataFrame({"gap": gap, "distance": distance}).rank().to_numpy()
    if not ranks.std(axis=0).all():
        return Estimate(reason="every pair has the same distance or the same gap in time")
    x, y = ((ranks - ranks.mean(axis=0)) / ranks.std(axis=0)).T
    value = float(np.mean(x * y))
    influence = x * y + _through_ranks(x, y) + _through_ranks(y, x)
    influence = (influence - influence.mean()) / len(gap)
    by_patient = np.bincount(rows.ravel(), np.tile(influence, 2))
    own = np.sum(influence**2)  # the sum by patient holds this twice
    reach = Z_95 * np.sqrt(max(np.sum(by_patient**2) - own, own))
    return with_interval(value, max(value - reach, -1.0), min(value + reach, 1.0))


def _through_ranks(ranks: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How a pair moves the correlation by raising the rank of every pair above it."""
    levels = np.unique(ranks, return_inverse=True)[1]
    sums = np.bincount(levels, other)
    above = np.cumsum(sums[::-1])[::-1] - sums / 2
    return np.sqrt(12) * above[levels] / len(ranks)
