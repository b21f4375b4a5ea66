"""The rivals' losses against pycox, lifelines or a calculation by hand."""

from math import exp, log

import numpy as np
import pandas as pd
import pytest
import torch

from consurv.baselines import dcs
from consurv.baselines.drsa import drsa_loss
from consurv.baselines.partial_likelihood import cox_loss, risk_sets
from consurv.baselines.ranking import ranking_loss
from consurv.baselines.softmax import mass_nll
from consurv.baselines.xcal import calibration_penalty
from consurv.model.batches import Batch

# The references warn of their own deprecations when imported.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
RANDOM = np.random.default_rng(0)
EVENT = torch.tensor(RANDOM.random(40) < 0.6).float()


@pytest.mark.slow
def test_cox_loss_agrees_with_lifelines_under_ties():
    from lifelines import CoxPHFitter

    scores = torch.tensor(RANDOM.normal(size=(3, 40))).float()
    time = torch.tensor(RANDOM.integers(1, 8, size=(3, 40))).float()
    scores -= time / 2
    fits = [
        CoxPHFitter().fit(pd.DataFrame({"score": s, "time": t, "event": EVENT}), "time", "event")
        for s, t in zip(scores, time, strict=True)
    ]
    slopes = torch.tensor([[float(fit.params_["score"])] for fit in fits])
    loss = cox_loss(slopes * scores, risk_sets(time, EVENT.expand(3, -1)))
    assert loss.tolist() == pytest.approx([-fit.log_likelihood_ for fit in fits], rel=1e-5)


@pytest.mark.slow
def test_deephit_losses_agree_with_pycox():
    from pycox.models.data import pair_rank_mat
    from pycox.models.loss import nll_pmf, rank_loss_deephit_single

    logits = torch.tensor(RANDOM.normal(size=(40, 50))).float()
    bins = torch.tensor(RANDOM.permutation(50)[:40])
    mass = torch.nn.functional.pad(logits, (0, 1)).softmax(-1)
    # pycox lets a censored patient live through the whole bin.
    likelihood = mass_nll(mass, bins, bins + 1.0, EVENT)
    assert likelihood.item() == pytest.approx(nll_pmf(logits, bins, EVENT).item(), rel=1e-4)

    pairs = torch.tensor(pair_rank_mat(bins.numpy(), EVENT.numpy()))
    per_pair = rank_loss_deephit_single(logits, bins, EVENT, pairs, sigma=0.1).item()
    batch = Batch(*(part[None] for part in (logits, bins, EVENT, EVENT, bins, bins, bins)))
    assert ranking_loss(mass.cumsum(-1)[None], batch).item() == pytest.approx(40 * per_pair, 1e-4)


def test_drsa_loss():
    hazards = torch.tensor([[0.1, 0.2], [0.4, 0.5]])
    loss = drsa_loss(
        hazards.logit(), torch.tensor([1, 1]), torch.tensor([2.0, 2.0]), torch.tensor([1.0, 0.0])
    )
    died = -0.25 * log(0.9 * 0.2) - 0.75 * log(1 - 0.9 * 0.8)
    assert loss.item() == pytest.approx((died - 0.75 * log(0.6 * 0.5)) / 2)


def test_dcs_loss():
    survival = torch.tensor([[[0.6, 0.3], [0.9, 0.7]]])
    # The first dies in the first bin; the other is censored in the second, which is left out.
    loss = dcs.dcs_loss(survival, torch.tensor([[0, 1]]), torch.tensor([[1.0, 0.0]]))
    score, kernel = (0.6**2 + 0.3**2 + 0.1**2) / 4, exp(-(0.9 - 0.6) / dcs.SIGMA)
    assert loss.item() == pytest.approx(score + dcs.KERNEL_WEIGHT * kernel)


def test_xcal_penalty():
    # An event in the first bin; a censoring at 0.75 spreads 0.2, 0.4, 0.4 over the last three.
    shares = np.array([1, 0, 0, 0, 0, 0, 0, 0.2, 0.4, 0.4]) / 2
    penalty = calibration_penalty(torch.tensor([0.05, 0.75]), torch.tensor([1.0, 0.0]))
    assert penalty.item() == pytest.approx(((shares - 0.1) ** 2).sum(), rel=1e-4)
