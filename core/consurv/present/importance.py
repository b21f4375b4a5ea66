"""What matters to ConSurv, in tables and sentences."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from consurv.explain.importance import EffectCurve, Importance
from consurv.inference.hazard_ratios import HazardRatios
from consurv.words import counted, number_in_words

EFFECT_HELP = (
    "The held-out risk if everyone had this value and kept their others (partial dependence). "
    "It shows an association that the model learnt, not the effect of a treatment."
)


def importance_help(results: Sequence[Importance], sampled: int, predictors: pd.DataFrame) -> str:
    text = (
        "How much worse held-out patients are ranked when one predictor is shuffled among them "
        "(permutation importance), with 95% intervals. Predictors that carry the same "
        "information cover for each other, so each can look unimportant."
    )
    if sampled < len(predictors):
        text += f" Measured on a sample of {counted(sampled, 'patient')}."
    if len(results) < predictors.shape[1]:
        text += (
            f" Of {predictors.shape[1]:,} predictors, the {len(results)} that follow the "
            "predicted risk most closely were shuffled."
        )
    return text


def importance_numbers(results: Sequence[Importance]) -> pd.DataFrame:
    rows = [(one.name, one.fall.value, one.fall.low, one.fall.high) for one in results]
    return pd.DataFrame(rows, columns=["predictor", "fall_in_c", "low", "high"])


def over_time_help(curve: EffectCurve) -> str:
    first, second = (
        value if curve.is_category else number_in_words(value)
        for value in curve.values[list(curve.contrasted)]
    )
    return (
        f"The rate of the event with {curve.name} at {second}, against {first}. A line that "
        "moves towards 1 is an effect that fades, which a single ratio hides."
    )


def cox_ratio(curve: EffectCurve, ratios: HazardRatios) -> float | None:
    """The adjusted ratio for the two values that `curve` contrasts, if there is one."""
    own = [one for one in ratios.adjusted if one.predictor == curve.name]
    first, second = curve.values[list(curve.contrasted)]
    if not own or curve.is_category == (own[0].per is not None):
        return None
    if own[0].per is not None:
        steps = np.log2(second / first) if own[0].doubling else (second - first) / own[0].per
        return own[0].ratio and own[0].ratio ** steps
    by_level = {own[0].reference: 1.0} | {one.level: one.ratio for one in own}
    below, above = by_level.get(first), by_level.get(second)
    return above / below if above and below else None
