"""Curves, maps and plots in a form fit to publish: nothing in them describes one patient."""

from dataclasses import dataclass, replace

import numpy as np

from consurv.evaluation.calibration import CalibrationCurve
from consurv.evaluation.comparison import Comparison
from consurv.evaluation.net_benefit import DecisionCurve
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.scores import HorizonScores
from consurv.evaluation.splits import Split, split_column
from consurv.evaluation.subgroups import TINY_GROUP, subgroup_curves
from consurv.methods import MAIN

SMALLEST_CELL = 5  # patients behind any published count, step or cell
MOST_CELLS_ACROSS = 36


@dataclass(frozen=True)
class GridCurve:
    """A group's observed and mean predicted risk at round times."""

    label: str
    times: tuple[float, ...]
    predicted: tuple[float, ...]
    observed_times: tuple[float, ...]  # those of `times` that are `SMALLEST_CELL` events apart
    observed: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    at_risk_times: tuple[float, ...] = ()
    at_risk: tuple[int, ...] = ()


@dataclass(frozen=True)
class MapCell:
    column: int
    row: int
    patients: int
    risk: float  # their mean predicted risk


@dataclass(frozen=True)
class BinnedMap:
    across: int  # cells along each side
    cells: tuple[MapCell, ...]


def grid_curves(
    predictions: Predictions, split: Split, horizon: float, unit: str | None
) -> tuple[GridCurve, ...]:
    """The groups that are large enough. A step of one event would give that patient's time."""
    outcome, curves = predictions.outcome, {MAIN: predictions.curves}
    found = subgroup_curves(
        outcome, split, curves, horizon, unit, on_grid=True, group=predictions.group
    )
    published = []
    for group, mask in zip(found.groups, split.members().values(), strict=True):
        if not is_publishable(group.patients, group.events):
            continue
        kept = _events_apart(group.times, outcome.time[mask & outcome.event])
        observed, low, high = (
            _rounded(np.r_[0, line[kept]]) for line in (group.observed, group.low, group.high)
        )
        published.append(
            GridCurve(
                label=group.label,
                times=tuple(group.times.tolist()),
                predicted=_rounded(group.predicted[MAIN]),
                observed_times=(0.0, *group.times[kept].tolist()),
                observed=observed,
                low=low,
                high=high,
                at_risk_times=found.at_risk_times,
                at_risk=group.at_risk,
            )
        )
    return tuple(published)


def coarse_brier(comparison: Comparison, event_times: np.ndarray) -> Comparison:
    """The Brier score also steps at every event, so it is thinned like a Kaplan-Meier curve."""
    kept = _events_apart(np.array(comparison.brier_times), event_times)

    def thinned(line: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(line[index] for index in kept) if line else ()

    return replace(
        comparison,
        methods=tuple(replace(one, brier=thinned(one.brier)) for one in comparison.methods),
        brier_times=thinned(comparison.brier_times),
        kaplan_meier_brier=thinned(comparison.kaplan_meier_brier),
    )


def _events_apart(times: np.ndarray, event_times: np.ndarray) -> list[int]:
    """Positions in `times` with at least `SMALLEST_CELL` events since the one before."""
    passed = np.searchsorted(np.sort(event_times), times, side="right")
    kept: list[int] = []
    for index in range(0, len(times), 2):
        if passed[index] - (passed[kept[-1]] if kept else 0) >= SMALLEST_CELL:
            kept.append(index)
    return kept


def is_publishable(patients: int, events: int) -> bool:
    return patients >= TINY_GROUP and events >= SMALLEST_CELL


def risk_groups(risk: np.ndarray) -> Split:
    """Thirds of predicted risk, or fewer groups in a small cohort, named without cut points."""
    groups = min(3, len(risk) // (TINY_GROUP + SMALLEST_CELL))
    cuts = np.quantile(risk, np.arange(1, groups) / groups).tolist() if groups > 1 else [2.0]
    split = split_column(risk, cuts=cuts)
    names = {2: ("Lower risk", "Higher risk"), 3: ("Lowest risk", "Middle risk", "Highest risk")}
    sizes = np.bincount(split.codes)
    words = names.get(len(sizes), ("All patients",))
    labels = (f"{name} (n = {size:,})" for name, size in zip(words, sizes, strict=True))
    return Split(tuple(labels), split.codes)


def binned_map(xy: np.ndarray, risk: np.ndarray, frame: np.ndarray) -> BinnedMap:
    """A grid laid over the points of `frame`. Cells with few patients are left out."""
    across = int(np.clip(np.sqrt(len(xy) / (1.5 * SMALLEST_CELL)), 3, MOST_CELLS_ACROSS))
    sides = np.maximum(np.ptp(frame, axis=0), 1e-9) / across
    places = np.clip((xy - frame.min(axis=0)) // sides, 0, across - 1).astype(int)
    codes = places[:, 0] * across + places[:, 1]
    counts, sums = np.bincount(codes), np.bincount(codes, risk)
    cells = (
        MapCell(*divmod(code, across), int(counts[code]), float(f"{sums[code] / counts[code]:.2g}"))
        for code in np.flatnonzero(counts >= SMALLEST_CELL).tolist()
    )
    return BinnedMap(across, tuple(cells))


def without_extremes(scores: HorizonScores) -> HorizonScores:
    """The same scores, with plots that do not show where the lowest and highest risks lie."""
    counts, edges = np.array(scores.risk_counts), np.array(scores.risk_edges)
    # Enough patients lie below the upper edge of one bin, and above the lower edge of the other.
    first = int(np.argmax(np.cumsum(counts) >= SMALLEST_CELL))
    last = len(counts) - 1 - int(np.argmax(np.cumsum(counts[::-1]) >= SMALLEST_CELL))
    calibration = decision = None
    if curve := scores.calibration:
        low, high = max(edges[first], curve.predicted[0]), min(edges[last + 1], curve.predicted[-1])
        step = 10.0 ** np.floor(np.log10(max(high - low, 1e-6) / 15))
        grid = np.arange(np.floor(low / step) + 1, np.ceil(high / step)) * step
        lines = (
            np.interp(grid, curve.predicted, y) for y in (curve.observed, curve.low, curve.high)
        )
        if len(grid) > 1:
            calibration = CalibrationCurve(tuple(grid.round(9).tolist()), *map(_rounded, lines))
    if benefit := scores.decision:
        decision = coarse_decisions(benefit, counts, edges)
    shown = tuple(np.where(counts >= SMALLEST_CELL, counts, 0).tolist())
    return replace(scores, calibration=calibration, decision=decision, risk_counts=shown)


def coarse_decisions(curve: DecisionCurve, counts: np.ndarray, edges: np.ndarray) -> DecisionCurve:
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
