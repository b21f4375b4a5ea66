"""Cox regression with a ridge penalty, with straight or spline effects."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from consurv.baselines.partial_likelihood import (
    BASELINE_BINS,
    cox_loss,
    fit_baseline,
    proportional_hazard,
    risk_sets,
)
from consurv.errors import InputError
from consurv.model.base import SurvivalEstimator
from consurv.model.batches import Batch
from consurv.model.columns import Basis
from consurv.model.network import Layout
from consurv.model.training import Check, Network

LIGHT_RIDGE = 1.0
EVENTS_A_COEFFICIENT = 5  # with fewer, a light ridge overfits and is no fair rival


class CoxNetwork(Network):
    coefficients: Tensor
    log_baseline: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.register_buffer("coefficients", torch.zeros(layout.inputs))
        self.register_buffer("log_baseline", torch.zeros(layout.bins))

    def scores(self, x: Tensor) -> Tensor:
        # Not a matrix product, whose rounding would tell identical patients apart.
        return (x * self.coefficients).sum(-1)

    def finish(self, patients: Batch) -> None:
        scores = patients.x @ self.coefficients
        self.log_baseline[:] = fit_baseline(scores, patients, len(self.log_baseline))

    def hazards(self, x: Tensor) -> Tensor:
        return proportional_hazard(self.scores(x[0]), self.log_baseline)


def likeliest_ridge(score: Tensor, information: Tensor) -> float:
    """The penalty of greatest marginal likelihood, with the log-likelihood quadratic about 0.

    `score` and `information` are its slope and curvature along independent axes.
    """
    ridges = LIGHT_RIDGE * torch.logspace(0, 3, 31, device=score.device).unsqueeze(1)
    evidence = score**2 / (information + ridges) - torch.log1p(information / ridges)
    return ridges[evidence.sum(1).argmax()].item()


def solve_cox(patients: Batch, ridge: float | None) -> Tensor:
    """Minimise the partial likelihood's loss + ridge / 2 * |coefficients|², to convergence."""
    x, sets = patients.x, risk_sets(patients.time, patients.event)
    events = max(patients.event.sum().item(), 1)
    # The Hessian at 0 is close to this. Whitening by it, L-BFGS needs a dozen steps.
    gram = sum(part.T.double() @ part.double() for part in x.split(65536))
    sizes, axes = torch.linalg.eigh(gram / len(x))
    if ridge is None and events < EVENTS_A_COEFFICIENT * x.shape[1]:
        zero = x.new_zeros(len(x), requires_grad=True)
        (residuals,) = torch.autograd.grad(cox_loss(zero, sets), zero)
        ridge = likeliest_ridge((residuals @ x).double() @ axes, events * sizes.clamp_min(0))
    ridge = ridge or LIGHT_RIDGE
    whiten = axes / (sizes + ridge / events).clamp_min(1e-6).sqrt()
    free = torch.zeros_like(sizes, requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [free], max_iter=200, tolerance_grad=1e-5, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        coefficients = whiten @ free
        penalty = ridge / 2 * coefficients.square().sum()
        value = (cox_loss(x @ coefficients.float(), sets) + penalty) / events
        value.backward()
        return value.detach()

    optimizer.step(loss)
    return whiten @ free.detach()


class CoxPH(SurvivalEstimator):
    """Cox's proportional hazards model (Cox 1972), with Efron's method for tied times.

    Parameters
    ----------
    ridge : the penalty on the coefficients of standardised columns. It is what gives an answer
        under collinearity, separation, or more columns than patients. By default it is 1, or
        chosen by marginal likelihood where there are under five events for each coefficient.
    """

    basis: ClassVar[Basis] = "linear"
    members = 1

    def __init__(
        self, *, ridge: float | None = None, random_state: int | None = None, device: str = "cpu"
    ) -> None:
        super().__init__(random_state=random_state, device=device)
        self.ridge = ridge

    def _bins(self, events: int) -> int:
        return BASELINE_BINS

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        return CoxNetwork(layout)

    def _fit_network(
        self,
        network: Network,
        patients: Batch,
        fold: np.ndarray,
        random: np.random.Generator,
        on_check: Callable[[Check], None],
    ) -> None:
        if self.ridge is not None and not self.ridge > 0:
            raise InputError(f"ridge must be above 0, not {self.ridge!r}.")
        network.get_buffer("coefficients").copy_(solve_cox(patients, self.ridge))
        network.finish(patients)


class SplineCox(CoxPH):
    """CoxPH with a four-knot restricted cubic spline on each number column."""

    basis: ClassVar[Basis] = "spline"
