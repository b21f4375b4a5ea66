"""Number columns too many to describe one by one: their components and straight effects."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

# Standard deviations. One wild value must not become a component of its own.
CLIP = 5.0
COMPONENTS = 64
TYPICAL_SHARE = 1 / 8  # of the variance, in a strong first component
CLEAR = 0.05  # the share of the first component's variance that noise must leave unexplained
MOST_ROWS = 20_000
TURNS, MOST_TURNED = 20, 5000  # steps of the rotation, and the columns that it looks at


@dataclass(frozen=True, eq=False)
class Components:
    names: tuple[str, ...]
    mean: np.ndarray
    spread: np.ndarray
    axes: np.ndarray  # (columns, components)
    effects: np.ndarray | None = None  # (columns, causes): log odds ratios a standard deviation

    def standardise(self, values: np.ndarray) -> np.ndarray:
        return standardise(values, self.mean, self.spread)


def leading_axes(standard: np.ndarray, as_clusters: bool) -> np.ndarray:
    """(columns, components). Components keep their relative size, with a strong one's near 1.

    `as_clusters` turns them so that each is one cluster of columns, such as a pathway's genes:
    few clusters matter, but principal components mix them all. Unrelated columns give none.
    """
    standard = standard[:: -(-len(standard) // MOST_ROWS)]
    shape, total = np.array(standard.shape), max(np.einsum("ij,ij->", standard, standard), 1e-9)
    count = int(np.clip(shape.min() // 2, 1, COMPONENTS))
    _, sizes, axes = randomized_svd(standard, count, n_iter=2, random_state=0)
    axes = axes.T * np.sqrt(len(standard) / total / TYPICAL_SHARE)
    if as_clusters:
        noise = max(total - sizes @ sizes, 0) / np.maximum(shape - count, 1).prod()
        clear = 1 - noise * np.sqrt(shape).sum() ** 2 / max(sizes[0] ** 2, 1e-9)
        axes = axes @ varimax(axes * sizes) * np.sqrt(clear) if clear > CLEAR else axes[:, :0]
    return np.ascontiguousarray(axes, "float32")


def varimax(loadings: np.ndarray) -> np.ndarray:
    """The rotation after which each component has a few large `loadings` (Kaiser 1958)."""
    loadings = loadings[:: -(-len(loadings) // MOST_TURNED)].astype("float32")
    rotation = np.eye(loadings.shape[1], dtype="float32")
    for _ in range(TURNS):
        turned = loadings @ rotation
        squares = turned * turned
        left, _, right = np.linalg.svd(loadings.T @ (turned * (squares - squares.mean(axis=0))))
        rotation = left @ right
    return rotation


def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation over its non-blank values; 1 if it is constant."""
    blank = np.isnan(values)
    count = np.maximum(len(values) - np.count_nonzero(blank, axis=0), 1)
    centred = values.astype(float)
    centred[blank] = 0
    mean = centred.sum(axis=0) / count
    centred -= mean
    centred[blank] = 0
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / count)
    return mean, np.where(spread > 1e-12 * np.abs(mean), spread, 1.0)


def standardise(values: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    standard = values - mean
    standard /= spread
    standard = np.clip(standard, -CLIP, CLIP, out=standard).astype("float32")
    standard[np.isnan(standard)] = 0
    return standard
