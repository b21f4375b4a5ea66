"""Competing events for a method that knows one cause: fit it once a cause, then combine."""

import numpy as np
import torch
from torch import Tensor, nn

from consurv.model.training import Network
from consurv.outcome import Outcome


class CauseSpecific(Network):
    """One network a cause. Their hazards together give the risks."""

    def __init__(self, networks: list[Network]) -> None:
        super().__init__()
        self.networks = networks
        self.causes = nn.ModuleList(networks)

    def hazards(self, x: Tensor) -> Tensor:
        return torch.cat([network.hazards(x) for network in self.networks], -2)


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
