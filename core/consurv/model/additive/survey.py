"""Which of many columns deserve a closer look, judged from a fit with none in detail."""

import numpy as np

from consurv.model.additive.fitting import Additive
from consurv.model.additive.screening import MOST_PAIRED, bend_strengths, pair_strengths, strengths
from consurv.model.components import moments, standardise
from consurv.model.sample import Sample


def straight_strengths(fits: list[Additive]) -> np.ndarray:
    """Each column's greatest z² for any cause: the numbers', then the texts'."""
    fit, strength = fits[0], np.max([fit.regression.strength for fit in fits], axis=0)
    texts = [strength[fit.rows[name][0]].max() for name in fit.sample.texts]
    return np.r_[strength[fit.number_rows], texts]


def any_strengths(fits: list[Additive]) -> np.ndarray:
    """The same, counting also a bend, a blank, a change over time or a part in a product."""
    found, sample = straight_strengths(fits), fits[0].sample
    standard, blank = sample.wide[1], np.isnan(sample.values)
    numbers, gapped = slice(len(standard)), np.flatnonzero(blank.any(axis=0))
    codes = np.array([levels.codes for levels in sample.texts.values()], float)
    codes = codes.reshape(-1, len(sample.values)).T
    columns = np.vstack([standard, standardise(codes, *moments(codes)).T])
    for fit in fits:
        likelihood, slopes = fit.regression.likelihood, fit.regression.slopes
        blanks = strengths(blank[:, gapped].T.astype("float32"), slopes.residual, slopes.weight)
        found[gapped] = np.maximum(found[gapped], blanks)
        found[numbers] = np.maximum(found[numbers], bend_strengths(standard, slopes))
        found = np.maximum(found, strengths(columns, *likelihood.over_time(slopes)))
        best = np.argsort(-found)[:MOST_PAIRED]
        pairs = pair_strengths(np.vstack([columns[best], sample.clusters]), slopes)
        found[best] = np.maximum(
            found[best], pairs[: len(best)].max(axis=1) - 2 * np.log(len(best))
        )
    return found


def strongest(
    sample: Sample, strength: np.ndarray, least: float, fewest: int, most: int
) -> set[str]:
    names = [*sample.numbers, *sample.texts]
    count = np.clip(np.count_nonzero(strength > least), fewest, most)
    return {names[index] for index in np.argsort(-strength)[:count]}
