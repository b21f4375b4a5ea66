"""ConSurv's network: encoder, hazard network and projection head."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from consurv.model.batches import Batch
from consurv.model.contrast import Contrast
from consurv.model.layers import Encoder, Linear, Masks
from consurv.model.losses import (
    bin_hazards,
    contrastive_loss,
    exposure,
    hazard_nll,
    outcome_weights,
    similar_outcome,
)
from consurv.model.training import Network

WIDTH = 32
DROPOUT, DROPOUT_UP_TO = 0.4, 1000  # with more patients than this, it falls with their root
TIME_FUNCTIONS = 4
CONTRASTED = 64  # patients of each batch
# Penalties, against the log-likelihood summed over patients.
LINEAR_RIDGE, LINEAR_LASSO = 25.0, 2.0
HIDDEN_RIDGE, HIDDEN_LASSO = 3.5, 3.0
MOST_CROWDING = 200  # columns


@dataclass(frozen=True, eq=False)
class Layout:
    """The sizes that a network is built for."""

    members: int
    source: np.ndarray  # the original column of each input
    bins: int
    causes: int = 1

    @property
    def inputs(self) -> int:
        return len(self.source)


def life_table(patients: Batch, bins: int, causes: int = 1) -> Tensor:
    """The cohort's chance of each cause in each bin, (causes, bins), kept inside (0, 1)."""
    cells = torch.bincount(patients.cause * bins + patients.bin, minlength=(causes + 1) * bins)
    events = cells.view(-1, bins)[1:]
    at_risk = torch.stack([exposure(part, bins).sum(0) for part in patients.lived.split(65536)])
    return (events + 0.1 / causes) / (at_risk.sum(0) + 0.2)


class EncoderNetwork(Network):
    """A network that starts with the shared encoder, under a prior that fades as patients grow.

    A small cohort cannot say when to stop, so the prior does most of the shrinking. It is set
    on effects, that is on the encoder's weights times those that read it.
    """

    def __init__(self, layout: Layout, random: np.random.Generator) -> None:
        super().__init__()
        self.encoder = Encoder(layout.members, layout.inputs, WIDTH, random)
        # Among more columns, each is less likely to matter.
        self.crowding = (min(int(layout.source.max()) + 1, MOST_CROWDING) / 8) ** 0.5
        self.penalty = 0.0

    def readout(self) -> Tensor:
        """The weights from the embedding to log hazard ratios, (members, width, outputs)."""
        raise NotImplementedError

    def start(self, patients: Batch) -> None:
        self.penalty = 1 / len(patients.time)
        self.encoder.set_dropout(DROPOUT * min(DROPOUT_UP_TO / len(patients.time), 1) ** 0.5)

    def extra_loss(self, batch: Batch) -> Tensor:
        readout, hidden = self.readout(), self.encoder.hidden.weight
        linear, output = self.encoder.skip @ readout, self.encoder.output.weight @ readout
        linear_size, hidden_size = linear.norm(dim=-1), hidden.norm(dim=-1)  # one an input
        each = linear_size * (LINEAR_LASSO + self.crowding * LINEAR_RIDGE / 2 * linear_size)
        each = each + hidden_size * (HIDDEN_LASSO + self.crowding * HIDDEN_RIDGE / 2 * hidden_size)
        outgoing = self.crowding * HIDDEN_RIDGE / 2 * output.square().sum((1, 2))
        return self.penalty * (each.sum(-1) + outgoing)


class HazardNetwork(EncoderNetwork):
    """Hazard logit = a baseline for each bin + the embedding on smooth functions of time."""

    time_functions: Tensor

    def __init__(self, layout: Layout, random: np.random.Generator) -> None:
        super().__init__(layout, random)
        self.effects = Linear(
            layout.members, WIDTH, layout.causes * TIME_FUNCTIONS, random, gain=0.1
        )
        self.baseline = nn.Parameter(torch.zeros(layout.members, layout.causes, layout.bins))
        order = torch.arange(TIME_FUNCTIONS).unsqueeze(1)
        position = (torch.arange(layout.bins) + 0.5) / layout.bins
        # Faster waves are smaller, which leans towards proportional hazards.
        self.register_buffer("time_functions", (torch.pi * order * position).cos() / (1 + order))

    def start(self, patients: Batch) -> None:
        super().start(patients)
        causes, bins = self.baseline.shape[-2:]
        chance = life_table(patients, bins, causes)
        self.baseline.data[:] = (chance / (1 - chance.sum(0))).log()

    def readout(self) -> Tensor:
        return self.effects.weight

    def logits(self, x: Tensor) -> Tensor:
        """(members, patients, causes, bins)."""
        effects = self.effects(self.encoder(x)).unflatten(-1, (-1, TIME_FUNCTIONS))
        return effects @ self.time_functions + self.baseline.unsqueeze(1)

    def fit_loss(self, batch: Batch) -> Tensor:
        return hazard_nll(self.logits(batch.x), batch.bin, batch.lived, batch.cause)

    def hazards(self, x: Tensor) -> Tensor:
        return bin_hazards(self.logits(x).mean(0))

    def member_hazards(self, x: Tensor) -> Tensor:
        return bin_hazards(self.logits(x))


class ConSurvNetwork(HazardNetwork):
    source: Tensor

    def __init__(self, layout: Layout, random: np.random.Generator, contrast: Contrast) -> None:
        super().__init__(layout, random)
        self.contrast = contrast
        self.projection = Linear(layout.members, WIDTH, WIDTH // 2, random)
        self.swapped = Masks(contrast.swap_share, random)
        self.register_buffer("source", torch.tensor(layout.source), persistent=False)

    def negative_weights(self, time: Tensor, cause: Tensor) -> Tensor:
        return outcome_weights(time, cause, self.contrast.sigma, self.contrast.margin)

    def extra_loss(self, batch: Batch) -> Tensor:
        x, time, cause = (part[:, :CONTRASTED] for part in (batch.x, batch.time, batch.cause))
        if self.contrast.donor == "similar":
            donor = x.take_along_dim(similar_outcome(time, cause).unsqueeze(-1), 1)
        else:
            donor = x.roll(1, 1)
        # The inputs of one original column share a draw, so they are swapped as one.
        swap = self.swapped.like(x).index_select(-1, self.source)
        both = torch.cat([x, x.lerp(donor, swap)], 1)
        anchor, view = self.projection(self.encoder(both)).chunk(2, 1)
        weights = self.negative_weights(time, cause)
        loss = contrastive_loss(anchor, view, weights, self.contrast.temperature)
        return super().extra_loss(batch) + self.contrast.beta * loss
