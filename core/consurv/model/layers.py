"""Layers that hold every ensemble member on a leading axis: (members, patients, width)."""

import numpy as np
import torch
from torch import Tensor, nn


def uniform(random: np.random.Generator, bound: float, *shape: int) -> Tensor:
    return torch.from_numpy(random.uniform(-bound, bound, shape).astype("float32"))


class Linear(nn.Module):
    def __init__(
        self, members: int, inputs: int, outputs: int, random: np.random.Generator, gain: float = 1
    ) -> None:
        super().__init__()
        self.weight = nn.Parameter(uniform(random, gain / inputs**0.5, members, inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(members, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x, self.weight)


class Masks:
    """Random 0/1 masks, cut from one long strip: drawing fresh ones costs more than the layers."""

    def __init__(self, share: float, random: np.random.Generator) -> None:
        self.share, self.random = share, random
        self.strip = torch.empty(0)

    def like(self, x: Tensor) -> Tensor:
        size = x.numel()
        if len(self.strip) < 2 * size:
            drawn = self.random.random(2 * size, dtype=np.float32) < self.share
            self.strip = torch.from_numpy(drawn).to(x)
        start = int(self.random.integers(len(self.strip) - size))
        return self.strip[start : start + size].view(x.shape)


class Encoder(nn.Module):
    """One ReLU layer beside a linear path, so that a linear effect is the easiest to learn."""

    kept_share: Tensor

    def __init__(self, members: int, inputs: int, width: int, random: np.random.Generator) -> None:
        super().__init__()
        self.hidden = Linear(members, inputs, width, random)
        self.output = Linear(members, width, width, random)
        self.skip = nn.Parameter(uniform(random, 1 / inputs**0.5, members, inputs, width))
        self.kept = Masks(1.0, random)
        self.register_buffer("kept_share", torch.ones(1))

    def set_dropout(self, dropout: float) -> None:
        self.kept = Masks(1 - dropout, self.kept.random)
        self.kept_share.fill_(1 - dropout)

    def forward(self, x: Tensor) -> Tensor:
        x = x[..., : self.skip.shape[1]]
        hidden = self.hidden(x).relu()
        hidden = hidden * (self.kept.like(hidden) if self.training else self.kept_share)
        return torch.baddbmm(self.output(hidden), x, self.skip)
