"""An LSTM that reads the embedding at each time bin and emits a hazard, for DRSA and DCS."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from consurv.model.base import SurvivalEstimator
from consurv.model.batches import Batch
from consurv.model.layers import Linear, uniform
from consurv.model.network import WIDTH, EncoderNetwork, Layout
from consurv.model.training import Schedule
from consurv.outcome import Outcome

STATE = 16


class RecurrentNetwork(EncoderNetwork):
    def __init__(self, layout: Layout, random: np.random.Generator) -> None:
        super().__init__(layout, random)
        self.cells = nn.ModuleList(
            nn.LSTM(WIDTH + 1, STATE, batch_first=True) for _ in range(layout.members)
        )
        for weight in self.cells.parameters():
            weight.data = uniform(random, STATE**-0.5, *weight.shape)
        self.head = Linear(layout.members, STATE, 1, random)
        self.baseline = nn.Parameter(torch.zeros(layout.members, 1, layout.bins))

    def start(self, patients: Batch) -> None:
        super().start(patients)
        self.baseline.data[:] = self.life_table(patients)

    def readout(self) -> Tensor:
        gates = torch.stack(
            [cell.get_parameter("weight_ih_l0")[:, :WIDTH].T for cell in self.cells]
        )
        return gates / gates.shape[-1] ** 0.5

    def logits(self, x: Tensor) -> Tensor:
        (members, patients, _), bins = x.shape, self.baseline.shape[-1]
        clock = torch.linspace(0, 1, bins, device=x.device).expand(patients, bins).unsqueeze(-1)
        states = [
            cell(torch.cat([embedding.unsqueeze(1).expand(-1, bins, -1), clock], -1))[0]
            for cell, embedding in zip(self.cells, self.encoder(x), strict=True)
        ]
        effects = self.head(torch.stack(states).flatten(1, 2))
        return effects.view(members, patients, bins) + self.baseline + self.additive(x)

    def hazards(self, x: Tensor) -> Tensor:
        return softplus(self.logits(x).mean(0)).unsqueeze(-2)


class RecurrentEstimator(SurvivalEstimator):
    """Fewer bins and smaller batches, since an LSTM's cost is their product."""

    def _bins(self, outcome: Outcome) -> int:
        return min(super()._bins(outcome), 16)

    def _schedule(self, patients: int) -> Schedule:
        return replace(super()._schedule(patients), batch_size=128)
