"""Which way a map faces, and how it fills its frame. UMAP's directions and gaps mean nothing."""

from typing import NamedTuple

import numpy as np

WIDEST_GAP = 0.5  # in UMAP's units, in which neighbours lie about 0.3 apart
OUTLIERS = 0.01  # the share of patients at each edge who may not stretch the frame
OUTLIERS_ROOM = 0.08  # what they get, as a share of the span of the others


class View(NamedTuple):
    """A rectangle in the map's coordinates."""

    left: float
    right: float
    bottom: float
    top: float

    @classmethod
    def around(cls, xy: np.ndarray, margin: float = 0.04) -> View:
        low, high = xy.min(axis=0).astype(float), xy.max(axis=0).astype(float)
        room = margin * np.where(high > low, high - low, 1)
        return cls(*np.column_stack([low - room, high + room]).ravel().tolist())

    def holds(self, xy: np.ndarray) -> np.ndarray:
        x, y = xy.T
        return (self.left <= x) & (x <= self.right) & (self.bottom <= y) & (y <= self.top)


def framed(xy: np.ndarray, risk: np.ndarray | None) -> np.ndarray:
    """A new layout, turned so that `risk` rises to the right, with its islands drawn in."""
    for _ in range(2):  # drawing the islands in shifts the direction of the risk a little
        if risk is not None:
            x, y = _steepest(xy, risk)
            xy = xy @ np.array([[x, -y], [y, x]])
        xy = np.column_stack([_drawn_in(axis) for axis in xy.T])
    return xy.astype(np.float32)


def rises_to_the_right(xy: np.ndarray, risk: np.ndarray) -> bool:
    """Not so on a map that an older version drew, nor where risk follows no one direction."""
    if not (np.ptp(risk) and np.ptp(xy[:, 0])):
        return False
    return bool(_steepest(xy, risk)[0] > 0.9 and np.corrcoef(xy[:, 0], risk)[0, 1] > 0.3)


def opening_view(xy: np.ndarray, *marked: np.ndarray) -> View:
    """Everyone, unless a few outliers would leave the others under half of the frame.

    It always holds the `marked` places.
    """
    low, high = np.quantile(xy, [2 * OUTLIERS, 1 - 2 * OUTLIERS], axis=0)
    room = (high - low) / 2
    near = xy[((xy >= low - room) & (xy <= high + room)).all(axis=1)]
    crowded = len(near) and np.ptp(near, axis=0).prod() < np.ptp(xy, axis=0).prod() / 2
    return View.around(np.vstack([near if crowded else xy, *marked]))


def _steepest(xy: np.ndarray, risk: np.ndarray) -> np.ndarray:
    """The unit direction along which position agrees best with the order of the risks."""
    rank = np.searchsorted(np.sort(risk), risk)
    slope = np.linalg.lstsq(xy - xy.mean(axis=0), rank - rank.mean())[0]
    return slope / np.hypot(*slope) if slope.any() else np.array([1.0, 0.0])


def _drawn_in(values: np.ndarray) -> np.ndarray:
    """One coordinate in the same order, with empty stretches and long tails shortened."""
    order = np.argsort(values)
    closed = np.empty(len(values))
    closed[order] = np.r_[0, np.cumsum(np.minimum(np.diff(values[order]), WIDEST_GAP))]
    low, high = np.quantile(closed, [OUTLIERS, 1 - OUTLIERS])
    room, end = OUTLIERS_ROOM * (high - low), closed.max()
    ends = [max(0, low - room), low, high, min(end, high + room)]
    return np.interp(closed, [0, low, high, end], ends) - (low + high) / 2
