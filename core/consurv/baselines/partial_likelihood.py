"""Cox's partial likelihood and Breslow's baseline, shared by the Cox models and DeepSurv."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from consurv.model.batches import Batch

BASELINE_BINS = 128


@dataclass(frozen=True, eq=False)
class RiskSets:
    """Patients sorted by time, events first at a tie. Every field is (..., patients)."""

    order: Tensor
    event: Tensor
    first: Tensor  # where the patient's tie starts
    after: Tensor  # where its events end
    spent: Tensor  # the share of those events that come earlier in the order


def risk_sets(time: Tensor, event: Tensor) -> RiskSets:
    events_first = event.argsort(dim=-1, descending=True, stable=True)
    time, by_time = time.gather(-1, events_first).sort(dim=-1, stable=True)
    order = events_first.gather(-1, by_time)
    event = event.gather(-1, order)
    first, end = torch.searchsorted(time, time), torch.searchsorted(time, time, right=True)
    so_far = pad(event.long().cumsum(-1), (1, 0))
    tied = so_far.gather(-1, end) - so_far.gather(-1, first)
    rank = torch.arange(time.shape[-1], device=time.device) - first
    return RiskSets(order, event, first, first + tied, rank * event.double() / tied.clamp_min(1))


def cox_loss(scores: Tensor, sets: RiskSets) -> Tensor:
    """Negative log partial likelihood with Efron's correction for ties, summed over events."""
    scores = scores.gather(-1, sets.order).double()
    scores = scores - scores.detach().amax(-1, keepdim=True)
    remaining = _remaining(scores)
    at_risk = remaining.gather(-1, sets.first).lerp(remaining.gather(-1, sets.after), sets.spent)
    return (sets.event * (at_risk.clamp_min(1e-300).log() - scores)).sum(-1)


def log_breslow(scores: Tensor, patients: Batch, bins: int) -> Tensor:
    """The log of Breslow's cumulative baseline hazard at the end of each bin."""
    sets = risk_sets(patients.time, patients.event)
    top = scores.max()
    at_risk = _remaining((scores - top)[sets.order].double())[sets.first].clamp_min(1e-300)
    jumps = torch.bincount(patients.bin[sets.order], sets.event / at_risk, minlength=bins)
    return jumps.cumsum(0).log() - top


def proportional_hazard(scores: Tensor, log_baseline: Tensor) -> Tensor:
    # The cap keeps a wild input from overflowing; survival is 0 long before it.
    return (scores.unsqueeze(-1) + log_baseline).clamp_max(20).exp()


def _remaining(scores: Tensor) -> Tensor:
    """The sum of exp(score) from each position to the end, and a last 0."""
    return pad(scores.exp().flip(-1).cumsum(-1).flip(-1), (0, 1))
