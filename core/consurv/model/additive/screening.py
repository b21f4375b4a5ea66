"""Score tests for what the additive part does not yet hold: bends, changes over time, products."""

import numpy as np

from consurv.model.additive.likelihood import Slopes

MOST_PAIRED = 1000  # columns
BLOCK_CELLS = 200_000  # which stay in the processor's cache
PAIRED_CELLS = 20_000_000


def strengths(x: np.ndarray, residual: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """z² for adding each row of `x`, (rows, patients), on its own."""
    variance = _variance(residual, weight)
    vectors = np.array([weight / max(weight.sum(), 1e-9), residual, variance], "float32")
    mean, score, cross = vectors @ x.T
    spread = np.square(x) @ variance - 2 * mean * cross + mean**2 * variance.sum()
    return (score - mean * residual.sum()) ** 2 / (np.maximum(spread, 0) + 1e-2)


def bend_strengths(x: np.ndarray, slopes: Slopes) -> np.ndarray:
    """The strongest of three bends in each standardised row of `x`."""
    found = []
    for part in np.array_split(x, x.size // BLOCK_CELLS + 1):
        u = np.tanh(0.7 * part)
        square = u * u
        shapes = square, u * (square - 0.5), square * (square - 0.8)
        found.append(np.max([strengths(one, slopes.residual, slopes.weight) for one in shapes], 0))
    return np.concatenate(found)


def pair_strengths(x: np.ndarray, slopes: Slopes) -> np.ndarray:
    """z² for the product of each two centred rows of `x`, (rows, rows), with a zero diagonal."""
    rows = slice(None, None, max(x.size // PAIRED_CELLS, 1))
    x, residual, weight = x[:, rows], slopes.residual[rows].astype("float32"), slopes.weight[rows]
    rooted = np.square(x) * np.sqrt(_variance(residual, weight))
    found = ((x * residual) @ x.T) ** 2 / (rooted @ rooted.T + 1e-6)
    np.fill_diagonal(found, 0)
    return found


def _variance(residual: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Half expected and half observed, so that a few surprising patients cannot make a case."""
    return ((weight + residual**2) / 2).astype("float32")
