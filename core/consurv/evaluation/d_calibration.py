"""D-calibration (Haider et al., 2020) and its divergence, DDC (Kamran and Wiens, 2021).

If the curves are right, each patient's predicted survival at their event time is uniform.
With competing events, both concern the first event of any kind.
"""

from dataclasses import dataclass

import numpy as np

from consurv.curves import Curves
from consurv.estimate import Estimate, by_group, distance
from consurv.evaluation.predictions import Predictions
from consurv.evaluation.ties import previous_time, without_time_zero
from consurv.outcome import Outcome

BINS = 10
MIN_PATIENTS = 2 * BINS
DRAWS = 1000


@dataclass(frozen=True, eq=False)
class DCalibration:
    histogram: np.ndarray  # (10,) shares that add up to 1, from survival 0-10% to 90-100%
    p_value: float  # above 0.05 passes
    ddc: float
    ddc_events_only: float  # as first defined; NaN without events
    ddc_censored_only: float  # as in the ConSurv paper's tables; NaN without censoring


def d_calibration(outcome: Outcome, curves: Curves) -> DCalibration:
    survival, event = curves.event_free_at_own(outcome.time), ~outcome.censored
    histogram = bin_shares(outcome, curves).mean(axis=0)
    events_only, censored_only = (
        float(ddc(np.bincount(_bin(part), minlength=BINS) / len(part))) if len(part) else np.nan
        for part in (survival[event], survival[~event])
    )
    p_value = uniformity_p(histogram, len(outcome))
    return DCalibration(histogram, p_value, float(ddc(histogram)), events_only, censored_only)


def d_calibration_estimates(
    predictions: Predictions, seed: int = 0
) -> tuple[Estimate, Estimate, tuple[float, ...]]:
    """DDC with its interval, the test's p-value, and the histogram."""
    shares = bin_shares(predictions.outcome, predictions.curves)
    histogram = shares.mean(axis=0)
    if len(shares) < MIN_PATIENTS:
        unknown = Estimate(reason=f"it takes at least {MIN_PATIENTS} patients")
        return unknown, unknown, tuple(histogram.tolist())
    influence = (shares - histogram) / len(shares)
    independent = by_group(influence, predictions.group)
    spread = independent.T @ independent
    # Rao and Scott's correction: patients who belong together count as fewer.
    effect = max(np.trace(spread) / max((influence**2).sum(), 1e-300), 1)
    p_value = uniformity_p(histogram, len(shares) / effect)

    redrawn = np.random.default_rng(seed).multivariate_normal(histogram, spread, DRAWS).clip(0)
    redrawn /= redrawn.sum(axis=1, keepdims=True)
    # DDC is close to a squared distance, so its interval is made on the root scale.
    noise = ddc(redrawn, against=histogram)
    root = distance(ddc(histogram) ** 0.5, ddc(redrawn) ** 0.5, noise**0.5)
    value, low, high = (n and n**2 for n in (root.value, root.low, root.high))
    return Estimate(value, low, high, root.reason), Estimate(p_value), tuple(histogram.tolist())


def bin_shares(outcome: Outcome, curves: Curves) -> np.ndarray:
    """What each patient adds to each bin, (patients, 10).

    Each is spread evenly over the survival that their event can have had: below their own if
    censored, and between two recorded times if times are coarse.
    """
    if curves.causes < outcome.causes:  # a model that knows no competing event predicts a rate
        outcome = outcome.cause_specific()
    if not curves.incidence[:, :, 0].any():
        outcome = without_time_zero(outcome)
    own, before, lost = (
        curves.event_free_at_own(outcome.time),
        previous_time(outcome),
        outcome.censored,
    )
    low = np.where(lost, 0, own)
    high = np.where(lost, own, np.where(before < 0, 1, curves.event_free_at_own(before)))
    shares = high[:, None] - np.arange(BINS) / BINS
    np.clip(shares, 0, 1 / BINS, out=shares)
    shares -= np.clip(low[:, None] - np.arange(BINS) / BINS, 0, 1 / BINS)
    point = high - low < 1e-9
    shares[point] = np.eye(BINS)[_bin(own[point])]
    return shares / shares.sum(axis=1, keepdims=True)


def ddc(histogram: np.ndarray, against: np.ndarray | float = 1 / BINS) -> np.ndarray:
    """Divergence from uniform along the last axis: 0 for a flat histogram, 1 for a single bin."""
    terms = histogram * np.log10(np.maximum(histogram, 1e-300) / np.maximum(against, 1e-300))
    return np.maximum(terms.sum(axis=-1), 0)


def uniformity_p(histogram: np.ndarray, patients: float) -> float:
    """Pearson's chi-squared test against equal bins."""
    from scipy.special import chdtrc  # slow to import

    return float(chdtrc(BINS - 1, patients * BINS * ((histogram - 1 / BINS) ** 2).sum()))


def _bin(survival: np.ndarray) -> np.ndarray:
    return np.clip((survival * BINS).astype(int), 0, BINS - 1)
