"""DeepHit (Lee et al., AAAI 2018): a softmax over time, with a ranking term."""

import numpy as np
from torch import Tensor

from consurv.baselines.ranking import RANK_WEIGHT, ranking_loss
from consurv.baselines.softmax import SoftmaxNetwork, mass_nll
from consurv.model.base import SurvivalEstimator
from consurv.model.batches import Batch
from consurv.model.network import Layout
from consurv.model.training import Network


class DeepHitNetwork(SoftmaxNetwork):
    def fit_loss(self, batch: Batch) -> Tensor:
        mass = self.mass(batch.x)
        likelihood = mass_nll(mass, batch.bin, batch.lived, batch.event)
        return likelihood + RANK_WEIGHT * ranking_loss(mass.cumsum(-1), batch)


class DeepHit(SurvivalEstimator):
    """Discrete-time likelihood plus a pairwise ranking loss on the predicted risks."""

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        return DeepHitNetwork(layout, random)
