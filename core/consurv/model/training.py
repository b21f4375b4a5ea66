"""The one trainer: stacked members, averaged weights and an early stop."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from consurv.model.batches import Batch, Draws

FEWEST_STEPS = 60
STEPS_A_ROOT = 2.5
LEARNING_RATE = 0.03
CHECKS = 12
PATIENCE = 3  # checks in a row that are clearly worse than the best
CLEARLY_WORSE = 4.0  # in the loss summed over the validation patients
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

    def hazards(self, x: Tensor) -> Tensor:
        """The ensemble's (patients, causes, bins), for x (members, patients, inputs)."""
        raise NotImplementedError


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float  # held for half of the steps, then lowered to 0
    batch_size: int

    @classmethod
    def for_cohort(cls, patients: int) -> "Schedule":
        """Steps grow with the root of the cohort's size, as does the detail that it can support."""
        steps = max(FEWEST_STEPS, round(STEPS_A_ROOT * patients**0.5))
        batch_size = int(np.clip(patients // 100, 256, 1024))
        return cls(steps, LEARNING_RATE * (FEWEST_STEPS / steps) ** 0.5, batch_size)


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
    update_average = get_ema_multi_avg_fn(max(1 - 2 * CHECKS / schedule.steps, 0.5))
    optimizer = torch.optim.AdamW(weights, schedule.learning_rate, fused=True)
    tolerance = CLEARLY_WORSE / held_out.size
    best_loss, kept, setbacks = np.inf, [weight.clone() for weight in averaged], 0
    recent = []

    network.train()
    for step in range(1, schedule.steps + 1):
        remaining = 1 - (step - 1) / schedule.steps
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * min(1, 2 * remaining)
        batch = patients.take(draws.next().to(device))
        fit = network.fit_loss(batch)
        optimizer.zero_grad()
        (fit + network.extra_loss(batch)).sum().backward()
        optimizer.step()
        update_average(averaged, weights, step)
        recent.append(fit.detach())
        if (schedule.steps - step) % (schedule.steps // CHECKS):
            continue
        loss = average.fit_loss(validation).mean().item()
        on_check(Check(step, torch.stack(recent).mean().item(), loss))
        recent.clear()
        best_loss = min(best_loss, loss)
        # The latest weights win a near tie: the lowest of a noisy series is mostly luck.
        if loss <= best_loss + tolerance:
            kept, setbacks = [weight.clone() for weight in averaged], 0
        elif (setbacks := setbacks + 1) == PATIENCE:
            break

    network.eval().requires_grad_(False)
    for weight, value in zip(weights, kept, strict=True):
        weight.copy_(value)
    network.finish(patients)
