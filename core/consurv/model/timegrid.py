"""Time bins, with a constant hazard inside each. Bin k is (edges[k], edges[k + 1]]."""

import numpy as np

from consurv.model.rounding import rounded_times
from consurv.outcome import Outcome

EVENTS_A_BIN = 10
MOST_BINS = 32
# Equal shares of events leave the first and last bins very wide.
TAILS = (0.01, 0.03, 0.97, 0.99)


def bins_for(outcome: Outcome) -> int:
    return int(np.clip(np.count_nonzero(outcome.cause) // EVENTS_A_BIN, 3, MOST_BINS))


def bin_edges(outcome: Outcome, bins: int) -> np.ndarray:
    """Edges from 0 to the longest follow-up, at rounded quantiles of the event times.

    A time that many patients share is not rounded, so whole years keep a bin each. A change of
    unit moves no patient to another bin.
    """
    ordered, ended = np.sort(outcome.time), outcome.time[~outcome.censored]
    inner = np.unique(ended)
    if len(inner) > bins + len(TAILS):
        inner = np.quantile(ended, np.r_[np.arange(1, bins) / bins, TAILS], method="inverted_cdf")
    end = rounded_times(ordered, ordered[-1], down=True)
    return np.unique(np.r_[0.0, np.minimum(rounded_times(ordered, inner), end), end])


def locate(edges: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bin of each time, and the share of that bin which lies before it."""
    index = np.clip(np.searchsorted(edges, time) - 1, 0, len(edges) - 2)
    share = (time - edges[index]) / (edges[index + 1] - edges[index])
    return index, np.clip(share, 0, 1)


def incidence_at(edges: np.ndarray, hazards: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Risks (..., causes, times) from each cause's hazard over each bin, (..., causes, bins)."""
    index, share = locate(edges, times)
    total = hazards.sum(axis=-2, keepdims=True, dtype=float)
    passed = np.insert(total.cumsum(axis=-1), 0, 0, axis=-1)
    by_time = -np.expm1(-(passed[..., index] + share * total[..., index]))
    if hazards.shape[-2] == 1:
        return by_time
    # Each bin's events are shared among the causes in proportion to their hazards.
    by_edge, part = -np.expm1(-passed), hazards / np.maximum(total, 1e-300)
    before = np.insert((np.diff(by_edge) * part).cumsum(axis=-1), 0, 0, axis=-1)
    return before[..., index] + (by_time - by_edge[..., index]) * part[..., index]
