"""The ConSurv estimator."""

from typing import Any, cast

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from consurv.model.base import SurvivalEstimator
from consurv.model.contrast import Contrast
from consurv.model.network import WIDTH, ConSurvNetwork, HazardNetwork, Layout
from consurv.model.timegrid import incidence_at
from consurv.model.training import Network


class EmbeddingEstimator(TransformerMixin, SurvivalEstimator):
    """An estimator whose encoder's output is worth looking at."""

    knows_causes = True

    def transform(self, X: Any) -> np.ndarray:
        """The embedding, (patients, members * width): the members' encoders side by side."""
        check_is_fitted(self)
        embed = cast(HazardNetwork, self.network_).embedding
        return self._apply(X, lambda x: embed(x).transpose(0, 1).flatten(1).cpu().numpy())

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        width = self.members * (WIDTH + self.features_.additive)
        return np.array([f"embedding{k}" for k in range(width)], dtype=object)

    def member_incidence(self, X: Any, times: np.ndarray) -> np.ndarray:
        """Each ensemble member's own curves, (members, patients, causes, times)."""

        def curves(x: Tensor) -> np.ndarray:
            hazards = cast(HazardNetwork, self.network_).member_hazards(x).cpu().numpy()
            return incidence_at(self.edges_, hazards.swapaxes(0, 1), times)

        return self._apply(X, curves).swapaxes(0, 1)


class ConSurv(EmbeddingEstimator):
    """Survival curves from a likelihood, on an embedding shaped by outcome-aware contrast.

    Lee, Park and Lee, "Toward a Well-Calibrated Discrimination via Survival Outcome-Aware
    Contrastive Learning", NeurIPS 2024.

    Parameters
    ----------
    beta : weight of the contrastive term beside the likelihood.
    sigma : the gap in time at which two outcomes count as clearly different, as a share of
        the 95th-percentile follow-up.
    margin : how long before a censoring an event must come for the pair to count, as a share
        of the same.
    swap_share : share of a patient's columns taken from another to make the positive view.
    temperature : divides the cosine similarities.
    donor : where the swapped values come from: "similar", a patient with a similar outcome, or
        "random". The paper's positive view is `donor="random", swap_share=0.3`.
    random_state : a seed repeats a fit.
    device : a torch device, such as "cpu" or "cuda".
    """

    def __init__(
        self,
        *,
        beta: float = Contrast.beta,
        sigma: float = Contrast.sigma,
        margin: float = Contrast.margin,
        swap_share: float = Contrast.swap_share,
        temperature: float = Contrast.temperature,
        donor: str = Contrast.donor,
        random_state: int | None = None,
        device: str = "cpu",
    ) -> None:
        super().__init__(random_state=random_state, device=device)
        self.beta = beta
        self.sigma = sigma
        self.margin = margin
        self.swap_share = swap_share
        self.temperature = temperature
        self.donor = donor

    def _contrast(self) -> Contrast:
        return Contrast(
            self.beta, self.sigma, self.margin, self.swap_share, self.temperature, self.donor
        )

    def _network(self, layout: Layout, random: np.random.Generator) -> Network:
        return ConSurvNetwork(layout, random, self._contrast())
