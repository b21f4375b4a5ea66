"""Each group's observed risk against its mean predicted curve."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from consurv.curves import Curves
from consurv.estimate import Estimate, distance
from consurv.evaluation.horizon import latest_horizon, round_ticks
from consurv.evaluation.splits import Split
from consurv.observed import Observed, observed_risk
from consurv.outcome import Outcome

TINY_GROUP = 30
MAX_STEPS = 600  # a screen cannot show more, so longer curves are thinned
MAX_MARKS = 200


@dataclass(frozen=True, eq=False)
class Subgroup:
    label: str
    patients: int
    events: int
    tiny: bool  # fewer than 30 patients: the observed curve is mostly chance
    median: float | None
    end: float  # the curves stop here, where too few remain at risk or the predictions end
    times: np.ndarray  # from 0 to `end`; the next three are risks, to draw as steps
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray
    predicted: dict[str, np.ndarray]  # by method, at `times`
    censor_times: np.ndarray
    censor_risk: np.ndarray
    at_risk: tuple[int, ...]  # at `Subgroups.at_risk_times`
    distance: dict[str, Estimate]  # by method
    distance_until: float  # the horizon, or `end` if that comes first


@dataclass(frozen=True, eq=False)
class Subgroups:
    horizon: float
    at_risk_times: tuple[float, ...]
    groups: tuple[Subgroup, ...]


def subgroup_curves(
    outcome: Outcome,
    split: Split,
    curves: Mapping[str, Curves],
    horizon: float,
    unit: str | None = None,
    on_grid: bool = False,
) -> Subgroups:
    """`curves` holds every patient's held-out curve, by method, and may be empty.

    With `on_grid`, for a report, no patient's own time appears: the curves are read on one even
    grid and have no censoring marks.
    """
    last = min((float(method.times[-1]) for method in curves.values()), default=np.inf)
    masks = split.members()
    ends = {label: min(latest_horizon(outcome.take(mask)), last) for label, mask in masks.items()}
    ticks = round_ticks(max(ends.values(), default=0.0), unit)
    grid = _round_grid(ticks, max(ends.values(), default=0.0))
    groups = []
    for label, mask in masks.items():
        observed = observed_risk(outcome.take(mask))
        means = {name: (c.times, c.mean_risk(c.times, mask)) for name, c in curves.items()}
        times, marks = _drawing_times(observed, grid, ends[label], on_grid)
        until = float(horizon if horizon <= ends[label] else times[-1])
        low, high = observed.band_at(times)
        groups.append(
            Subgroup(
                label=label,
                patients=int(mask.sum()),
                events=int(observed.events.sum()),
                tiny=bool(mask.sum() < TINY_GROUP),
                median=observed.median,
                end=float(times[-1]),
                times=times,
                observed=observed.at(times),
                low=low,
                high=high,
                predicted={name: np.interp(times, *mean) for name, mean in means.items()},
                censor_times=marks,
                censor_risk=observed.at(marks),
                at_risk=tuple(observed.at_risk_at(ticks).tolist()),
                distance={
                    name: subgroup_distance(observed, *mean, until) for name, mean in means.items()
                },
                distance_until=until,
            )
        )
    return Subgroups(float(horizon), tuple(ticks.tolist()), tuple(groups))


def subgroup_distance(
    observed: Observed, times: np.ndarray, predicted: np.ndarray, until: float
) -> Estimate:
    """The mean absolute gap between the observed and a predicted risk, from 0 to `until`.

    The interval redraws the observed curve from Greenwood's variance.
    """
    if until <= 0:
        return Estimate(reason="too few patients in this group were followed past time 0")
    fine = (np.arange(5000) + 0.5) / 5000 * until
    value = np.abs(observed.at(fine) - np.interp(fine, times, predicted)).mean()
    coarse = fine[25::50]
    rows = observed.row_at(coarse)
    spared = 1 - observed.risk[rows]
    variance = np.maximum.accumulate((observed.error[rows] / np.maximum(spared, 1e-12)) ** 2)
    steps = np.sqrt(np.diff(variance, prepend=0))
    walks = np.cumsum(steps * np.random.default_rng(0).standard_normal((400, len(rows))), axis=1)
    noise = -spared * walks
    gap = observed.risk[rows] - np.interp(coarse, times, predicted)
    if not steps.any():
        return Estimate(float(value), reason="too few events for an interval")
    return distance(value, np.abs(gap + noise).mean(axis=1), np.abs(noise).mean(axis=1))


def _round_grid(ticks: np.ndarray, end: float) -> np.ndarray:
    """Twenty points from one tick to the next, up to the end."""
    if len(ticks) == 1:
        return ticks
    return np.arange(int(20 * end / ticks[1] + 1e-9) + 1) * ticks[1] / 20


def _drawing_times(
    observed: Observed, grid: np.ndarray, end: float, on_grid: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Where to read the curves, and where to mark censoring."""
    grid = grid[grid <= end]
    if on_grid:
        return grid, np.empty(0)
    shown = observed.times <= end
    steps = _evenly_chosen(observed.times[shown & (observed.events > 0)], MAX_STEPS)
    marks = _evenly_chosen(observed.times[shown & (observed.censored > 0)], MAX_MARKS)
    return np.unique(np.r_[grid, steps, end]), marks


def _evenly_chosen(times: np.ndarray, limit: int) -> np.ndarray:
    return times[np.linspace(0, len(times) - 1, min(len(times), limit)).round().astype(int)]
