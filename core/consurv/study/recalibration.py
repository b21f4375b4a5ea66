"""A model's adjustment to another site: each cause's log rate, shifted and stretched."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from consurv.curves import Curves
from consurv.evaluation.scores import HorizonScores
from consurv.notices import Notice

TINY = 1e-7  # keeps a rate finite where a curve is flat, and high where nobody is left


@dataclass(frozen=True)
class Recalibration:
    """Between two of `times`, a cause's log rate becomes offset + slope * log rate."""

    times: tuple[float, ...]  # round, from 0 to the end of the site's follow-up
    offsets: tuple[tuple[float, ...], ...]  # (causes, len(times) - 1)
    slopes: tuple[float, ...]  # (causes,)
    site: str = ""  # a sentence: where the model was adjusted, and to how many patients
    sha256: str = ""  # of that site's file
    scores: HorizonScores | None = None  # cross-validated at that site

    @property
    def notices(self) -> tuple[Notice, ...]:
        return (Notice("recalibrated", self.site, serious=False),)

    def apply(self, base: np.ndarray, at: ArrayLike) -> np.ndarray:
        """(patients, causes, len(at)) from the unadjusted incidence at `times`; NaN past them."""
        rates = np.exp(np.array(self.offsets) + np.array(self.slopes)[:, None] * log_rates(base))
        total = rates.sum(axis=1, keepdims=True)
        entering = np.exp(total - total.cumsum(axis=2))
        adjusted = np.zeros(base.shape)
        adjusted[..., 1:] = np.cumsum(entering * -np.expm1(-total) * rates / total, axis=2)
        curves, times = Curves(np.array(self.times), adjusted), np.asarray(at, float)
        found = np.stack([curves.risk(times, k + 1) for k in range(curves.causes)], axis=1)
        found[..., times > self.times[-1]] = np.nan
        return found.astype(np.float32)


def log_rates(incidence: np.ndarray) -> np.ndarray:
    """The log of each cause's cumulative hazard from one time to the next."""
    incidence = incidence.astype(float)
    steps = np.maximum(np.diff(incidence, axis=2), 0) + TINY
    ended = steps.sum(axis=1, keepdims=True)
    left = np.maximum(1 - incidence[..., 1:].sum(axis=1, keepdims=True), 0) + TINY
    return np.log(np.log1p(ended / left) * steps / ended)
