"""Time bins, with a constant hazard inside each. Bin k is (edges[k], edges[k + 1]]."""

import numpy as np

from consurv.outcome import Outcome

# Equal shares of events leave the first and last bins very wide.
TAILS = (0.01, 0.03, 0.97, 0.99)


def bin_edges(outcome: Outcome, bins: int) -> np.ndarray:
    """Edges from 0 to the longest follow-up, at quantiles of the event times.

    Edges are observed times, so a change of unit moves no patient to another bin.
    """
    shares = np.concatenate([np.arange(1, bins) / bins, TAILS])
    inner = np.quantile(outcome.time[~outcome.censored], shares, method="inverted_cdf")
    return np.unique(np.concatenate([[0.0], inner, [outcome.time.max()]]))


def locate(edges: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bin of each time, and the share of that bin which lies before it."""
    index = np.clip(np.searchsorted(edges, time) - 1, 0, len(edges) - 2)
    share = (time - edges[index]) / (edges[index + 1] - edges[index])
    return index, np.clip(share, 0, 1)


def incidence_at(edges: np.ndarray, cumulative_hazard: np.ndarray, times: np.ndarray) -> np.ndarray:
    """(..., causes, times) from the cumulative hazard at each bin's end, (..., bins)."""
    index, share = locate(edges, times)
    hazard = np.insert(cumulative_hazard, 0, 0, axis=-1)
    before, after = hazard[..., index].astype(float), hazard[..., index + 1]
    return -np.expm1(-(before + share * (after - before)))[..., None, :]
