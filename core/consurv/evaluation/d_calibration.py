"""D-calibration (Haider et al., 2020) and its divergence, DDC (Kamran and Wiens, 2021).

If the curves are right, each patient's predicted survival at their event time is uniform.
"""

from dataclasses import dataclass

import numpy as np

from consurv.curves import Curves
from consurv.outcome import Outcome

BINS = 10


@dataclass(frozen=True, eq=False)
class DCalibration:
    histogram: np.ndarray  # (10,) shares that add up to 1, from survival 0-10% to 90-100%
    p_value: float  # above 0.05 passes
    ddc: float
    ddc_events_only: float  # as first defined; NaN without events
    ddc_censored_only: float  # as in the ConSurv paper's tables; NaN without censoring


def d_calibration(outcome: Outcome, curves: Curves) -> DCalibration:
    survival, event = curves.event_free_at_own(outcome.time), ~outcome.censored
    histogram = bin_shares(survival, event).mean(axis=0)
    events_only, censored_only = (
        float(ddc(np.bincount(_bin(part), minlength=BINS) / len(part))) if len(part) else np.nan
        for part in (survival[event], survival[~event])
    )
    p_value = uniformity_p(histogram, len(outcome))
    return DCalibration(histogram, p_value, float(ddc(histogram)), events_only, censored_only)


def bin_shares(survival: np.ndarray, event: np.ndarray) -> np.ndarray:
    """What each patient adds to each bin, (patients, 10), from survival at their own time.

    A censored patient's event is still to come, so they are spread evenly below their value.
    """
    top = np.clip(survival, 1e-12, 1)[:, None]
    shares = top - np.arange(BINS) / BINS
    np.clip(shares, 0, 1 / BINS, out=shares)
    shares /= top
    shares[event] = 0
    shares[event, _bin(survival[event])] = 1
    return shares


def ddc(histogram: np.ndarray, against: np.ndarray | float = 1 / BINS) -> np.ndarray:
    """Divergence from uniform along the last axis: 0 for a flat histogram, 1 for a single bin."""
    terms = histogram * np.log10(np.maximum(histogram, 1e-300) / np.maximum(against, 1e-300))
    return np.maximum(terms.sum(axis=-1), 0)


def uniformity_p(histogram: np.ndarray, patients: int) -> float:
    """Pearson's chi-squared test against equal bins."""
    from scipy.special import chdtrc  # slow to import

    return float(chdtrc(BINS - 1, patients * BINS * ((histogram - 1 / BINS) ** 2).sum()))


def _bin(survival: np.ndarray) -> np.ndarray:
    return np.clip((survival * BINS).astype(int), 0, BINS - 1)
