"""The additive part's regressors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Block:
    """A dense or sparse float32 matrix, (regressors, patients)."""

    x: Any
    squares: Any
    skew: np.ndarray  # each regressor's sum of cubes over its sum of squares

    @classmethod
    def of(cls, x: np.ndarray | sparse.csr_array) -> Block:
        squares, ones = x * x, np.ones(x.shape[1], "float32")
        return cls(x, squares, (squares * x) @ ones / np.maximum(squares @ ones, 1e-12))


class Design:
    """Blocks of regressors, one below the other."""

    def __init__(self, *blocks: Block) -> None:
        self.blocks = [block for block in blocks if block.x.shape[0]] or blocks[:1]
        self.sizes = [block.x.shape[0] for block in self.blocks]
        self.starts = np.cumsum([0, *self.sizes[:-1]])
        self.block = np.repeat(np.arange(len(self.sizes)), self.sizes)
        self.skew = np.concatenate([block.skew for block in self.blocks])
        self.is_sparse = np.array([sparse.issparse(one.x) for one in self.blocks])[self.block]

    def __len__(self) -> int:
        return len(self.block)

    def times(self, vector: np.ndarray) -> np.ndarray:
        """Each regressor's sum over patients, weighted by `vector`."""
        vector = vector.astype("float32")
        return np.concatenate([block.x @ vector for block in self.blocks], dtype=float)

    def information(self, weight: np.ndarray) -> np.ndarray:
        """Each regressor's curvature on its own, beside an intercept."""
        squares = np.concatenate([block.squares @ weight for block in self.blocks])
        return np.maximum(squares - self.times(weight) ** 2 / max(weight.sum(), 1e-9), 1e-4)

    def scores(self, coefficients: np.ndarray) -> np.ndarray:
        """(blocks, patients): what each block adds to each patient's score."""
        parts = np.split(coefficients.astype("float32"), self.starts[1:])
        return np.stack([block.x.T @ own for block, own in zip(self.blocks, parts, strict=True)])

    def rows(self, chosen: np.ndarray) -> list[np.ndarray]:
        """Some regressors, by rising position, as a dense matrix for each block."""
        parts = np.split(chosen, np.searchsorted(chosen, self.starts[1:]))
        found = (
            one.x[own - at] for one, own, at in zip(self.blocks, parts, self.starts, strict=True)
        )
        return [rows.toarray() if sparse.issparse(rows) else rows for rows in found]
