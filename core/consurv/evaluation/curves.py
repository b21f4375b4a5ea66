"""Predicted survival curves on one time grid."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

BLOCK_ROWS = 8192  # temporary arrays stay at a few megabytes, whatever the cohort's size


@dataclass(frozen=True, eq=False)
class Curves:
    """Straight between the grid's times; the last value is carried forward."""

    times: np.ndarray  # (times,), rising from 0
    survival: np.ndarray  # (patients, times), float32

    def __len__(self) -> int:
        return len(self.survival)

    def at(self, times: ArrayLike) -> np.ndarray:
        """Survival at common times: (patients, times), or (patients,) for a single number."""
        left, right, share = self._locate(times)
        values = np.empty((len(self), *share.shape), np.result_type(self.survival, np.float32))
        for rows in self.blocks():
            block = self.survival[rows]
            values[rows] = block[:, left] + share * (block[:, right] - block[:, left])
        return values

    def at_own(self, time: ArrayLike) -> np.ndarray:
        """Each patient's survival at their own time, (patients,)."""
        left, right, share = self._locate(time)
        rows = np.arange(len(self))
        before = self.survival[rows, left].astype(float)
        return before + share * (self.survival[rows, right] - before)

    def restricted_mean(self, horizon: float) -> np.ndarray:
        """The area under each curve up to the horizon, (patients,). Lower is worse."""
        knots = np.unique(np.r_[0.0, self.times[self.times < horizon], horizon])
        left, right, share = self._locate(knots)
        widths = trapezoid_weights(knots)
        size = len(self.times)
        weights = np.bincount(left, widths * (1 - share), size)
        weights += np.bincount(right, widths * share, size)
        area = np.empty(len(self))
        for rows in self.blocks():
            # No matrix product: its rounding depends on the row, which would break true ties.
            area[rows] = np.multiply(self.survival[rows], weights, order="C").sum(axis=1)
        return area

    def take(self, rows: np.ndarray | slice | list[int]) -> "Curves":
        """The curves of some patients, given by positions, a mask or a slice."""
        return Curves(self.times, self.survival[rows])

    def mean_at(self, times: ArrayLike, members: np.ndarray | None = None) -> np.ndarray:
        """The mean curve of everyone, or of the patients in a mask, without copying theirs."""
        where = True if members is None else members[:, None]
        mean = self.survival.mean(axis=0, dtype=float, where=where)
        return np.interp(np.asarray(times, float), self.times, mean)

    def blocks(self) -> Iterator[slice]:
        """Slices that cover the patients, a few thousand at a time."""
        return (slice(start, start + BLOCK_ROWS) for start in range(0, len(self), BLOCK_ROWS))

    def _locate(self, times: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        last = len(self.times) - 1
        position = np.asarray(np.interp(np.asarray(times, float), self.times, np.arange(last + 1)))
        left = position.astype(int)
        return left, np.minimum(left + 1, last), position - left


def trapezoid_weights(times: np.ndarray) -> np.ndarray:
    """Weights that turn values at rising times into the area under them."""
    widths = np.diff(times)
    return (np.r_[widths, 0.0] + np.r_[0.0, widths]) / 2
