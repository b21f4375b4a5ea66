"""The model in words, for a methods paragraph."""

from consurv.model.base import SurvivalEstimator
from consurv.model.contrast import DONORS, Contrast
from consurv.model.features import MOST_NUMBERS
from consurv.model.network import WIDTH


def describe_model(contrast: Contrast) -> str:
    return (
        "ConSurv (Lee, Park and Lee, NeurIPS 2024) is a discrete-time hazard network. Numbers were "
        "rank-transformed and encoded piecewise, categories were one-hot encoded, and blanks were "
        "set to the training mean with an indicator; principal components stand in for number "
        f"columns where there are more than {MOST_NUMBERS}. An ensemble of "
        f"{SurvivalEstimator.members} networks, each with a linear path and one hidden layer of "
        f"{WIDTH} units, was trained on the likelihood plus an outcome-weighted contrastive term "
        f"(β = {contrast.beta:g}, σ = {contrast.sigma:g} and margin = {contrast.margin:g} of the "
        f"95th-percentile follow-up, {contrast.swap_share:.0%} of columns swapped in from "
        f"{DONORS[contrast.donor]}, temperature {contrast.temperature:g}). Ridge and "
        "group-lasso penalties of fixed size shrank the effects, and training stopped early if "
        "the fit to patients set aside within the fold clearly worsened."
    )
