"""Predicted risk: each patient's cumulative incidence of each cause, on one time grid."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

BLOCK_ROWS = 8192  # temporary arrays stay at a few megabytes, whatever the cohort's size


@dataclass(frozen=True, eq=False)
class Curves:
    """Straight between the grid's times; the last value is carried forward."""

    times: np.ndarray  # (times,), rising from 0
    incidence: np.ndarray  # (patients, causes, times); [:, 0] is the event of interest

    @classmethod
    def of_survival(cls, times: ArrayLike, survival: np.ndarray) -> Curves:
        """From (patients, times) event-free probabilities, where there is a single cause."""
        return cls(np.asarray(times, float), 1 - survival[:, None])

    @classmethod
    def of_risk(cls, risk: np.ndarray, horizon: float) -> Curves:
        """From risks at one time, which is then the only one at which they mean anything."""
        return cls(np.array([0.0, horizon]), np.column_stack([np.zeros_like(risk), risk])[:, None])

    def __len__(self) -> int:
        return len(self.incidence)

    @property
    def causes(self) -> int:
        return self.incidence.shape[1]

    def risk(self, times: ArrayLike, cause: int = 1) -> np.ndarray:
        """At common times: (patients, times), or (patients,) for a single number."""
        left, right, share = self._locate(times)
        values = np.empty((len(self), *share.shape))
        for rows in self.blocks():
            block = self.incidence[rows, cause - 1]
            before = block[:, left].astype(float)
            values[rows] = before + share * (block[:, right] - before)
        return values

    def risk_at_own(self, time: ArrayLike, cause: int = 1) -> np.ndarray:
        """Each patient's risk by their own time, (patients,)."""
        left, right, share = self._locate(time)
        rows, curves = np.arange(len(self)), self.incidence[:, cause - 1]
        before = curves[rows, left].astype(float)
        return before + share * (curves[rows, right] - before)

    def event_free(self, times: ArrayLike) -> np.ndarray:
        """The chance of no event of any kind, shaped like `risk`."""
        return np.maximum(1 - self.first_event().risk(times), 0)

    def event_free_at_own(self, time: ArrayLike) -> np.ndarray:
        return np.maximum(1 - self.first_event().risk_at_own(time), 0)

    def mean_risk(
        self, times: ArrayLike, members: np.ndarray | None = None, cause: int = 1
    ) -> np.ndarray:
        """The mean curve of everyone, or of the patients in a mask, without copying theirs."""
        where = True if members is None else members[:, None]
        mean = self.incidence[:, cause - 1].mean(axis=0, dtype=float, where=where)
        return np.interp(np.asarray(times, float), self.times, mean)

    def time_lost(self, horizon: float) -> np.ndarray:
        """The area under each risk curve up to the horizon, (patients,). Higher is worse."""
        knots = np.unique(np.r_[0.0, self.times[self.times < horizon], horizon])
        left, right, share = self._locate(knots)
        widths = trapezoid_weights(knots)
        size = len(self.times)
        weights = np.bincount(left, widths * (1 - share), size)
        weights += np.bincount(right, widths * share, size)
        area = np.empty(len(self))
        for rows in self.blocks():
            # No matrix product: its rounding depends on the row, which would break true ties.
            area[rows] = np.multiply(self.incidence[rows, 0], weights, order="C").sum(axis=1)
        return area

    def first_event(self) -> Curves:
        """The risk of any cause."""
        if self.causes == 1:
            return self
        return Curves(self.times, self.incidence.sum(axis=1, keepdims=True))

    def take(self, rows: np.ndarray | slice | list[int]) -> Curves:
        """The curves of some patients, given by positions, a mask or a slice."""
        return Curves(self.times, self.incidence[rows])

    def blocks(self) -> Iterator[slice]:
        """Slices that cover the patients, a few thousand at a time."""
        return (slice(start, start + BLOCK_ROWS) for start in range(0, len(self), BLOCK_ROWS))

    def _locate(self, times: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        grid = np.arange(len(self.times))
        position = np.asarray(np.interp(np.asarray(times, float), self.times, grid))
        left = position.astype(int)
        return left, np.ceil(position).astype(int), position - left


def trapezoid_weights(times: np.ndarray) -> np.ndarray:
    """Weights that turn values at rising times into the area under them."""
    widths = np.diff(times)
    return (np.r_[widths, 0.0] + np.r_[0.0, widths]) / 2
