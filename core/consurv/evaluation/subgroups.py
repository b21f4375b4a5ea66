"""Each group's observed risk against its mean predicted curve."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from consurv.curves import Curves
from consurv.estimate import Estimate, distance
from consurv.evaluation.horizon import latest_horizon, round_ticks
from consurv.evaluation.influence import risk_influence
from consurv.evaluation.splits import Split
from consurv.evaluation.ties import coarse_times
from consurv.observed import Observed, observed_risk
from consurv.outcome import Outcome

TINY_GROUP = 30
MAX_STEPS = 600  # a screen cannot show more, so longer curves are thinned
MAX_MARKS = 200
MOST_BLOCKS = 1000  # more patients than this are redrawn a few at a time


@dataclass(frozen=True, eq=False)
class Subgroup:
    label: str
    patients: int
    events: int
    tiny: bool  # fewer than 30 patients: the observed curve is mostly chance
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
    group: np.ndarray | None = None,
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
    recorded, groups = coarse_times(outcome, horizon), []
    for label, mask in masks.items():
        own, related = outcome.take(mask), None if group is None else group[mask]
        observed = observed_risk(own, group=related)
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
                end=float(times[-1]),
                times=times,
                observed=observed.at(times),
                low=low,
                high=high,
                predicted={name: np.interp(times, *mean) for name, mean in means.items()},
                censor_times=marks,
                censor_risk=observed.at(marks),
                at_risk=tuple(observed.at_risk_at(ticks).tolist()),
                distance=_distances(own, observed, means, until, recorded, related),
                distance_until=until,
            )
        )
    return Subgroups(float(horizon), tuple(ticks.tolist()), tuple(groups))


def _distances(
    outcome: Outcome,
    observed: Observed,
    means: Mapping[str, tuple[np.ndarray, np.ndarray]],
    until: float,
    recorded: np.ndarray,
    group: np.ndarray | None,
) -> dict[str, Estimate]:
    """The mean absolute gap between the observed and each predicted risk, from 0 to `until`.

    Where events are `recorded` at a few times only, such as whole years, it is taken at those.
    The interval redraws the observed curve from its patients' influences.
    """
    if until <= 0:
        reason = "too few patients in this group were followed past time 0"
        return dict.fromkeys(means, Estimate(reason=reason))
    recorded = recorded[(recorded > 0) & (recorded <= until)]
    fine, coarse = (recorded if len(recorded) else _middles(until, steps) for steps in (5000, 100))
    unit = np.arange(len(outcome)) if group is None else np.unique(group, return_inverse=True)[1]
    influence = risk_influence(outcome, coarse, unit % MOST_BLOCKS)
    noise = np.random.default_rng(0).standard_normal((400, len(influence))) @ influence

    def estimate(mean: tuple[np.ndarray, np.ndarray]) -> Estimate:
        value = float(np.abs(observed.at(fine) - np.interp(fine, *mean)).mean())
        if np.abs(noise).max() < 1e-12:
            return Estimate(value, reason="too few events for an interval")
        gap = observed.at(coarse) - np.interp(coarse, *mean)
        return distance(value, np.abs(gap + noise).mean(axis=1), np.abs(noise).mean(axis=1))

    return {name: estimate(mean) for name, mean in means.items()}


def _middles(end: float, steps: int) -> np.ndarray:
    return (np.arange(steps) + 0.5) / steps * end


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
