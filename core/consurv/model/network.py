"""ConSurv's network: encoder, hazard network and projection head."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from consurv.model.batches import Batch
from consurv.model.contrast import Contrast
from consurv.model.layers import Encoder, Linear, Masks
from consurv.model.life_table import CHUNK_ROWS, fit_life_table
from consurv.model.losses import (
    bin_hazards,
    contrastive_loss,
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
STEADY_RIDGE = 4000.0  # the additive part has already fitted straight effects that do not change
CHANGING_RIDGE = 120.0
TAILS = 4.0
HIDDEN_RIDGE, HIDDEN_LASSO = 3.5, 2.0
FADING_RIDGE = 80.0
MOST_CROWDING = 200  # columns
ADDITIVE_GAIN = 2.0  # its weight in the embedding, beside the encoder's outputs


@dataclass(frozen=True, eq=False)
class Layout:
    """The sizes that a network is built for."""

    members: int
    source: np.ndarray  # the original column of each input
    bins: int
    causes: int = 1
    additive: bool = False  # whether each cause's additive part follows the inputs

    @property
    def inputs(self) -> int:
        return len(self.source)


def student(squares: Tensor) -> Tensor:
    """Half of `squares` while they are small. Heavy tails leave a clear effect almost unshrunk."""
    return TAILS / 2 * (squares / TAILS).log1p()


class EncoderNetwork(Network):
    """A network that starts with the shared encoder, under a prior that fades as patients grow.

    A small cohort cannot say when to stop, so the prior does most of the shrinking. It is set
    on effects, that is on the encoder's weights times those that read it.
    """

    def __init__(self, layout: Layout, random: np.random.Generator) -> None:
        super().__init__()
        self.encoder = Encoder(layout.members, layout.inputs, WIDTH, random)
        self.layout, self.crowding, self.penalty = layout, 1.0, 0.0

    def additive(self, x: Tensor) -> Tensor:
        """The additive part's log odds ratios, (..., causes), to which the network adds."""
        if self.layout.additive:
            return x[..., self.layout.inputs :]
        return x.new_zeros(*x.shape[:-1], self.layout.causes)

    def life_table(self, patients: Batch) -> Tensor:
        """The baseline logits, (causes, bins), that suit the additive part alone."""
        additive = self.additive(patients.x).unsqueeze(-1)
        return fit_life_table(patients, additive, additive.new_ones(1, self.layout.bins))

    def readout(self) -> Tensor:
        """The weights from the embedding to log hazard ratios, (members, width, outputs)."""
        raise NotImplementedError

    def start(self, patients: Batch) -> None:
        self.penalty = 1 / len(patients.time)
        # Among more columns, each is less likely to matter.
        columns = 2 * patients.x[:CHUNK_ROWS, : self.layout.inputs].var(0).sum().item()
        self.crowding = float(np.clip(columns, 6, MOST_CROWDING) / 8) ** 0.5
        self.encoder.set_dropout(DROPOUT * min(DROPOUT_UP_TO / len(patients.time), 1) ** 0.5)

    def extra_loss(self, batch: Batch) -> Tensor:
        return self.prior()

    def linear_prior(self, effects: Tensor) -> Tensor:
        """The penalty on each input's straight `effects`, which may change over time."""
        return student(self.crowding * CHANGING_RIDGE * effects.square().sum(-1))

    def prior(self) -> Tensor:
        readout, hidden = self.readout(), self.encoder.hidden.weight
        linear, output = self.encoder.skip @ readout, self.encoder.output.weight @ readout
        size = hidden.norm(dim=-1)  # one an input
        straight = self.linear_prior(linear)
        squares = size.square().sum(-1) + output.square().sum((1, 2))
        each = straight + HIDDEN_LASSO * size
        return self.penalty * (each.sum(-1) + self.crowding * HIDDEN_RIDGE / 2 * squares)


