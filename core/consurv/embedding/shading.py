"""The observed risk around each spot of a map, where it departs from the cohort's beyond chance."""

from dataclasses import dataclass

import numpy as np

from consurv.embedding.framing import View
from consurv.embedding.neighbours import permutations
from consurv.evaluation.influence import risk_influence
from consurv.observed import observed_risk
from consurv.outcome import Outcome

CELLS = 96  # along each side
PERMUTATIONS = 199
# The share of shuffled outcomes that may pass anywhere. It is under the usual 5%, because the
# folds' models can all learn one chance pattern and lay the map out along it.
LEVEL = 0.02
FEWEST_NEARBY = 15
INTERVALS = 24  # of follow-up, in a neighbourhood's life table


@dataclass(frozen=True, eq=False)
class Shading:
    """Grids are (x, y)."""

    x: np.ndarray
    y: np.ndarray
    risk: np.ndarray  # by the horizon, among nearby patients
    strength: np.ndarray  # 0 within chance or far from any patient; it soon rises to 1 past that
    cohort_risk: float

    @property
    def is_empty(self) -> bool:
        return not self.strength.any()


@dataclass(frozen=True, eq=False)
class _Grid:
    axes: np.ndarray  # (2, CELLS)
    cell: np.ndarray  # each patient's

    def totals(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.cell, values, CELLS**2).reshape(CELLS, CELLS).astype(np.float32)

    def nearby(self, totals: np.ndarray, width: float | np.ndarray) -> np.ndarray:
        """Sums around each cell, weighted by a bell of height 1. Its width may differ by axis."""
        axes = self.axes / np.reshape(width, (-1, 1))
        apart = np.minimum((axes[:, None] - axes[..., None]) ** 2 / 2, 20)
        across, up = np.exp(-apart).astype(np.float32)
        return across @ totals @ up


def shade(
    xy: np.ndarray, outcome: Outcome, horizon: float, group: np.ndarray | None = None
) -> Shading:
    view = View.around(xy)
    axes = np.linspace((view.left, view.bottom), (view.right, view.top), CELLS, axis=1)
    places = np.rint((xy - axes[:, 0]) / (axes[:, 1] - axes[:, 0])).astype(int)
    grid = _Grid(axes, places[:, 0] * CELLS + places[:, 1])
    counts, width = grid.totals(), _width(grid)
    weight, squares = grid.nearby(counts, width), grid.nearby(counts, width / np.sqrt(2))
    reach = np.ptp(axes, axis=1) * (0.6, 1) * np.clip(0.9 / np.sqrt(len(xy)), 0.014, 0.035)
    shore = np.clip(grid.nearby(np.sign(counts), reach) - 0.3, 0, 1)
    tested = (shore > 0) & (weight**2 >= FEWEST_NEARBY * squares)
    spread = np.sqrt(np.maximum(squares - weight**2 / len(xy), 1e-6))

    # To first order, a neighbourhood's departure is the sum of its patients' influences.
    influence = risk_influence(outcome, np.array([horizon]), np.arange(len(xy)))[:, 0]
    orders = permutations(len(xy), np.random.default_rng(0), group)
    totals = [
        grid.totals(influence),
        *(grid.totals(influence[next(orders)]) for _ in range(PERMUTATIONS)),
    ]
    scores = grid.nearby(np.stack(totals), width) * (tested / spread)
    # Each side has its own bound: where events are rare, chance goes further up than down.
    sides = np.sort([-scores[1:].min(axis=(1, 2)), scores[1:].max(axis=(1, 2))])
    down, up = np.maximum(sides[:, -round(LEVEL / 2 * (PERMUTATIONS + 1))], 1e-12)

    cohort_risk = float(observed_risk(outcome).at(horizon))
    risk, known = _life_tables(grid, width, outcome, horizon)
    beyond = scores[0] / np.where(risk > cohort_risk, up, -down) - 1
    return Shading(
        axes[0], axes[1], risk, np.clip(beyond / 0.15, 0, 1) * shore * known, cohort_risk
    )


def _width(grid: _Grid) -> float:
    """The bell's width at which a typical patient has about 3 √n others nearby."""
    counts, span = grid.totals(), float(np.ptp(grid.axes, axis=1).max())
    for width in span * np.geomspace(1.5 / CELLS, 0.12, 16):
        nearby = grid.nearby(counts, width) ** 2 / grid.nearby(counts, width / np.sqrt(2))
        if np.average(nearby, weights=counts) >= 3 * np.sqrt(len(grid.cell)):
            break
    return float(width)


def _life_tables(
    grid: _Grid, width: float, outcome: Outcome, horizon: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's Aalen-Johansen risk, over short intervals, and how far follow-up tells it.

    That is 1 where someone nearby was followed to the horizon, or most had an event before it.
    """
    status = outcome.status_at(horizon)
    ended = ~status.event_free
    edges = np.quantile(np.r_[outcome.time[ended], horizon], np.arange(1, INTERVALS) / INTERVALS)
    interval = np.searchsorted(edges, outcome.time)
    cells = (interval * 3 + np.minimum(outcome.cause, 2)) * CELLS**2 + grid.cell
    tables = np.bincount(cells[ended], minlength=INTERVALS * 3 * CELLS**2).astype(np.float32)
    leaving = grid.nearby(tables.reshape(INTERVALS, 3, CELLS, CELLS), width)
    followed = grid.nearby(grid.totals(status.event_free), width)
    entering = followed + np.cumsum(leaving.sum(axis=1)[::-1], axis=0)[::-1]
    exposed = np.maximum(entering - leaving[:, 0] / 2, 1e-9)
    event_free = np.cumprod(1 - leaving[:, 1:].sum(axis=1) / exposed, axis=0)
    before = np.concatenate([np.ones_like(event_free[:1]), event_free[:-1]])
    risk = (before * leaving[:, 1] / exposed).sum(axis=0)
    return risk, np.clip(np.maximum(2 * followed, 3 - 8 * event_free[-1]), 0, 1)
