"""The one trainer: stacked members, averaged weights and an early stop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from consurv.model.batches import Batch, Draws
from consurv.model.optimizer import Adam

FEWEST_STEPS = 24
STEPS_A_ROOT = 0.8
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

    def matrices(self) -> dict[str, Any]:
        """Its part of `tables.tables`. Only ConSurv's network and Cox's have them."""
        raise NotImplementedError


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float  # held for half of the steps, then lowered to 0
    batch_size: int

    @classmethod
    def for_cohort(cls, patients: int) -> Schedule:
        """Steps grow with the root of the cohort's size, as does the detail that it can support."""
        steps = max(FEWEST_STEPS, round(STEPS_A_ROOT * patients**0.5))
        batch_size = int(np.clip(patients // 20, 128, 1024))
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
    """Train in place. `splits` gives each member's training and validation rows."""
    device = patients.x.device
    draws = Draws([rows for rows, _ in splits], schedule.batch_size, random)
    size = min(MOST_VALIDATED, *(len(rows) for _, rows in splits))
    held_out = np.stack([random.permutation(rows)[:size] for _, rows in splits])
    validation = patients.take(torch.as_tensor(held_out, device=device))

    network.start(patients)
    optimizer = Adam(network, averaging=max(1 - CHECKS / schedule.steps, 0.75))
    tolerance = CLEARLY_WORSE / held_out.size
    best_loss, kept, setbacks = np.inf, optimizer.average.clone(), 0
    recent = []

    network.train()
    for step in range(1, schedule.steps + 1):
        remaining = 1 - (step - 1) / schedule.steps
        batch = patients.take(draws.next().to(device))
        fit = network.fit_loss(batch)
        loss = (fit + network.extra_loss(batch)).sum()
        optimizer.step(loss, schedule.learning_rate * min(1, 2 * remaining))
        recent.append(fit.detach())
        if (schedule.steps - step) % (schedule.steps // CHECKS):
            continue
        with optimizer.averaged():
            checked = network.eval().fit_loss(validation).mean().item()
        network.train()
        on_check(Check(step, torch.stack(recent).mean().item(), checked))
        recent.clear()
        best_loss = min(best_loss, checked)
        # The latest weights win a near tie: the lowest of a noisy series is mostly luck.
        if checked <= best_loss + tolerance:
            kept, setbacks = optimizer.average.clone(), 0
        elif (setbacks := setbacks + 1) == PATIENCE:
            break

    optimizer.release(kept)
    network.eval().requires_grad_(False)
    network.finish(patients)
