"""X-CAL (Goldstein et al., NeurIPS 2020): the likelihood plus a soft D-calibration penalty."""

import numpy as np
import torch
from torch import Tensor

from consurv.baselines.softmax import SoftmaxNetwork, mass_nll
from consurv.model.base import SurvivalEstimator
from consurv.model.batches import Batch
from consurv.model.losses import exposure
from consurv.model.network import Layout
from consurv.model.training import Network

BINS = 10
SHARPNESS = 1e4
WEIGHT = 1.0


def calibration_penalty(u: Tensor, event: Tensor) -> Tensor:
    """Squared distance from uniform of the soft histogram of u = F(time | x), (..., patients)."""
    edges = torch.linspace(0, 1, BINS + 1, device=u.device)
    # Wide outer edges keep u = 0 and u = 1 wholly inside their bins.
    wide = torch.cat([edges.new_tensor([-1.0]), edges[1:-1], edges.new_tensor([2.0])])
    u = u.unsqueeze(-1)
    inside = torch.sigmoid(SHARPNESS * (u - wide[:-1]) * (wide[1:] - u))
    above = torch.sigmoid(SHARPNESS * (wide[:-1] - u))
    censored = ((edges[1:] - u) * inside + above / BINS) / (1 - u).clamp_min(1e-4)
    counts = torch.where((event.unsqueeze(-1) > 0) | (u > 1 - 1e-4), inside, censored)
    return (counts.mean(-2) - 1 / BINS).square().sum(-1)


class XCALNetwork(SoftmaxNetwork):
    def fit_loss(self, batch: Batch) -> Tensor:
        mass = self.mass(batch.x)
        u = (mass * exposure(batch.position, mass.shape[-1])).sum(-1)
        likelihood = mass_nll(mass, batch.bin, batch.lived, batch.event)
        return likelihood + WEIGHT * calibration_penalty(u, batch.event)


class XCAL(SurvivalEstimator):
    """A softmax over time, trained to be D-calibrated."""

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        return XCALNetwork(layout, random)
