"""Calibration slope and smooth calibration at a horizon (McLernon et al., 2023).

Both regress the outcome, censored at the horizon, on log(-log(1 - risk)), with Fine and
Gray's weights where there are competing events.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from consurv.estimate import Z_95, Estimate, distance, with_interval
from consurv.evaluation.small_cox import fit_small_cox
from consurv.evaluation.weighted import AtHorizon

NO_FIT = "the predicted risks hardly vary, or separate the outcomes perfectly"
CURVE_POINTS = 100
DRAWS = 500


@dataclass(frozen=True)
class CalibrationCurve:
    """Observed against predicted risk, on an even grid, with a pointwise 95% band."""

    predicted: tuple[float, ...]
    observed: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]


@dataclass(frozen=True)
class SmoothCalibration:
    ici: Estimate
    e50: Estimate
    e90: Estimate
    curve: CalibrationCurve | None = None

    @staticmethod
    def missing(reason: str) -> SmoothCalibration:
        unknown = Estimate(reason=reason)
        return SmoothCalibration(unknown, unknown, unknown)


def calibration_slope(seen: AtHorizon) -> Estimate:
    """Stratified by fold, since each fold's model has its own baseline."""
    fit = fit_small_cox(
        seen.outcome, _log_log(seen.risk)[:, None], seen.predictions.fold, seen.predictions.group
    )
    if fit is None:
        return Estimate(reason=NO_FIT)
    slope, reach = fit.coefficients[0], Z_95 * np.sqrt(fit.covariance[1, 1])
    return with_interval(slope, slope - reach, slope + reach)


def smooth_calibration(seen: AtHorizon, seed: int = 0) -> SmoothCalibration:
    """A three-knot spline, or a straight line where the risks take too few values for one."""
    x = _log_log(seen.risk)
    knots = np.quantile(x, [0.1, 0.5, 0.9])
    spline = [partial(_spline, knots=knots)] if np.diff(knots).min() > 0 else []
    for basis in (*spline, partial(np.expand_dims, axis=1)):
        if fit := fit_small_cox(seen.outcome, basis(x), group=seen.predictions.group):
            break
    else:
        return SmoothCalibration.missing(NO_FIT)
    values = _summaries(_risk(fit.log_hazard(basis(x))) - seen.risk)

    # Intervals: redraw the fitted curve, and read it at evenly spaced quantiles of the risks.
    typical = np.quantile(x, (np.arange(200) + 0.5) / 200, method="inverted_cdf")
    fitted, loadings = fit.log_hazard(basis(typical)), fit.error_loadings(basis(typical))
    normals = np.random.default_rng(seed).standard_normal((DRAWS, loadings.shape[1]))
    redrawn = _risk(fitted + normals @ loadings.T)
    gaps, noise = _summaries(redrawn - _risk(typical)), _summaries(redrawn - _risk(fitted))
    ici, e50, e90 = (distance(*parts) for parts in zip(values, gaps, noise, strict=True))

    # The ends are percentiles, so that one outlying risk does not stretch the curve.
    lowest, highest = _risk(np.quantile(x, [0.005, 0.995]))
    predicted = np.linspace(lowest, highest, CURVE_POINTS)
    grid = basis(_log_log(predicted))
    fitted, reach = fit.log_hazard(grid), Z_95 * np.linalg.norm(fit.error_loadings(grid), axis=1)
    lines = predicted, _risk(fitted), _risk(fitted - reach), _risk(fitted + reach)
    return SmoothCalibration(ici, e50, e90, CalibrationCurve(*(tuple(a.tolist()) for a in lines)))


def _log_log(risk: np.ndarray) -> np.ndarray:
    """Risks of exactly 0 or 1 have no such value: they move just outside all the others."""
    inside = risk[(risk > 0) & (risk < 1)]
    lowest = max(inside.min(initial=0.002) / 2, 1e-300)
    hazard = -np.log1p(-np.clip(risk, lowest, inside.max(initial=0.998)))
    return np.log(hazard + np.log(2) * (risk == 1))


def _risk(log_hazard: np.ndarray) -> np.ndarray:
    return -np.expm1(-np.exp(np.minimum(log_hazard, 50)))


def _spline(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """The restricted cubic spline: straight outside the outer knots."""
    first, middle, last = knots
    cubes = [np.maximum(x - knot, 0) ** 3 for knot in knots]
    bend = cubes[0] - (cubes[1] * (last - first) - cubes[2] * (middle - first)) / (last - middle)
    return np.column_stack([x, bend / (last - first) ** 2])


def _summaries(gaps: np.ndarray) -> np.ndarray:
    """The mean, median and 90th percentile of the absolute gaps, along the last axis."""
    gaps = np.abs(gaps)
    return np.array([gaps.mean(axis=-1), *np.quantile(gaps, [0.5, 0.9], axis=-1)])
