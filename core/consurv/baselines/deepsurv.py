"""DeepSurv (Katzman et al. 2018): a network's score in Cox's partial likelihood."""

import numpy as np
import torch
from torch import Tensor

from consurv.baselines.partial_likelihood import (
    baseline_bins,
    cox_loss,
    fit_baseline,
    proportional_hazard,
    risk_sets,
)
from consurv.model.base import SurvivalEstimator
from consurv.model.batches import Batch
from consurv.model.layers import Linear
from consurv.model.network import STEADY_RIDGE, WIDTH, EncoderNetwork, Layout
from consurv.model.training import Network
from consurv.outcome import Outcome


class DeepSurvNetwork(EncoderNetwork):
    log_baseline: Tensor

    def __init__(self, layout: Layout, random: np.random.Generator) -> None:
        super().__init__(layout, random)
        self.head = Linear(layout.members, WIDTH, 1, random, gain=0.1)
        self.register_buffer("log_baseline", torch.zeros(layout.bins))

    def readout(self) -> Tensor:
        return self.head.weight

    def linear_prior(self, effects: Tensor) -> Tensor:
        return STEADY_RIDGE / 2 * effects.square().sum(-1)

    def scores(self, x: Tensor) -> Tensor:
        return (self.head(self.encoder(x)) + self.additive(x)).squeeze(-1)

    def fit_loss(self, batch: Batch) -> Tensor:
        loss = cox_loss(self.scores(batch.x), risk_sets(batch.time, batch.event))
        return loss.float() / batch.time.shape[-1]

    def finish(self, patients: Batch) -> None:
        members = len(self.head.weight)
        parts = (part.expand(members, -1, -1) for part in patients.x.split(8192))
        scores = torch.cat([self.scores(part).mean(0) for part in parts])
        self.log_baseline[:] = fit_baseline(scores, patients, len(self.log_baseline))

    def hazards(self, x: Tensor) -> Tensor:
        return proportional_hazard(self.scores(x).mean(0), self.log_baseline)


class DeepSurv(SurvivalEstimator):
    """Proportional hazards with a non-linear risk score."""

    def _bins(self, outcome: Outcome) -> int:
        return baseline_bins(outcome)

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        return DeepSurvNetwork(layout, random)