class HazardNetwork(EncoderNetwork):
    """Hazard logit = a baseline for each bin + the embedding on smooth functions of time."""

    time_functions: Tensor
    baseline: Tensor

    def __init__(self, layout: Layout, random: np.random.Generator) -> None:
        super().__init__(layout, random)
        members, causes = layout.members, layout.causes
        self.effects = Linear(members, WIDTH, causes * TIME_FUNCTIONS, random, gain=0.1)
        # How the additive part changes over time. Its mean size is already fitted.
        self.fading = nn.Parameter(torch.zeros(members, 1, causes, TIME_FUNCTIONS - 1))
        self.register_buffer("baseline", torch.zeros(members, causes, layout.bins))
        order = torch.arange(TIME_FUNCTIONS).unsqueeze(1)
        position = (torch.arange(layout.bins) + 0.5) / layout.bins
        # Faster waves are smaller, which leans towards proportional hazards.
        self.register_buffer("time_functions", (torch.pi * order * position).cos() / (1 + order))

    def start(self, patients: Batch) -> None:
        super().start(patients)
        self.baseline[:] = self.life_table(patients)

    def finish(self, patients: Batch) -> None:
        """Make the ensemble's expected events equal those observed, in every bin."""
        parts = (part.expand(self.layout.members, -1, -1) for part in patients.x.split(8192))
        effects = torch.cat([self.over_time(part).mean(0) for part in parts])
        self.baseline[:] = fit_life_table(patients, effects, self.time_functions)

    def readout(self) -> Tensor:
        return self.effects.weight

    def embedding(self, x: Tensor) -> Tensor:
        """(members, patients, width): all that the hazards depend on."""
        return torch.cat([self.encoder(x), ADDITIVE_GAIN * x[..., self.layout.inputs :]], -1)

    def over_time(self, x: Tensor) -> Tensor:
        """Each patient's weights on the time functions, (members, patients, causes, functions)."""
        effects = self.effects(self.encoder(x)).unflatten(-1, (-1, TIME_FUNCTIONS))
        return effects.addcmul(self.additive(x).unsqueeze(-1), pad(self.fading, (1, 0), value=1))

    def logits(self, x: Tensor) -> Tensor:
        """(members, patients, causes, bins)."""
        return self.over_time(x) @ self.time_functions + self.baseline.unsqueeze(1)

    def linear_prior(self, effects: Tensor) -> Tensor:
        steady = effects[..., ::TIME_FUNCTIONS].square().sum(-1)
        return super().linear_prior(effects) + STEADY_RIDGE / 2 * steady

    def prior(self) -> Tensor:
        fading = student(FADING_RIDGE * self.fading.square().sum(-1)).sum((1, 2))
        return super().prior() + self.penalty * fading

    def fit_loss(self, batch: Batch) -> Tensor:
        return hazard_nll(self.logits(batch.x), batch.bin, batch.lived, batch.cause)

    def hazards(self, x: Tensor) -> Tensor:
        return bin_hazards(self.logits(x).mean(0))

    def member_hazards(self, x: Tensor) -> Tensor:
        return bin_hazards(self.logits(x))

    def matrices(self) -> dict[str, Any]:
        """The members' hidden units side by side, and everything linear multiplied out."""
        encoder, readout = self.encoder, self.effects.weight / self.layout.members
        bias = (encoder.output.bias @ readout).sum(0) + self.effects.bias.mean(0)
        over_time = pad(self.fading.mean(0)[0], (1, 0), value=1)
        additive = torch.block_diag(*over_time)[: self.layout.additive * self.layout.causes]
        parts = {
            "hidden": pad(
                encoder.hidden.weight.transpose(0, 1).flatten(1), (0, 0, 0, len(additive))
            ),
            "hidden_bias": encoder.hidden.bias.flatten(),
            "from_hidden": (encoder.output.weight @ readout).flatten(0, 1) * encoder.kept_share,
            "from_inputs": torch.cat([(encoder.skip @ readout).sum(0), additive]),
            "time_functions": self.time_functions,
            "baseline": self.baseline.mean(0) + bias.view_as(over_time) @ self.time_functions,
        }
        return {"link": "softmax"} | {key: part.cpu().numpy() for key, part in parts.items()}


class ConSurvNetwork(HazardNetwork):
    source: Tensor

    def __init__(self, layout: Layout, random: np.random.Generator, contrast: Contrast) -> None:
        super().__init__(layout, random)
        self.contrast = contrast
        additive = layout.additive * layout.causes
        self.projection = Linear(layout.members, WIDTH + additive, WIDTH // 2, random)
        self.swapped = Masks(contrast.swap_share, random)
        source = np.r_[layout.source, np.full(additive, layout.inputs)]
        self.register_buffer("source", torch.tensor(source), persistent=False)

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
        anchor, view = self.projection(self.embedding(both)).chunk(2, 1)
        weights = self.negative_weights(time, cause)
        loss = contrastive_loss(anchor, view, weights, self.contrast.temperature)
        return super().extra_loss(batch) + self.contrast.beta * loss
