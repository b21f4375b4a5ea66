"""Training patients as tensors, and each ensemble member's draws from them."""

from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor

from consurv.model.timegrid import locate
from consurv.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Batch:
    """All patients, shaped (patients, ...), or a draw of them, shaped (members, patients, ...)."""

    x: Tensor
    time: Tensor  # in units of the horizon, so that days and years give the same model
    event: Tensor  # 1.0 for an event of any cause, or 0.0
    cause: Tensor  # 0 censored, 1 the event, 2 and up competing
    bin: Tensor
    position: Tensor  # the time in bins: 2.5 is half-way through the third
    lived: Tensor  # bins at risk: an event counts its whole bin, a censoring its share

    def take(self, rows: Tensor) -> Batch:
        tensors = (getattr(self, field.name) for field in fields(self))
        flat = rows.reshape(-1)
        return Batch(*(t.index_select(0, flat).unflatten(0, rows.shape) for t in tensors))


def as_batch(x: Tensor, outcome: Outcome, edges: np.ndarray, unit: float) -> Batch:
    time, event = outcome.time, ~outcome.censored
    index, share = locate(edges, time)

    def floats(values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=x.device)

    return Batch(
        x=x,
        time=floats(time / unit),
        event=floats(event),
        cause=torch.as_tensor(outcome.cause.astype(np.int64), device=x.device),
        bin=torch.as_tensor(index, device=x.device),
        position=floats(index + share),
        lived=floats(index + np.where(event, 1.0, share)),
    )


class Draws:
    """Endless batches of row numbers, (members, size); each member passes through its own rows."""

    def __init__(self, rows: list[np.ndarray], size: int, random: np.random.Generator) -> None:
        self.rows, self.random = rows, random
        self.length = min(len(own) for own in rows)
        # Equal batches that use up a pass, so that few patients are dropped from it.
        self.size = self.length // -(-self.length // size)
        self.waiting: list[Tensor] = []

    def next(self) -> Tensor:
        if not self.waiting:
            used = self.length - self.length % self.size
            order = np.stack([self.random.permutation(own)[:used] for own in self.rows])
            self.waiting = list(torch.from_numpy(order).split(self.size, dim=1))
        return self.waiting.pop()
