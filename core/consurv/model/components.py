"""Leading principal components, which stand in for very many number columns."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

# Standard deviations. One wild value must not become a component of its own.
CLIP = 5.0
MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Components:
    names: tuple[str, ...]
    mean: np.ndarray
    spread: np.ndarray
    axes: np.ndarray  # (columns, components)

    def encode(self, values: np.ndarray) -> np.ndarray:
        return _standardise(values, self.mean, self.spread) @ self.axes


def learn_components(names: list[str], values: np.ndarray, count: int) -> Components:
    """Components keep their relative size, with the first near unit variance.

    Unrelated columns give components all of one size, which only fit the training patients.
    So the less the first stands above the last, the more all are shrunk.
    """
    values = values[:: -(-len(values) // MOST_ROWS)]
    mean, spread = moments(values)
    standard = _standardise(values, mean, spread)
    _, sizes, axes = randomized_svd(standard, min(count, *standard.shape), n_iter=4, random_state=0)
    first = max(sizes[0] / np.sqrt(len(values)), 1e-6)
    clear = max(1 - (sizes[-1] / max(sizes[0], 1e-6)) ** 2, 0.01)
    axes = np.ascontiguousarray(axes.T * clear / first, "float32")
    return Components(tuple(names), mean, spread, axes)


def standing_out(values: np.ndarray, residual: np.ndarray, most: int) -> np.ndarray:
    """Columns whose score test survives Bonferroni's correction, strongest first.

    Components would drown one strong clinical column among thousands of genes.
    """
    standard = _standardise(values, *moments(values))
    z = np.abs(residual.astype("float32") @ standard) / max(np.linalg.norm(residual), 1e-9)
    strongest = np.argsort(-z)[:most]
    return strongest[z[strongest] > np.sqrt(2 * np.log(values.shape[1] / 0.05))]


def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation over its non-blank values; 1 if it is constant."""
    present = ~np.isnan(values)
    count = np.maximum(present.sum(axis=0), 1)
    mean = values.sum(axis=0, where=present, dtype=float) / count
    spread = np.sqrt(np.square(values - mean).sum(axis=0, where=present) / count)
    return mean, np.where(spread > 1e-12 * np.abs(mean), spread, 1.0)


def _standardise(values: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    standard = ((values - mean) / spread).astype("float32")
    standard[np.isnan(standard)] = 0
    return np.clip(standard, -CLIP, CLIP, out=standard)
