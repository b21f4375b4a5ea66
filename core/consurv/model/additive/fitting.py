"""The additive part of one cohort: its terms laid out, fitted for each cause and read back."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from consurv.model.additive.design import Design
from consurv.model.additive.likelihood import Likelihood
from consurv.model.additive.prior import Kind
from consurv.model.additive.screening import MOST_PAIRED, pair_strengths, strengths
from consurv.model.additive.solver import Regression
from consurv.model.additive.terms import LEVEL_SCALE, Terms, indicators
from consurv.model.features import Product
from consurv.model.frames import Levels

FEW_LEVELS = 12
FIRST_ROUNDS, LATER_ROUNDS = 4, 4
STRONG = 8.0  # z²
MOST_PRODUCTS = 30  # of each kind, in one search
SEARCHES = 3


@dataclass(frozen=True, eq=False)
class Candidates:
    """Columns in detail, and the rest as a straight effect a number and an effect a level."""

    detailed: dict[str, Terms]
    components: np.ndarray  # (components, patients)
    numbers: np.ndarray  # (columns, patients), standardised
    texts: dict[str, Levels]
    whole: bool = False  # every column is in detail, so none was picked for its outcomes


class Additive:
    """One cause's fit."""

    def __init__(self, candidates: Candidates, likelihood: Likelihood) -> None:
        detailed, texts = candidates.detailed.values(), list(candidates.texts.values())
        # Among many levels, effects share a variance, and any one may also stand out alone.
        many = [column for column in texts if len(column.texts) > FEW_LEVELS]
        terms = [term for column in detailed for term in column.kinds]
        sizes = [term[1] for term in terms]
        self.straight = np.repeat([term[0] == Kind.STRAIGHT for term in terms], sizes).astype(bool)
        own = np.vstack([candidates.numbers[:0], *(column.regressors for column in detailed)])
        self.shared = _shared_axes(
            own[self.straight] if candidates.whole else own[:0], self.straight.sum()
        )
        terms += [(Kind.SHARED, 1)] * self.shared.shape[1]
        terms += [(Kind.COMPONENT, 1)] * len(candidates.components)
        terms += [(Kind.STRAIGHT, 1)] * len(candidates.numbers)
        for column in texts:
            terms += [(Kind.LEVEL if column in many else Kind.STRAIGHT, 1)] * len(column.texts)
        terms += [(Kind.STRAIGHT, len(column.texts)) for column in many]
        kind, size = np.array(terms, int).reshape(-1, 2).T
        dense = [own, self.shared.T @ own[self.straight], candidates.components, candidates.numbers]
        design = Design(np.vstack(dense), indicators(texts + many, len(likelihood.event)))
        self.fit = Regression(likelihood, design, np.repeat(np.arange(len(kind)), size), kind)
        self.fit.unlisted[[Kind.CURVE, Kind.KINK]] = len(candidates.numbers)
        self.candidates, self.pairs = candidates, np.empty((0, 2), int)
        self.fit.run(FIRST_ROUNDS)

    def refine(self, inputs: np.ndarray, columns: np.ndarray, all_columns: int) -> None:
        """Look for products among `inputs`, (inputs, patients), whose `columns` are names.

        Bends and products are likelier where a column has a clear straight effect.
        """
        fit, strong = self.fit, set()
        for name, rows in self._detailed_rows().items():
            terms = np.unique(fit.term[rows])
            straight = fit.kind[fit.term[rows]] == Kind.STRAIGHT
            if fit.strength[rows][straight].sum() - straight.sum() > STRONG - 1 + 2 * np.log(
                max(all_columns / 30, 1)
            ):
                strong.add(name)
                fit.kind[terms] += np.isin(fit.kind[terms], [Kind.CURVE, Kind.KINK])
        clear = np.array([name in strong for name in columns], int)
        kind = np.triu(Kind.PRODUCT + clear[:, None] + clear) * (columns[:, None] != columns)
        # The columns were picked from more, whose pairs had their chance too.
        others = max(min(all_columns, MOST_PAIRED) - len(self.candidates.detailed), 0)
        unseen = others * np.array([others / 2 + (1 - clear).sum(), clear.sum(), 0])
        for search in range(SEARCHES):
            clearest = self._add_products(inputs, kind, unseen)
            if search and clearest < 4:
                break
            fit.run(LATER_ROUNDS)
            if self.fit.strength[: len(self.pairs)].max(initial=0) < 2 * STRONG:
                break
        fit.step()

    def effects(self) -> dict[str, np.ndarray]:
        """The effect at each knot or level, for detailed columns and for the other texts."""
        coefficients, start = self.fit.coefficients.copy(), len(self.pairs)
        own, shared = _slices(start, [len(self.straight), self.shared.shape[1]])
        coefficients[own][self.straight] += self.shared @ coefficients[shared]
        found = {
            name: self.candidates.detailed[name].table @ coefficients[rows]
            for name, rows in self._detailed_rows().items()
        }
        for name, rows in self.level_rows():
            column, own = self.candidates.texts[name], LEVEL_SCALE * self.fit.coefficients[rows]
            found[name] = found.get(name, 0) + own - np.average(own, weights=column.counts)
        return found

    def wide_rows(self) -> tuple[slice, slice]:
        """Where the components and the other numbers are among the regressors."""
        end = len(self.fit.design.dense)
        middle = end - len(self.candidates.numbers)
        return slice(middle - len(self.candidates.components), middle), slice(middle, end)

    def level_rows(self) -> list[tuple[str, slice]]:
        texts = list(self.candidates.texts.items())
        texts += [(name, column) for name, column in texts if len(column.texts) > FEW_LEVELS]
        rows = _slices(len(self.fit.design.dense), [len(column.texts) for _, column in texts])
        return [(name, own) for (name, _), own in zip(texts, rows, strict=True)]

    def products(self, cause: int, scale: np.ndarray) -> list[Product]:
        """Those that matter, for inputs that are `scale` times those searched."""
        effects = self.fit.coefficients[: len(self.pairs)]
        return [
            Product(first, second, cause, float(effect / (scale[first] * scale[second])))
            for (first, second), effect in zip(self.pairs.tolist(), effects, strict=True)
            if abs(effect) > 1e-3
        ]

    def relevance(
        self, inputs: np.ndarray, columns: np.ndarray, all_columns: int
    ) -> dict[str, float]:
        """How surely each of `columns` matters in any way, from 0 to 1."""
        fit = self.fit
        over_time = strengths(inputs, *fit.likelihood.over_time(fit.slopes))
        sure = expit(over_time / 2 - 1 - np.log(all_columns))
        np.maximum.at(sure, self.pairs, fit.shrinkage[: len(self.pairs), None])
        rows = dict(self.level_rows()) | self._detailed_rows()
        return {
            name: max(
                sure[columns == name].max(), fit.shrinkage[fit.term[rows[name]]].max(initial=0)
            )
            for name in set(columns)
        }

    def _detailed_rows(self) -> dict[str, slice]:
        detailed = self.candidates.detailed
        rows = _slices(len(self.pairs), [len(column.regressors) for column in detailed.values()])
        return dict(zip(detailed, rows, strict=True))

    def _add_products(self, inputs: np.ndarray, kind: np.ndarray, unseen: np.ndarray) -> float:
        """Take in the likeliest. Returns how far the best z² stands above what chance gives."""
        strength, clearest = pair_strengths(inputs, self.fit.slopes), -np.inf
        kind[tuple(self.pairs.T)] = 0
        for one, more in enumerate(unseen, Kind.PRODUCT):
            pairs = np.argwhere(kind == one)
            excess = strength[tuple(pairs.T)] - 2 * np.log(len(pairs) + more + 1)
            best = np.argsort(-excess)[:MOST_PRODUCTS]
            best = best[excess[best] > -7]
            self.fit.unlisted[one] = len(pairs) + more - len(best)
            if len(best):
                first, second = pairs[best].T
                variance = np.where(excess[best] > 0, 0.05, 0.002)
                self.fit.prepend(inputs[first] * inputs[second], np.full(len(best), one), variance)
                self.pairs = np.vstack([pairs[best], self.pairs])
                clearest = max(clearest, excess.max())
        return clearest


def _shared_axes(regressors: np.ndarray, count: int) -> np.ndarray:
    """(count, axes). Columns that vary together tend to act together."""
    if len(regressors) < 2:
        return np.zeros((count, 0), "float32")
    covariance = regressors @ regressors.T / regressors.shape[1]
    sizes, axes = np.linalg.eigh(covariance)
    excess = sizes - 1.1 * covariance.diagonal().mean()
    return axes[:, excess > 0] * np.sqrt(excess[excess > 0])


def _slices(start: int, sizes: list[int]) -> list[slice]:
    ends = (start + np.cumsum(sizes, dtype=int)).tolist()
    return [slice(end - size, end) for end, size in zip(ends, sizes, strict=True)]
