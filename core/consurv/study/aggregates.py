"""Curves, maps and plots in a form fit to publish: nothing in them describes one patient."""

from dataclasses import dataclass, replace

import numpy as np

from consurv.evaluation.calibration import CalibrationCurve
from consurv.evaluation.curves import Curves
from consurv.evaluation.estimate import Estimate
from consurv.evaluation.net_benefit import DecisionCurve
from consurv.evaluation.scores import HorizonScores
from consurv.evaluation.splits import Split, split_column
from consurv.evaluation.subgroups import TINY_GROUP, subgroup_curves
from consurv.methods import MAIN

SMALLEST_CELL = 5  # patients behind any published count, step or cell
MOST_CELLS_ACROSS = 36


@dataclass(frozen=True)
class GridCurve:
    """A group's observed and mean predicted survival at round times."""

    label: str
    patients: int
    times: tuple[float, ...]
    predicted: tuple[float, ...]
    observed_times: tuple[float, ...]  # those of `times` that are `SMALLEST_CELL` events apart
    observed: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    distance: Estimate


@dataclass(frozen=True)
class MapCell:
    column: int
    row: int
    patients: int
    risk: float  # their mean predicted risk


def grid_curves(
    time: np.ndarray,
    event: np.ndarray,
    split: Split,
    curves: Curves,
    horizon: float,
    unit: str | None,
) -> tuple[GridCurve, ...]:
    """The groups that are large enough. A step of one event would give that patient's time."""
    groups = subgroup_curves(time, event, split, {MAIN: curves}, horizon, unit, on_grid=True).groups
    published = []
    for group, mask in zip(groups, split.members().values(), strict=True):
        if not is_publishable(group.patients, group.events):
            continue
        passed = np.searchsorted(np.sort(time[mask & event]), group.times, side="right")
        kept: list[int] = []
        for index in range(0, len(passed), 2):
            if passed[index] - (passed[kept[-1]] if kept else 0) >= SMALLEST_CELL:
                kept.append(index)
        published.append(
            GridCurve(
                group.label,
                group.patients,
                tuple(group.times.tolist()),
                _rounded(group.predicted[MAIN]),
                (0.0, *group.times[kept].tolist()),
                *(
                    _rounded(np.r_[1, line[kept]])
                    for line in (group.observed, group.low, group.high)
                ),
                group.distance[MAIN],  # type: ignore[call-arg]
            )
        )
    return tuple(published)


def is_publishable(patients: int, events: int) -> bool:
    return patients >= TINY_GROUP and events >= SMALLEST_CELL


def risk_groups(risk: np.ndarray) -> Split:
    """Thirds of predicted risk, or halves in a small cohort, named without their cut points."""
    thirds = len(risk) >= 4 * TINY_GROUP
    split = split_column(risk, 3 if thirds else 2)
    names = {2: ("Lower risk", "Higher risk"), 3: ("Lowest risk", "Middle risk", "Highest risk")}
    count = len(split.labels)
    return Split(names.get(count, tuple(f"Risk group {i + 1}" for i in range(count))), split.codes)


def binned_map(xy: np.ndarray, risk: np.ndarray, frame: np.ndarray) -> tuple[MapCell, ...]:
    """Square cells laid over the points of `frame`. Cells with few patients are left out."""
    across = int(np.clip(np.sqrt(len(xy) / SMALLEST_CELL), 3, MOST_CELLS_ACROSS))
    corner, side = frame.min(axis=0), float(np.ptp(frame, axis=0).max()) / across or 1.0
    places = np.clip((xy - corner) // side, 0, across - 1).astype(int)
    codes = places[:, 0] * across + places[:, 1]
    counts, sums = np.bincount(codes), np.bincount(codes, risk)
    return tuple(
        MapCell(*divmod(code, across), int(counts[code]), float(f"{sums[code] / counts[code]:.2g}"))
        for code in np.flatnonzero(counts >= SMALLEST_CELL).tolist()
    )


def without_extremes(scores: HorizonScores) -> HorizonScores:
    """The same scores, with plots that do not show where the lowest and highest risks lie."""
    counts, edges = np.array(scores.risk_counts), np.array(scores.risk_edges)
    # Enough patients lie below the upper edge of one bin, and above the lower edge of the other.
    first = int(np.argmax(np.cumsum(counts) >= SMALLEST_CELL))
    last = len(counts) - 1 - int(np.argmax(np.cumsum(counts[::-1]) >= SMALLEST_CELL))
    calibration = decision = None
    if curve := scores.calibration:
        low, high = max(edges[first], curve.predicted[0]), min(edges[last + 1], curve.predicted[-1])
        step = 10.0 ** np.floor(np.log10(max(high - low, 1e-6) / 5))
        grid = np.arange(np.floor(low / step) + 1, np.ceil(high / step)) * step
        lines = (
            np.interp(grid, curve.predicted, y) for y in (curve.observed, curve.low, curve.high)
        )
        if len(grid) > 1:
            calibration = CalibrationCurve(tuple(grid.round(9).tolist()), *map(_rounded, lines))
    if benefit := scores.decision:
        decision = _coarse_decisions(benefit, counts, edges)
    shown = tuple(np.where(counts >= SMALLEST_CELL, counts, 0).tolist())
    return replace(scores, calibration=calibration, decision=decision, risk_counts=shown)


def _coarse_decisions(curve: DecisionCurve, counts: np.ndarray, edges: np.ndarray) -> DecisionCurve:
    """Only thresholds with none or enough patients between them, and enough above the last."""
    position = {round(threshold, 6): index for index, threshold in enumerate(curve.thresholds)}
    kept, passed = [], 0
    for edge, below in zip(edges[1:], np.cumsum(counts), strict=True):
        apart = below == 0 or below - passed >= SMALLEST_CELL
        if apart and counts.sum() - below >= SMALLEST_CELL and round(edge, 6) in position:
            kept.append(position[round(edge, 6)])
            passed = below
    return DecisionCurve(
        tuple(curve.thresholds[index] for index in kept),
        tuple(curve.model[index] for index in kept),
        tuple(curve.treat_all[index] for index in kept),
    )


def _rounded(values: np.ndarray) -> tuple[float, ...]:
    return tuple(np.round(values.astype(float), 4).tolist())
