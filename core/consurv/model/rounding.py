"""Knots and times that a model keeps, chosen so that none is one patient's own value."""

import numpy as np

FEWEST = 5  # a value that this many patients share singles out nobody
TIME_STEP = 1.02


def knots_at(ordered: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Rounded quantiles of sorted values, `FEWEST` or more patients apart.

    The shares 0 and 1 are rounded outwards, so that they span every value.
    """
    last = len(ordered) - 1
    rank = np.clip(np.round(shares * last / FEWEST) * FEWEST, FEWEST, max(last - FEWEST, 0))
    rank = np.where((shares == 0) | (shares == 1), shares * last, rank)
    values = np.unique(ordered[rank.astype(int)])
    if len(values) == 1:
        gaps = np.maximum(np.abs(values) / 10, 1e-300)
    else:
        gaps = np.gradient(values)
        gaps[[0, -1]] = np.maximum(gaps[[0, -1]], (values[-1] - values[0]) / 10)
    step = _round_step(gaps)
    steps = np.round(values / step, 9)
    steps = np.select(
        [values == ordered[0], values == ordered[-1]],
        [np.floor(steps), np.ceil(steps)],
        np.round(steps),
    )
    rounded = [float(f"{value:.12g}") for value in steps * step]
    return np.unique(np.where(is_shared(ordered, values), values, rounded))


def rounded_times(ordered: np.ndarray, times: np.ndarray, down: bool = False) -> np.ndarray:
    """`times` moved up or `down` to a grid of 2% steps from the mean time, in any unit."""
    mean = ordered.mean()
    steps = np.log(np.maximum(times / mean, 1e-300)) / np.log(TIME_STEP)
    rounded = mean * TIME_STEP ** (np.ceil(steps - 0.37) + 0.37 - down)  # off the mean itself
    return np.where(is_shared(ordered, times) | (times == 0), times, rounded)


def rounded_end(ordered: np.ndarray) -> float:
    """The longest of the sorted times, rounded up to two digits."""
    if is_shared(ordered, ordered[-1]):
        return float(ordered[-1])
    step = 10 ** (np.floor(np.log10(ordered[-1])) - 1)
    return max(float(f"{np.ceil(ordered[-1] / step - 1e-9) * step:.12g}"), float(ordered[-1]))


def is_shared(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    return ordered.searchsorted(values, "right") - ordered.searchsorted(values) >= FEWEST


def _round_step(gaps: np.ndarray) -> np.ndarray:
    """The largest of 1, 2 or 5 times a power of ten that fits in each gap."""
    power = 10 ** np.floor(np.log10(gaps) + 1e-9)
    return power * np.select([gaps >= 5 * power, gaps >= 2 * power], [5, 2], 1)
