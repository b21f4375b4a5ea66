"""Nearest patients, and whether neighbours share their outcome."""

from dataclasses import dataclass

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


def neighbour_concordance(points: np.ndarray, outcome: Outcome, seed: int) -> NeighbourConcordance:
    """Score each patient by their neighbours' observed over expected events, and rank by that."""
    _, rows = nearest(points, NEIGHBOURS)
    event, expected = outcome.event, expected_events(outcome)

    def concordance(order: np.ndarray) -> float:
        score = event[order][rows].sum(axis=1) / np.maximum(expected[order][rows].sum(axis=1), 1e-9)
        return harrell_c(outcome.take(order), score)

    random = np.random.default_rng(seed)
    chance = [concordance(random.permutation(len(outcome))) for _ in range(PERMUTATIONS)]
    low, high = np.quantile(chance, [0.025, 0.975], method="weibull")
    return NeighbourConcordance(concordance(np.arange(len(outcome))), float(low), float(high))
