"""A distribution over the time bins and one bin past them, shared by DeepHit and X-CAL."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, pad

from consurv.model.batches import Batch
from consurv.model.layers import Linear
from consurv.model.losses import at_bin, exposure
from consurv.model.network import WIDTH, EncoderNetwork, Layout


def mass_nll(mass: Tensor, bin: Tensor, lived: Tensor, event: Tensor) -> Tensor:
    """Negative log-likelihood of the probabilities `mass`, (..., patients, bins + 1)."""
    surviving = (mass * (1 - exposure(lived, mass.shape[-1]))).sum(-1)
    return -torch.where(event > 0, at_bin(mass, bin), surviving).clamp_min(1e-12).log().mean(-1)


class SoftmaxNetwork(EncoderNetwork):
    """Its logits start from the distribution that the additive part gives."""

    baseline: Tensor

    def __init__(self, layout: Layout, random: np.random.Generator) -> None:
        super().__init__(layout, random)
        self.head = Linear(layout.members, WIDTH, layout.bins + 1, random, gain=0.1)
        self.register_buffer("baseline", torch.zeros(1, layout.bins))

    def start(self, patients: Batch) -> None:
        super().start(patients)
        self.baseline[:] = self.life_table(patients)

    def readout(self) -> Tensor:
        return self.head.weight / self.head.weight.shape[-1] ** 0.5

    def mass(self, x: Tensor) -> Tensor:
        logits = self.head(self.encoder(x))
        if self.layout.additive:
            odds = self.baseline + self.additive(x)
            logits = (
                logits + pad(logsigmoid(-odds).cumsum(-1), (1, 0)) + pad(logsigmoid(odds), (0, 1))
            )
        return logits.softmax(-1)

    def hazards(self, x: Tensor) -> Tensor:
        later = self.mass(x).mean(0).flip(-1).cumsum(-1).flip(-1)
        return -later.clamp_min(1e-30).log().diff().unsqueeze(-2)
