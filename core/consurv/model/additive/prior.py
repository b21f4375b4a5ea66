"""Empirical Bayes: how large each term's effect may be, learnt from all terms of its kind.

A term is one regressor, or several that share a variance. Each kind of term has a mixture over
`VARIANCES`, which starts from a default and is fitted to the terms' evidence.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

VARIANCES = np.r_[0, 16 / 3.0 ** np.arange(13, -1, -1)]
DEFAULT_STRENGTH = 12  # the default weighs as much as this many terms
EM_STEPS = 5
SHIFTS = np.array([0, -2.4, -1.6, -0.8, 0.8, 1.6, 2.4])  # of a typical variance, in its `doubt`
SPARSER = 0.4  # times as many terms matter, with larger effects
FLOORS = np.arange(1, 8)  # places in `VARIANCES`, for a small effect in every column
FLOOR_CHANCE = 0.15  # of each, against no shift
MOST_FLOOR = 2.5  # the variance of all those small effects together


class Kind(IntEnum):
    STRAIGHT = 0
    COMPONENT = 1
    LEVEL = 2  # one level that stands out among many
    CURVE = 3  # a gentle bend, or a trend over levels
    STRONG_CURVE = 4  # the same in a column with a clear straight effect
    KINK = 5
    STRONG_KINK = 6
    PRODUCT = 7  # of two inputs with no clear effect of their own
    HALF_STRONG_PRODUCT = 8
    STRONG_PRODUCT = 9
    SHARED = 10  # a direction along which several columns vary together
    TALLY = 11  # the number of a patient's findings


class Default(NamedTuple):
    """At most this share and this number of a kind's terms matter, with a typical variance."""

    share: float
    most: float
    variance: float
    spread: float = 1.2  # of the log variance among terms
    doubt: float = 0.0  # of the typical log variance among cohorts


DEFAULTS = {
    Kind.STRAIGHT: Default(1.0, 20, 0.014, 1.0, 0.5),
    Kind.COMPONENT: Default(0.6, 64, 0.3, 1.2, 1.0),
    Kind.SHARED: Default(1.0, 64, 0.01, 0.6, 0.7),
    Kind.TALLY: Default(0.5, 1, 0.03),
    Kind.LEVEL: Default(0.05, 1, 0.3),
    Kind.CURVE: Default(0.2, 3, 0.005),
    Kind.STRONG_CURVE: Default(0.5, 5, 0.01),
    Kind.KINK: Default(0.05, 1, 0.005),
    Kind.STRONG_KINK: Default(0.1, 2, 0.01),
    Kind.PRODUCT: Default(0.005, 0.2, 0.02),
    Kind.HALF_STRONG_PRODUCT: Default(0.01, 0.2, 0.02),
    Kind.STRONG_PRODUCT: Default(0.05, 0.3, 0.01),
}


def default_mixtures(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For this number of terms of each kind: (defaults, kinds, variances), and their log chances.

    The first is the plain default. The others shift its typical variance, let fewer terms
    matter, or give every other straight term a small effect all the same.
    """
    share, most, variance, spread, doubt = np.array([DEFAULTS[kind] for kind in Kind]).T[..., None]
    distance = (np.log(VARIANCES[1:] / variance) - SHIFTS[:, None, None] * doubt) / spread
    slab = (1 + distance**2 / 4) ** -2.5  # heavy tails let a very strong effect through
    slab *= np.minimum(share, most / np.maximum(terms[:, None], 1)) / slab.sum(-1, keepdims=True)
    shifted = np.concatenate([1 + 1e-9 - slab.sum(-1, keepdims=True), slab], axis=-1)
    sparser = shifted * SPARSER
    sparser[..., 0] += 1 - SPARSER
    floored = np.repeat(shifted[:1], len(FLOORS), axis=0)
    floored[np.arange(len(FLOORS)), Kind.STRAIGHT, FLOORS] += floored[:, Kind.STRAIGHT, 0]
    floored[:, Kind.STRAIGHT, 0] = 0
    possible = VARIANCES[FLOORS] * terms[Kind.STRAIGHT] < MOST_FLOOR
    chances = np.r_[
        -(SHIFTS**2) / 2,
        -((SHIFTS - 2) ** 2) / 2 - 1,
        np.where(possible, np.log(FLOOR_CHANCE), -np.inf),
    ]
    return np.concatenate([shifted, sparser, floored]), chances


def choose_variances(
    score: np.ndarray,
    information: np.ndarray,
    temper: np.ndarray,
    term: np.ndarray,
    kind: np.ndarray,
    unlisted: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's variance, and its shrinkage: from 0 for no effect to 1 for an unshrunk one.

    `score` and `information` are each regressor's, given all the others, and count for
    `temper` of their face value as evidence. `unlisted` counts the terms of each kind that were
    looked at and left out.
    """
    gain = np.outer(VARIANCES, temper * information)
    each = (np.outer(VARIANCES, (temper * score) ** 2) / (1 + gain) - np.log1p(gain)) / 2
    starts = np.flatnonzero(np.diff(term, prepend=-1))
    evidence = np.add.reduceat(each, starts, axis=1)
    likelihood = np.exp(np.maximum(evidence - evidence.max(axis=0), -100))

    terms = np.bincount(kind, minlength=len(Kind)) + unlisted
    defaults, chances = default_mixtures(terms)
    fits = np.zeros(defaults.shape[:2])
    for one in (Kind.STRAIGHT, Kind.COMPONENT, Kind.SHARED):
        fits[:, one] = np.log(defaults[:, one] @ likelihood[:, kind == one]).sum(axis=1)
    default = (softmax(fits + chances[:, None], axis=0)[..., None] * defaults).sum(axis=0)
    settled = (DEFAULT_STRENGTH + unlisted[:, None]) * default
    posterior = np.empty_like(likelihood)
    for one in np.unique(kind):
        own, mixture = likelihood[:, kind == one], default[one]
        for _ in range(EM_STEPS):
            mixture = mixture * (own @ (1 / (mixture @ own))) + settled[one]
        posterior[:, kind == one] = own * mixture[:, None] / (mixture @ own)
    # The one variance that shrinks as much as the mixture does on average.
    typical = np.add.reduceat(information**2, starts) / np.add.reduceat(information, starts)
    shrinkage = 1 - (posterior / (1 + np.outer(VARIANCES, typical))).sum(axis=0)
    return np.clip(shrinkage / (1 - shrinkage) / typical, 1e-8, VARIANCES[-1]), shrinkage
