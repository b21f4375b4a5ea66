"""Cox regression with a ridge penalty, with straight or spline effects."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch
from scipy.optimize import minimize
from torch import Tensor
from torch.nn.functional import pad

from consurv.baselines.partial_likelihood import (
    baseline_bins,
    cox_loss,
    fit_baseline,
    proportional_hazard,
    risk_sets,
)
from consurv.errors import InputError
from consurv.model.base import SurvivalEstimator
from consurv.model.batches import Batch, as_batch
from consurv.model.causes import own_inputs
from consurv.model.columns import Basis
from consurv.model.features import Features
from consurv.model.learning import cox_features
from consurv.model.network import Layout
from consurv.model.sample import draw_sample
from consurv.model.training import Check, Network
from consurv.outcome import Outcome

LIGHT_RIDGE = 1.0
AMPLE_EVENTS = 20  # a coefficient, for that ridge
CLEARLY_RELATED = 0.8  # the worth of a patient, below which groups call for more shrinkage
MOST_COMPARED = 20_000  # patients on whom logs are tried


class CoxNetwork(Network):
    coefficients: Tensor
    log_baseline: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.additive = int(layout.additive)
        self.register_buffer("coefficients", torch.zeros(layout.inputs))
        self.register_buffer("log_baseline", torch.zeros(layout.bins))

    def scores(self, x: Tensor) -> Tensor:
        # Not a matrix product, whose rounding would tell identical patients apart.
        # What follows the inputs is the additive part, which counts as it is.
        return (x * pad(self.coefficients, (0, self.additive), value=1)).sum(-1)

    def finish(self, patients: Batch) -> None:
        scores = torch.cat([self.scores(part) for part in patients.x.split(65536)])
        self.log_baseline[:] = fit_baseline(scores, patients, len(self.log_baseline))

    def hazards(self, x: Tensor) -> Tensor:
        return proportional_hazard(self.scores(x[0]), self.log_baseline)

    def matrices(self) -> dict[str, Any]:
        weights = np.r_[self.coefficients.cpu().numpy(), np.ones(self.additive)]
        hazards = np.diff(self.log_baseline.double().exp().cpu().numpy(), prepend=0)
        return {
            "link": "exp",
            "hidden": np.zeros((len(weights), 0)),
            "hidden_bias": np.zeros(0),
            "from_hidden": np.zeros((0, 1)),
            "from_inputs": weights[:, None],
            "time_functions": np.ones((1, len(hazards))),
            "baseline": np.log(np.maximum(hazards, 1e-30))[None],
        }


def likeliest_ridge(score: Tensor, information: Tensor) -> float:
    """The penalty of greatest marginal likelihood, with the log-likelihood quadratic about 0.

    `score` and `information` are its slope and curvature along independent axes.
    """
    ridges = LIGHT_RIDGE * torch.logspace(0, 3, 31, device=score.device).unsqueeze(1)
    evidence = score**2 / (information + ridges) - torch.log1p(information / ridges)
    return ridges[evidence.sum(1).argmax()].item()


@torch.enable_grad()
def solve_cox(
    patients: Batch, inputs: int, ridge: float | None, worth: float = 1.0
) -> tuple[Tensor, float]:
    """The coefficients that minimise the partial likelihood's loss + ridge / 2 * their squares,
    and that minimum. `worth` is as in `Sample`."""
    x, offset = patients.x[:, :inputs], patients.x[:, inputs:].sum(-1)
    sets, events = risk_sets(patients.time, patients.event), max(patients.event.sum().item(), 1)
    if not inputs:
        return x.new_zeros(0), 0.0
    # The Hessian at 0 is close to this. Whitening by it, L-BFGS needs a dozen steps.
    gram = sum(part.T.double() @ part.double() for part in x.split(65536))
    sizes, axes = torch.linalg.eigh(gram / len(x))
    # With few events, or rows that echo each other, a light ridge overfits and is no fair rival.
    if ridge is None and (events < AMPLE_EVENTS * inputs or worth < CLEARLY_RELATED):
        (residuals,) = torch.autograd.grad(cox_loss(offset.requires_grad_(), sets), offset)
        score, information = (residuals @ x).double() @ axes, events * sizes.clamp_min(0)
        ridge = likeliest_ridge(worth * score, worth * information) / worth
    ridge = ridge or LIGHT_RIDGE
    whiten = axes / (sizes + ridge / events).clamp_min(1e-6).sqrt()

    def loss(free: np.ndarray) -> tuple[float, np.ndarray]:
        point = torch.tensor(free, device=x.device, requires_grad=True)
        coefficients = whiten @ point
        penalty = ridge / 2 * coefficients.square().sum()
        value = (cox_loss(x @ coefficients.float() + offset, sets) + penalty) / events
        return value.item(), torch.autograd.grad(value, point)[0].cpu().numpy()

    found = minimize(loss, np.zeros(inputs), jac=True, method="L-BFGS-B", options={"ftol": 1e-11})
    return whiten @ torch.tensor(found.x, device=x.device), found.fun


class CoxPH(SurvivalEstimator):
    """Cox's proportional hazards model (Cox 1972), with Efron's method for tied times.

    Parameters
    ----------
    ridge : the penalty on the coefficients of standardised columns. It is what gives an answer
        under collinearity, separation, or more columns than patients. By default it is 1, or
        chosen by marginal likelihood where there are under 20 events for each coefficient.
    logs : whether skewed numbers are read as logarithms, where together they then fit better.
    """

    basis: ClassVar[Basis] = "linear"
    members = 1

    def __init__(
        self,
        *,
        ridge: float | None = None,
        logs: bool = True,
        random_state: int | None = None,
        device: str = "cpu",
    ) -> None:
        super().__init__(random_state=random_state, device=device)
        self.ridge = ridge
        self.logs = logs

    def _features(
        self, frame: pd.DataFrame, outcome: Outcome, group: np.ndarray | None
    ) -> Features:
        if self.ridge is not None and not self.ridge > 0:
            raise InputError(f"ridge must be above 0, not {self.ridge!r}.")
        sample = draw_sample(frame, outcome, group)
        self._worth = sample.worth
        choices = cox_features(sample, self.basis, self.logs, ordinary=self.ridge is not None)
        if len(choices) == 1:
            return choices[0]
        rows = slice(None, None, -(-len(frame) // MOST_COMPARED))
        frame, outcome = frame.iloc[rows], outcome.take(rows).cause_specific()

        def loss(candidate: Features) -> float:
            x = own_inputs(torch.as_tensor(candidate.transform(frame)), len(candidate.center), 0)
            patients = as_batch(x, outcome, np.array([0, outcome.time.max() + 1]), 1.0)
            return solve_cox(patients, len(candidate.center), self.ridge)[1]

        return min(choices, key=loss)

    def _bins(self, outcome: Outcome) -> int:
        return baseline_bins(outcome)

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
        coefficients = network.get_buffer("coefficients")
        coefficients.copy_(solve_cox(patients, len(coefficients), self.ridge, self._worth)[0])
        network.finish(patients)


class SplineCox(CoxPH):
    """CoxPH with a four-knot restricted cubic spline on each number column."""

    basis: ClassVar[Basis] = "spline"
