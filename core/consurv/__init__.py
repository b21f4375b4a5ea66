"""Contrastive survival learning. `ConSurv` and its rivals are scikit-learn estimators."""

from typing import TYPE_CHECKING

from consurv.methods import METHODS, estimator_class

if TYPE_CHECKING:
    from consurv.baselines.ablations import NLL, NLLNCE, NLLRank
    from consurv.baselines.cox import CoxPH, SplineCox
    from consurv.baselines.dcs import DCS
    from consurv.baselines.deephit import DeepHit
    from consurv.baselines.deepsurv import DeepSurv
    from consurv.baselines.drsa import DRSA
    from consurv.baselines.xcal import XCAL
    from consurv.model.estimator import ConSurv

__all__ = [
    "DCS",
    "DRSA",
    "NLL",
    "NLLNCE",
    "XCAL",
    "ConSurv",
    "CoxPH",
    "DeepHit",
    "DeepSurv",
    "NLLRank",
    "SplineCox",
]


def __getattr__(attribute: str) -> type:
    for name, (_, class_name) in METHODS.items():
        if class_name == attribute:
            return estimator_class(name)
    raise AttributeError(f"module 'consurv' has no attribute {attribute!r}")
