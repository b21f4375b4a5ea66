"""ConSurv's losses (Lee, Park and Lee, NeurIPS 2024), as means over the patient axis.

Any leading axes, such as ensemble members, are kept.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize, softplus


def at_bin(values: Tensor, bin: Tensor) -> Tensor:
    """Each patient's own entry of `values` (..., patients, bins)."""
    return values.gather(-1, bin.unsqueeze(-1)).squeeze(-1)


def exposure(lived: Tensor, bins: int) -> Tensor:
    """The share of each bin for which a patient is at risk, (..., patients, bins)."""
    return (lived.unsqueeze(-1) - torch.arange(bins, device=lived.device)).clamp_(0, 1)


def hazard_nll(logits: Tensor, bin: Tensor, lived: Tensor, event: Tensor) -> Tensor:
    """Negative log-likelihood of the hazards sigmoid(`logits`), shaped (..., patients, bins).

    An event adds -log(1 - hazard) for its own bin too; subtracting the logit makes that
    term -log(hazard).
    """
    survived = (softplus(logits) * exposure(lived, logits.shape[-1])).sum(-1)
    return (survived - event * at_bin(logits, bin)).mean(-1)


def outcome_weights(time: Tensor, event: Tensor, sigma: float, margin: float) -> Tensor:
    """How surely two patients' outcomes differ, (..., patients, patients), from 0 to 1.

    A pair counts if both had the event, or if one's event came more than `margin` before
    the other's censoring.
    """
    later = time.unsqueeze(-2) - time.unsqueeze(-1)  # [i, j]: how much later j is than i
    needed = (margin * (1 - event)).unsqueeze(-2)
    comparable = (later - needed).sign_().relu_().mul_(event.unsqueeze(-1))
    weight = (1 - later.abs_().div_(-sigma).exp_()).mul_(comparable)
    return weight + weight.mT


def similar_outcome(time: Tensor, event: Tensor) -> Tensor:
    """Pair patients off in order of outcome, and give each one's partner, (..., patients).

    `time` is in horizons. A censoring counts as an event one horizon later, and the last of an
    odd number is their own partner.
    """
    order = (time + 1 - event).argsort(stable=True)
    return order.gather(-1, (order.argsort() ^ 1).clamp_max(time.shape[-1] - 1))


def contrastive_loss(anchor: Tensor, view: Tensor, weights: Tensor, temperature: float) -> Tensor:
    """SNCE: pull each anchor to its own view, and push it from the others' by `weights`.

    `anchor` and `view` are (..., patients, width); `weights` has a zero diagonal. Weights
    are scaled to a mean of 1 over an anchor's negatives, and an anchor with none adds 0.
    """
    anchor, view = normalize(anchor, dim=-1) / temperature, normalize(view, dim=-1)
    negatives = weights.shape[-1] - 1
    importance = weights * (negatives / weights.sum(-1, keepdim=True).clamp_min(1e-12))
    pushed = ((anchor @ view.mT).exp() * importance).sum(-1)
    return torch.log1p(pushed * (-(anchor * view).sum(-1)).exp()).mean(-1)
