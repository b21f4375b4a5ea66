"""ConSurv with its contrastive term removed or replaced."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from consurv.baselines.ranking import RANK_WEIGHT, ranking_loss
from consurv.model.batches import Batch
from consurv.model.contrast import PAPER_SWAP_SHARE
from consurv.model.estimator import ConSurv, EmbeddingEstimator
from consurv.model.losses import any_cause
from consurv.model.network import ConSurvNetwork, HazardNetwork, Layout
from consurv.model.training import Network


class EqualWeightsNetwork(ConSurvNetwork):
    def negative_weights(self, time: Tensor, cause: Tensor) -> Tensor:
        return 1 - torch.eye(time.shape[-1], device=time.device)


class RankedNetwork(HazardNetwork):
    def extra_loss(self, batch: Batch) -> Tensor:
        risk = 1 - torch.exp(-softplus(any_cause(self.logits(batch.x))).cumsum(-1))
        return super().extra_loss(batch) + RANK_WEIGHT * ranking_loss(risk, batch)


class NLL(EmbeddingEstimator):
    """ConSurv's network trained on the likelihood alone."""

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        return HazardNetwork(layout, random)


class NLLNCE(ConSurv):
    """ConSurv with a contrastive term that is blind to outcomes.

    Every negative weighs alike, and donors are random whatever `donor` says. Since most of a
    stranger's values would be no view of the patient, at most the paper's share is swapped.
    """

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        swap_share = min(self.swap_share, PAPER_SWAP_SHARE)
        blind = replace(self._contrast(), donor="random", swap_share=swap_share)
        return EqualWeightsNetwork(layout, random, blind)


class NLLRank(EmbeddingEstimator):
    """ConSurv's network trained on the likelihood and DeepHit's ranking term."""

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        return RankedNetwork(layout, random)
