"""Cox's partial likelihood and baseline hazard, shared by the Cox models and DeepSurv."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from consurv.model.batches import Batch
from consurv.model.rounding import FEWEST
from consurv.outcome import Outcome

MOST_BASELINE_BINS = 128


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
    return (sets.event * (_at_risk(scores, sets).log() - scores)).sum(-1)


def baseline_bins(outcome: Outcome) -> int:
    """As many as leave several events in each."""
    return min(max(int((~outcome.censored).sum()) // FEWEST, 3), MOST_BASELINE_BINS)


def fit_baseline(scores: Tensor, patients: Batch, bins: int) -> Tensor:
    """The log of the cumulative baseline hazard at the end of each bin.

    It takes ties as the likelihood does. Breslow's would understate the risk where they are many.
    """
    sets = risk_sets(patients.time, patients.event)
    top = scores.max()
    at_risk = _at_risk((scores - top)[sets.order].double(), sets)
    jumps = torch.bincount(patients.bin[sets.order], sets.event / at_risk, minlength=bins)
    return jumps.cumsum(0).clamp_min(1e-30).log() - top


def proportional_hazard(scores: Tensor, log_baseline: Tensor) -> Tensor:
    # The cap keeps a wild input from overflowing; survival is 0 long before it.
    so_far = (scores[:, None, None] + log_baseline).double().clamp_max(20).exp()
    return pad(so_far, (1, 0)).diff()


def _at_risk(scores: Tensor, sets: RiskSets) -> Tensor:
    """The sum of exp(score) over each sorted patient's risk set, less the tied events spent."""
    remaining = pad(scores.exp().flip(-1).cumsum(-1).flip(-1), (0, 1))
    at_risk = remaining.gather(-1, sets.first).lerp(remaining.gather(-1, sets.after), sets.spent)
    return at_risk.clamp_min(1e-300)
