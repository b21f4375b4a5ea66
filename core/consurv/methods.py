"""The methods by name. Their classes are imported on demand, since torch is slow to import."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from consurv.model.base import SurvivalEstimator

# name -> (module, class)
METHODS = {
    "ConSurv": ("consurv.model.estimator", "ConSurv"),
    "CoxPH": ("consurv.baselines.cox", "CoxPH"),
    "Spline Cox": ("consurv.baselines.cox", "SplineCox"),
    "NLL": ("consurv.baselines.ablations", "NLL"),
    "NLL + NCE": ("consurv.baselines.ablations", "NLLNCE"),
    "NLL + Rank": ("consurv.baselines.ablations", "NLLRank"),
    "DeepSurv": ("consurv.baselines.deepsurv", "DeepSurv"),
    "DeepHit": ("consurv.baselines.deephit", "DeepHit"),
    "DRSA": ("consurv.baselines.drsa", "DRSA"),
    "DCS": ("consurv.baselines.dcs", "DCS"),
    "X-CAL": ("consurv.baselines.xcal", "XCAL"),
}
MAIN = "ConSurv"
COX_MODELS = ("CoxPH", "Spline Cox")
ABLATIONS = ("NLL", "NLL + NCE", "NLL + Rank")


def estimator_class(name: str) -> type[SurvivalEstimator]:
    module, attribute = METHODS[name]
    return getattr(import_module(module), attribute)
