"""Adam (Kingma and Ba 2015) with a running average of the weights, on one flat vector.

torch.optim takes longer to start than a study's networks take to train.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

MOMENTUM, SQUARE_MOMENTUM = 0.9, 0.999


class Adam:
    def __init__(self, network: nn.Module, averaging: float) -> None:
        self.parameters, self.averaging, self.steps = list(network.parameters()), averaging, 0
        self.weights = nn.utils.parameters_to_vector(self.parameters).detach()
        nn.utils.vector_to_parameters(self.weights, self.parameters)  # as views of it
        self.average = self.weights.clone()
        self.mean, self.square = torch.zeros_like(self.weights), torch.zeros_like(self.weights)

    def step(self, loss: Tensor, learning_rate: float) -> None:
        parts = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        gradient = torch.cat([part.reshape(-1) for part in parts])
        self.steps += 1
        self.mean.lerp_(gradient, 1 - MOMENTUM)
        self.square.lerp_(gradient.square_(), 1 - SQUARE_MOMENTUM)
        unbias = (1 - SQUARE_MOMENTUM**self.steps) ** 0.5 / (1 - MOMENTUM**self.steps)
        self.weights.addcdiv_(
            self.mean, self.square.sqrt().add_(1e-9), value=-learning_rate * unbias
        )
        self.average.lerp_(self.weights, 1 - self.averaging)

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """The network has the averaged weights for a while."""
        latest = self.weights.clone()
        self.weights.copy_(self.average)
        with torch.no_grad():
            yield
        self.weights.copy_(latest)

    def release(self, weights: Tensor) -> None:
        """Leave the network with these weights, each in memory of its own."""
        self.weights.copy_(weights)
        for parameter in self.parameters:
            parameter.data = parameter.data.clone()
