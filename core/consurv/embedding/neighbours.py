"""Nearest patients, and whether neighbours share their outcome."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from consurv.evaluation.concordance import harrell_c
from consurv.observed import expected_events
from consurv.outcome import Outcome

NEIGHBOURS = 30
PERMUTATIONS = 100


@dataclass(frozen=True)
class NeighbourConcordance:
    """Harrell's C of the neighbours' outcomes, beside its 95% range under permuted outcomes."""

    value: float
    chance_low: float
    chance_high: float

    @property
    def is_pattern(self) -> bool:
        # Chance centres below 0.5, and a figure below 0.5 is no pattern whatever its range.
        return self.value > max(self.chance_high, 0.5)


def nearest(
    points: np.ndarray, count: int, queries: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Exact (distances, rows) of the nearest points. With no queries: each one's nearest others."""
    from sklearn.neighbors import NearestNeighbors

    count = min(count, len(points) - (queries is None))
    return NearestNeighbors(n_neighbors=count).fit(points).kneighbors(queries)


def nearest_unrelated(points: np.ndarray, count: int, group: np.ndarray | None) -> np.ndarray:
    """The rows of each point's nearest others, leaving out the members of its own group."""
    if group is None:
        return nearest(points, count)[1]
    largest = int(np.bincount(group).max())
    count = min(count, len(points) - largest)
    rows = nearest(points, count + min(largest, count))[1]
    related = group[rows] == group[:, None]
    rows = np.take_along_axis(rows, related.argsort(axis=1, kind="stable")[:, :count], axis=1)
    for code in np.unique(group[(~related).sum(axis=1) < count]):  # too large to look past
        others = np.flatnonzero(group != code)
        rows[group == code] = others[nearest(points[others], count, points[group == code])[1]]
    return rows


def permutation(size: int, random: np.random.Generator, group: np.ndarray | None) -> np.ndarray:
    """For each patient, whose outcome they get. A group gets those of a group of its size."""
    return next(permutations(size, random, group))


def permutations(
    size: int, random: np.random.Generator, group: np.ndarray | None
) -> Iterator[np.ndarray]:
    while group is None:
        yield random.permutation(size)
    sizes = np.bincount(group)[group]
    lined_up = np.lexsort((group, sizes))
    tables = [lined_up[sizes[lined_up] == one].reshape(-1, one) for one in np.unique(sizes)]
    while True:
        order = np.empty(size, int)
        for table in tables:  # a row a group
            order[table] = random.permuted(
                table.take(random.permutation(len(table)), axis=0), axis=1
            )
        yield order


def neighbour_concordance(
    points: np.ndarray, outcome: Outcome, seed: int, group: np.ndarray | None = None
) -> NeighbourConcordance:
    """Score each patient by their neighbours' observed over expected events, and rank by that.

    It concerns the rate of the event: a competing event ends follow-up, as censoring does.
    """
    from scipy.sparse import csr_array

    rows, outcome = nearest_unrelated(points, NEIGHBOURS, group), outcome.cause_specific()
    starts = np.arange(0, rows.size + 1, rows.shape[1])
    neighbours = csr_array((np.ones(rows.size), rows.ravel(), starts), shape=(len(rows),) * 2)
    counts = np.column_stack([outcome.event, expected_events(outcome)])

    def concordance(order: np.ndarray) -> float:
        observed, expected = (neighbours @ counts[order]).T
        return harrell_c(outcome.take(order), observed / np.maximum(expected, 1e-9))

    orders = permutations(len(outcome), np.random.default_rng(seed), group)
    chance = [concordance(order) for order in islice(orders, PERMUTATIONS)]
    low, high = np.quantile(chance, [0.025, 0.975], method="weibull")
    return NeighbourConcordance(concordance(np.arange(len(outcome))), float(low), float(high))
