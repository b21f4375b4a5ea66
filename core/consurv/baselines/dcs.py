"""DCS (Fuhlert et al. 2022): recurrent hazards, a rank probability score and a kernel loss."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from consurv.baselines.ranking import in_blocks, pair_penalties
from consurv.baselines.recurrent import RecurrentEstimator, RecurrentNetwork
from consurv.model.batches import Batch
from consurv.model.network import Layout
from consurv.model.training import Network

KERNEL_WEIGHT = 0.5
SIGMA = 1.0


def dcs_loss(survival: Tensor, bin: Tensor, event: Tensor) -> Tensor:
    """`survival` is (members, patients, nodes), at the end of each bin."""
    alive = (torch.arange(survival.shape[-1], device=bin.device) < bin.unsqueeze(-1)).float()
    known = torch.maximum(alive, event.unsqueeze(-1))
    score = (known * (survival - alive).square()).mean((-1, -2))
    penalties, pairs = pair_penalties(*in_blocks(1 - survival, bin, bin, event), sigma=SIGMA)
    kernel = penalties.flatten(1).sum(-1) / pairs.flatten(1).sum(-1).clamp_min(1)
    return score + KERNEL_WEIGHT * kernel


class DCSNetwork(RecurrentNetwork):
    def start(self, patients: Batch) -> None:
        super().start(patients)
        # A squared error moves about a quarter as much as a log-likelihood.
        self.penalty /= 4

    def fit_loss(self, batch: Batch) -> Tensor:
        survival = torch.exp(-softplus(self.logits(batch.x)).cumsum(-1))
        return dcs_loss(survival, batch.bin, batch.event)


class DCS(RecurrentEstimator):
    """Discrete calibrated survival."""

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        return DCSNetwork(layout, random)
