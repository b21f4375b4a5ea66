"""The paper's four losses on a plain network: no additive part, penalty or ensemble."""

from collections.abc import Callable

import numpy as np
from torch import Tensor, nn

from benchmarks.peers import Method, ours
from consurv.baselines.ablations import EqualWeightsNetwork, RankedNetwork
from consurv.model.batches import Batch
from consurv.model.contrast import PAPER_SWAP_SHARE
from consurv.model.estimator import ConSurv
from consurv.model.layers import Linear
from consurv.model.network import WIDTH, ConSurvNetwork, HazardNetwork, Layout
from consurv.model.training import Check, Network, Schedule, train

SCHEDULE = Schedule(steps=360, learning_rate=0.003, batch_size=64)


class Perceptron(nn.Sequential):
    """Two ReLU layers and an output layer."""

    def __init__(self, layout: Layout, random: np.random.Generator) -> None:
        first, second, last = (
            Linear(1, size, WIDTH, random) for size in (layout.inputs, WIDTH, WIDTH)
        )
        super().__init__(first, nn.ReLU(), second, nn.ReLU(), last)

    def set_dropout(self, dropout: float) -> None:
        """It has none."""


def plain(kind: type[HazardNetwork], beta: float = 0.0) -> Method:
    class Unpenalised(kind):  # type: ignore[valid-type, misc]
        def prior(self) -> Tensor | float:
            return 0.0

    class Plain(ConSurv):
        basis, members = "linear", 1

        def _network(self, layout: Layout, random: np.random.Generator) -> Network:
            contrast = [self._contrast()] if issubclass(kind, ConSurvNetwork) else []
            network = Unpenalised(layout, random, *contrast)
            network.encoder = Perceptron(layout, random)
            return network

        def _fit_network(
            self,
            network: Network,
            patients: Batch,
            fold: np.ndarray,
            random: np.random.Generator,
            on_check: Callable[[Check], None],
        ) -> None:
            checked, fitted = np.split(random.permutation(len(fold)), [len(fold) // 5])
            train(network, patients, [(fitted, checked)], SCHEDULE, random, on_check)

    return ours(Plain, beta=beta, donor="random", swap_share=PAPER_SWAP_SHARE)


PLAIN = {
    "NLL": plain(HazardNetwork),
    "NLL + Rank": plain(RankedNetwork),
    **{f"NLL + NCE, β {beta}": plain(EqualWeightsNetwork, beta) for beta in (0.1, 1)},
    **{f"ConSurv, β {beta}": plain(ConSurvNetwork, beta) for beta in (0.1, 1)},
}
