"""The one trainer: stacked members, averaged weights and an early stop."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from consurv.model.batches import Batch, Draws

MOST_VALIDATED = 4096


class Network(nn.Module):
    """What the trainer and the estimators need from a method. Losses are one a member."""

    def start(self, patients: Batch) -> None:
        """Set what is known before the first step, such as the life table."""

    def fit_loss(self, batch: Batch) -> Tensor:
        """The loss that decides when to stop."""
        raise NotImplementedError

    def extra_loss(self, batch: Batch) -> Tensor | float:
        """What training adds to the fit loss."""
        return 0.0

    def finish(self, patients: Batch) -> None:
        """Estimate what needs the final weights, such as a baseline hazard."""

    def cumulative_hazard(self, x: Tensor) -> Tensor:
        """The ensemble's (patients, bins), at each bin's end, for x (members, patients, inputs)."""
        raise NotImplementedError


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    batch_size: int
    most_steps: int
    check_every: int
    patience: int  # checks without a gain
    averaging: float = 0.9


@dataclass(frozen=True)
class Check:
    """The fit loss part-way through training."""

    step: int
    training: float
    validation: float


def train(
    network: Network,
    patients: Batch,
    splits: list[tuple[np.ndarray, np.ndarray]],
    schedule: Schedule,
    random: np.random.Generator,
    on_check: Callable[[Check], None],
) -> None:
    """Train in place. `splits` gives each member's training and validation rows.

    Members share nothing but the stopping point, so the members of several folds can be
    stacked in one call.
    """
    device = patients.x.device
    draws = Draws([rows for rows, _ in splits], schedule.batch_size, random)
    size = min(MOST_VALIDATED, *(len(rows) for _, rows in splits))
    held_out = np.stack([random.permutation(rows)[:size] for _, rows in splits])
    validation = patients.take(torch.as_tensor(held_out, device=device))

    network.start(patients)
    average = copy.deepcopy(network).eval().requires_grad_(False)
    weights, averaged = list(network.parameters()), list(average.parameters())
    update_average = get_ema_multi_avg_fn(schedule.averaging)
    optimizer = torch.optim.AdamW(weights, schedule.learning_rate, fused=True)
    best_loss, best_step, best = np.inf, 0, [weight.clone() for weight in averaged]
    recent = torch.zeros(len(splits), device=device)

    network.train()
    for step in range(1, schedule.most_steps + 1):
        batch = patients.take(draws.next().to(device))
        fit = network.fit_loss(batch)
        optimizer.zero_grad()
        (fit + network.extra_loss(batch)).sum().backward()
        optimizer.step()
        update_average(averaged, weights, step)
        recent += fit.detach()
        if step % schedule.check_every:
            continue
        loss = average.fit_loss(validation).mean().item()
        on_check(Check(step, recent.mean().item() / schedule.check_every, loss))
        recent.zero_()
        if loss < best_loss - 1e-4:
            best_loss, best_step, best = loss, step, [weight.clone() for weight in averaged]
        elif step - best_step >= max(schedule.patience * schedule.check_every, best_step // 4):
            break

    network.eval().requires_grad_(False)
    for weight, value in zip(weights, best, strict=True):
        weight.copy_(value)
    network.finish(patients)
