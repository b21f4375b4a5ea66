"""The additive part's regressors: a dense matrix, and below it a sparse one for levels."""

import numpy as np
from scipy import sparse


class Design:
    """Both are (regressors, patients), float32."""

    def __init__(self, dense: np.ndarray, levels: sparse.csr_array) -> None:
        self.dense, self.levels = dense, levels
        self.dense_squares, self.level_squares = np.square(dense), levels.power(2)
        cubes = np.r_[np.einsum("ij,ij->i", self.dense_squares, dense), levels.power(3).sum(axis=1)]
        squares = np.r_[self.dense_squares.sum(axis=1), self.level_squares.sum(axis=1)]
        self.skew = cubes / np.maximum(squares, 1e-12)

    def __len__(self) -> int:
        return len(self.dense) + self.levels.shape[0]

    def times(self, vector: np.ndarray) -> np.ndarray:
        """Each regressor's sum over patients, weighted by `vector`."""
        vector = vector.astype("float32")
        return np.concatenate([self.dense @ vector, self.levels @ vector], dtype=float)

    def information(self, weight: np.ndarray) -> np.ndarray:
        """Each regressor's curvature on its own, beside an intercept."""
        weight = weight.astype("float32")
        squares = np.concatenate([self.dense_squares @ weight, self.level_squares @ weight])
        return np.maximum(squares - self.times(weight) ** 2 / max(weight.sum(), 1e-9), 1e-4)

    def scores(self, coefficients: np.ndarray) -> np.ndarray:
        """(2, patients): what the dense regressors and the levels add to each patient's score."""
        dense, levels = np.split(coefficients.astype("float32"), [len(self.dense)])
        return np.stack([dense @ self.dense, self.levels.T @ levels])

    def rows(self, chosen: np.ndarray) -> np.ndarray:
        """Some regressors, by rising position, as a dense matrix."""
        dense, levels = np.split(chosen, [np.searchsorted(chosen, len(self.dense))])
        if not len(levels):
            return self.dense[dense]
        return np.vstack([self.dense[dense], self.levels[levels - len(self.dense)].toarray()])
