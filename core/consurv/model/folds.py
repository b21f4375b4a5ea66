"""Dealing patients into folds."""

import heapq

import numpy as np

from consurv.outcome import Outcome


def deal_folds(
    outcome: Outcome, folds: int, seed: int | None, group: np.ndarray | None = None
) -> np.ndarray:
    """Each patient's fold, stratified by cause and time: neighbours in time are dealt apart.

    Patients who share a `group` (codes from 0) stay together.
    """
    random = np.random.default_rng(seed)
    if group is not None:
        return _deal_groups(outcome, folds, random, np.unique(group, return_inverse=True)[1])
    order = np.lexsort((random.random(len(outcome)), outcome.time, -outcome.cause))
    hands = np.tile(np.arange(folds), (-(-len(outcome) // folds), 1))
    fold = np.empty(len(outcome), dtype=np.int64)
    fold[order] = random.permuted(hands, axis=1).ravel()[: len(outcome)]
    return fold


def _deal_groups(
    outcome: Outcome, folds: int, random: np.random.Generator, group: np.ndarray
) -> np.ndarray:
    """The heaviest groups go first, each to the fold that so far has the least."""
    share = 1 / len(outcome) + outcome.event / max(outcome.events, 1)
    weight = np.bincount(group, share)
    # The jitter lets the seed matter where no two groups weigh the same.
    order = np.argsort(-weight * random.uniform(0.8, 1.25, len(weight)))
    loads, fold = [(0.0, index) for index in range(folds)], np.empty(len(weight), dtype=np.int64)
    for one in order.tolist():
        load, fold[one] = loads[0]
        heapq.heapreplace(loads, (load + weight[one], loads[0][1]))
    return fold[group]
