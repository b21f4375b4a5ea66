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


def any_cause(logits: Tensor) -> Tensor:
    """The logit of an event of any cause, (..., bins), from `logits` (..., causes, bins)."""
    return logits.squeeze(-2) if logits.shape[-2] == 1 else logits.logsumexp(-2)


def bin_hazards(logits: Tensor) -> Tensor:
    """Each cause's hazard summed over each bin, shaped like `logits`."""
    return softplus(any_cause(logits)).unsqueeze(-2) * logits.softmax(-2)


def hazard_nll(logits: Tensor, bin: Tensor, lived: Tensor, cause: Tensor) -> Tensor:
    """Negative log-likelihood of `logits`, (..., patients, causes, bins).

    In each bin a softmax chooses between the causes and no event, whose logit is 0. An event is
    first counted as surviving its own bin; subtracting its logit makes that term its own.
    """
    bins = logits.shape[-1]
    survived = (softplus(any_cause(logits)) * exposure(lived, bins)).sum(-1)
    own = at_bin(logits.flatten(-2), (cause - 1).clamp_min(0) * bins + bin)
    return (survived - (cause > 0) * own).mean(-1)


def outcome_weights(time: Tensor, cause: Tensor, sigma: float, margin: float) -> Tensor:
    """How surely two patients' outcomes differ, (..., patients, patients), from 0 to 1.

    A pair counts if both had an event, or if one's event came more than `margin` before
    the other's censoring. Events of two different causes differ whatever their times.
    """
    event = (cause > 0).to(time.dtype)
    later = time.unsqueeze(-2) - time.unsqueeze(-1)  # [i, j]: how much later j is than i
    needed = (margin * (1 - event)).unsqueeze(-2)
    comparable = (later - needed).sign_().relu_().mul_(event.unsqueeze(-1))
    weight = (1 - later.abs_().div_(-sigma).exp_()).mul_(comparable)
    weight = weight + weight.mT
    if cause.max() > 1:
        both = event.unsqueeze(-1) * event.unsqueeze(-2)
        weight = weight.maximum(both * (cause.unsqueeze(-1) != cause.unsqueeze(-2)))
    return weight


def similar_outcome(time: Tensor, cause: Tensor) -> Tensor:
    """Pair patients off in order of outcome, and give each one's partner, (..., patients).

    `time` is in horizons. A censoring counts as the event one horizon later, competing causes
    keep to themselves, and the last of an odd number is their own partner.
    """
    order = (time + torch.where(cause > 0, 100 * (cause - 1), 1)).argsort(stable=True)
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
