"""One cause's likelihood in time bins, with the derivatives that a Newton step needs."""

from dataclasses import dataclass

import numpy as np

from consurv.model.timegrid import locate
from consurv.outcome import Outcome

# A slight pull of each bin's baseline towards the life table keeps a bin with no event finite.
BASELINE_RIDGE = 0.05


@dataclass(frozen=True, eq=False)
class Slopes:
    """The log-likelihood at one point, its gradient and its curvature."""

    value: float
    residual: np.ndarray  # (patients,): the event, less the events expected
    weight: np.ndarray  # (patients,)
    cell_expected: np.ndarray  # (patients, bins)
    cell_weight: np.ndarray  # (patients, bins)
    bin_residual: np.ndarray
    bin_weight: np.ndarray


class Likelihood:
    """In each bin, the odds of the cause against no event are exp(baseline + score).

    A censored patient stands for `censored_weight` of them, where they were sampled, and every
    patient for `worth` of an independent one.
    """

    def __init__(
        self,
        outcome: Outcome,
        cause: int,
        edges: np.ndarray,
        censored_weight: float = 1.0,
        worth: float = 1.0,
    ) -> None:
        self.worth = worth
        self.bin, share = locate(edges, outcome.time)
        self.event = outcome.cause == cause
        lived = self.bin + np.where(outcome.censored, share, self.event)
        self.exposure = np.clip(lived[:, None] - np.arange(len(edges) - 1), 0, 1).astype("float32")
        self.exposure[outcome.censored] *= censored_weight
        self.exposure *= worth
        self.events = worth * np.bincount(self.bin, self.event, len(edges) - 1)
        self.life_table = np.log((self.events + 0.1) / (self.exposure.sum(0) - self.events + 0.1))

    def at(self, score: np.ndarray, baseline: np.ndarray) -> Slopes:
        logits = score.astype("float32")[:, None] + baseline.astype("float32")
        own = self.worth * logits[self.event, self.bin[self.event]].sum(dtype=float)
        odds = np.exp(np.minimum(logits, 30))
        survived = (np.maximum(np.log(1 + odds), logits) * self.exposure).sum(dtype=float)
        spared = 1 / (1 + odds)
        expected = odds * spared * self.exposure
        weight, moved = expected * spared, baseline - self.life_table
        across, down = np.ones(len(baseline), "float32"), np.ones(len(score), "float32")
        return Slopes(
            own - survived - BASELINE_RIDGE / 2 * moved @ moved,
            np.float32(self.worth) * self.event - expected @ across,
            weight @ across + 1e-12,
            expected,
            weight,
            self.events - down @ expected - BASELINE_RIDGE * moved,
            down @ weight + BASELINE_RIDGE,
        )

    def over_time(self, slopes: Slopes) -> tuple[np.ndarray, np.ndarray]:
        """Residuals and weights for an effect that changes evenly from first event to last."""
        passed = (np.cumsum(self.events) - self.events / 2) / max(self.events.sum(), 1)
        trend = (passed - 0.5).astype("float32")
        residual = self.worth * self.event * trend[self.bin] - slopes.cell_expected @ trend
        return residual.astype("float32"), slopes.cell_weight @ trend**2
