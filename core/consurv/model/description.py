"""The model in words, for a methods paragraph."""

from consurv.model.base import SurvivalEstimator
from consurv.model.contrast import DONORS, Contrast
from consurv.model.network import WIDTH


def describe_model(contrast: Contrast) -> str:
    return (
        "ConSurv (Lee, Park and Lee, NeurIPS 2024) is a discrete-time hazard network. Numbers were "
        "rank-transformed, categories were one-hot encoded, and blanks were set to the training "
        "mean with an indicator. First an additive part was fitted, with a straight effect and "
        "bends for each predictor and products of pairs, each shrunk by empirical Bayes. An "
        f"ensemble of {SurvivalEstimator.members} networks, each with a linear path and one hidden "
        f"layer of {WIDTH} units, then learnt what was left, such as effects that change over "
        "time. It was trained on the likelihood plus an outcome-weighted contrastive term "
        f"(β = {contrast.beta:g}, σ = {contrast.sigma:g} and margin = {contrast.margin:g} of the "
        f"95th-percentile follow-up, {contrast.swap_share:.0%} of columns swapped in from "
        f"{DONORS[contrast.donor]}, temperature {contrast.temperature:g}). Ridge and "
        "group-lasso penalties of fixed size shrank the networks, and training stopped early if "
        "the fit to patients set aside within the fold clearly worsened."
    )
