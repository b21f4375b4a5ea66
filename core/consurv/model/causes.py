"""Competing events for a method that knows one cause: fit it once a cause, then combine."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from consurv.model.training import Network
from consurv.outcome import Outcome


class CauseSpecific(Network):
    """One network a cause. Their hazards together give the risks."""

    def __init__(self, networks: list[Network], inputs: int) -> None:
        super().__init__()
        self.networks, self.inputs = networks, inputs
        self.causes = nn.ModuleList(networks)

    def hazards(self, x: Tensor) -> Tensor:
        networks = enumerate(self.networks)
        return torch.cat([one.hazards(own_inputs(x, self.inputs, k)) for k, one in networks], -2)

    def matrices(self) -> dict[str, Any]:
        """For networks with no hidden layer."""
        parts = [network.matrices() for network in self.networks]
        weights = np.hstack([part["from_inputs"] for part in parts])
        weights = np.vstack([weights[: self.inputs], *map(np.diag, weights[self.inputs :])])
        return parts[0] | {
            "hidden": np.zeros((len(weights), 0)),
            "from_hidden": np.zeros((0, len(parts))),
            "from_inputs": weights,
            "baseline": np.vstack([part["baseline"] for part in parts]),
        }


def own_inputs(x: Tensor, inputs: int, cause: int) -> Tensor:
    """The inputs, and of the additive part only one cause's, counted from 0."""
    return torch.cat([x[..., :inputs], x[..., inputs + cause : inputs + cause + 1]], -1)


def censor_others(outcome: Outcome, cause: int) -> Outcome:
    """One cause, with the others as censorings.

    Where times are coarse, an event of another cause at the same time is as likely to have come
    first as second. So every second one leaves at the time before.
    """
    own = outcome.cause == cause
    tied = np.flatnonzero(~own & ~outcome.censored & np.isin(outcome.time, outcome.time[own]))
    first = tied[np.argsort(outcome.time[tied], kind="stable")][::2]
    times, time = np.unique(np.r_[0.0, outcome.time]), outcome.time.copy()
    time[first] = times[np.maximum(np.searchsorted(times, time[first]) - 1, 0)]
    return Outcome(time, own.astype(np.int8))
