"""A bootstrap over patients that resamples their contributions, not the whole computation."""

from dataclasses import dataclass

import numpy as np

RESAMPLES = 1000
MAX_UNITS = 4000


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """One set of resamples. Every method is given the same, so that differences are paired.

    A cohort of more than 4,000 is dealt at random into that many units. Their sums vary as the
    patients' do, and the cost no longer grows with the cohort.
    """

    unit: np.ndarray  # (patients,)
    counts: np.ndarray  # (resamples, units), how often each unit was drawn

    def sums(self, contributions: np.ndarray) -> np.ndarray:
        """The sum of one value a patient in each resample, (resamples,)."""
        return self.counts @ np.bincount(self.unit, contributions, self.counts.shape[1])


def draw_bootstrap(patients: int, seed: int) -> Bootstrap:
    generator = np.random.default_rng(seed)
    units = min(patients, MAX_UNITS)
    unit = generator.permutation(patients) % units
    drawn = generator.integers(units, size=(RESAMPLES, units))
    return Bootstrap(unit, np.array([np.bincount(row, minlength=units) for row in drawn], float))
