"""DRSA (Ren et al., AAAI 2019): recurrent hazards, with a loss on the status beside the time."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from consurv.baselines.recurrent import RecurrentEstimator, RecurrentNetwork
from consurv.model.batches import Batch
from consurv.model.losses import at_bin, exposure
from consurv.model.network import Layout
from consurv.model.training import Network

ALPHA = 0.25


def drsa_loss(logits: Tensor, bin: Tensor, lived: Tensor, event: Tensor) -> Tensor:
    hazard = (softplus(logits) * exposure(lived, logits.shape[-1])).sum(-1)  # -log S
    on_time = event * (hazard - at_bin(logits, bin))
    on_status = (1 - event) * hazard - event * torch.log(-torch.expm1(-hazard) + 1e-9)
    return (ALPHA * on_time + (1 - ALPHA) * on_status).mean(-1)


class DRSANetwork(RecurrentNetwork):
    def fit_loss(self, batch: Batch) -> Tensor:
        return drsa_loss(self.logits(batch.x), batch.bin, batch.lived, batch.event)


class DRSA(RecurrentEstimator):
    """Deep recurrent survival analysis."""

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        return DRSANetwork(layout, random)
