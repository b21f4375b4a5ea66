"""The search for inputs that act together: pairs, and then a third beside a clear pair."""

import numpy as np
import pandas as pd

from consurv.model.additive.fitting import Additive
from consurv.model.additive.prior import Kind
from consurv.model.additive.screening import MOST_PAIRED, pair_strengths, strengths

MOST_PRODUCTS = 20  # of each kind, in one search
SEARCHES, ROUNDS = 3, 3
CLEAR = 16.0  # z²

type Factors = tuple[int, ...]


def add_products(
    fit: Additive, inputs: np.ndarray, columns: np.ndarray, strong: set[str | int]
) -> dict[Factors, int]:
    """Finish `fit` with products of `inputs`, (inputs, patients), whose `columns` are names.

    Returns each product's place among the regressors.
    """
    regression, places = fit.regression, dict[Factors, int]()
    codes = pd.factorize(columns)[0]
    squared = np.flatnonzero([not isinstance(name, str) for name in columns])
    clear = np.array([name in strong for name in columns], int)
    # The columns were picked from more, whose pairs had their chance too.
    others = max(min(len(fit.sample.names), MOST_PAIRED) - len(fit.detailed), 0)
    unseen = others * np.array([others / 2 + (1 - clear).sum(), clear.sum(), 0])
    found: list[Factors] = []
    for search in range(SEARCHES):
        pairs = [factors for factors in found if len(factors) == 2]
        factors = [(index,) for index in range(len(inputs))] + pairs
        rows = np.vstack([inputs, *(_product(inputs, pair) for pair in pairs)])
        strength = pair_strengths(rows, regression.slopes)[: len(inputs)]
        # A product is likelier the more of its two parts have a clear effect of their own.
        kind = np.triu(Kind.PRODUCT + clear[:, None] + np.r_[clear, np.ones(len(pairs), int)])
        kind *= (codes[:, None, None] != codes[[(one[0], one[-1]) for one in factors]]).all(-1)
        # A component has no bends of its own, so it may pair with itself.
        kind[squared, squared] = Kind.STRONG_PRODUCT
        slopes = regression.slopes
        strength[squared, squared] = strengths(inputs[squared] ** 2, slopes.residual, slopes.weight)
        new: dict[Factors, tuple[int, float]] = {}
        for one, more in enumerate(unseen, Kind.PRODUCT):
            first, second = np.nonzero(kind == one)
            excess = strength[first, second] - 2 * np.log(len(first) + more + 1)
            best = np.argsort(-excess)[:MOST_PRODUCTS]
            for at in best[excess[best] > (0 if search else -6)]:
                product = tuple(sorted((int(first[at]), *factors[second[at]])))
                if product not in places:
                    new[product] = one, 0.05 if excess[at] > 0 else 0.002
            regression.unlisted[one] = len(first) + more
        if search and not new:
            break
        if new:
            places |= {product: len(regression.design) + at for at, product in enumerate(new)}
            kinds, variances = zip(*new.values(), strict=True)
            regressors = np.array([_product(inputs, product) for product in new])
            regression.append(regressors, np.array(kinds), np.array(variances))
        regression.run(ROUNDS)
        found = [product for product, place in places.items() if regression.strength[place] > CLEAR]
        if not found:
            break
    regression.step()
    return places


def _product(inputs: np.ndarray, factors: Factors) -> np.ndarray:
    return inputs[list(factors)].prod(axis=0)
