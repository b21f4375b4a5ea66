"""Standardised differences between two groups, given as pairs of arrays."""

from collections.abc import Sequence

import numpy as np


def of_means(means: Sequence[np.ndarray], variances: Sequence[np.ndarray]) -> np.ndarray:
    """The gap over the root of the mean variance; infinite if they differ and neither varies."""
    # Rounding must not turn two equal constants into an infinite difference.
    differs = ~np.isclose(means[0], means[1], rtol=1e-12, atol=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(differs, (means[0] - means[1]) / np.sqrt(sum(variances) / 2), 0.0)


def of_shares(shares: Sequence[np.ndarray]) -> np.ndarray:
    return of_means(shares, [share * (1 - share) for share in shares])
