"""The additive part of one cohort: its terms laid out, fitted for each cause and read back."""

from dataclasses import dataclass

import numpy as np

from consurv.model.additive.design import Block, Design
from consurv.model.additive.likelihood import Likelihood
from consurv.model.additive.prior import Kind
from consurv.model.additive.solver import Regression
from consurv.model.additive.tally import FEWEST_FINDINGS, number_findings, text_finding
from consurv.model.additive.terms import LEVEL_SCALE, Terms, indicators
from consurv.model.components import varimax
from consurv.model.frames import Levels
from consurv.model.sample import ALL_DETAILED, Sample
from consurv.model.timegrid import bin_edges, bins_for

FEW_LEVELS = 12
ROUNDS = 4
STRONG = 7.0  # z² less its degrees of freedom, among up to 30 columns
BENDS = [Kind.CURVE, Kind.KINK]


@dataclass(frozen=True, eq=False)
class Additive:
    """One cause's fit, and where each column is among its regressors.

    Those are the columns in detail, their shared axes, the components, the other numbers, the
    other texts' levels, the tally of findings if there is one, and last any products.
    """

    regression: Regression
    sample: Sample
    detailed: dict[str, Terms]
    rows: dict[str, list[slice]]  # of the detailed columns and the other texts
    shared: np.ndarray  # (detailed regressors, axes)
    component_rows: slice
    number_rows: slice
    tally: np.ndarray  # its weight on each regressor before it; empty if there is none

    @property
    def coefficients(self) -> np.ndarray:
        """With the effects of the tally and the shared axes handed to their columns."""
        coefficients, (own, axes) = self.regression.coefficients.copy(), self.shared.shape
        coefficients[: len(self.tally)] += self.tally * coefficients[len(self.tally)]
        coefficients[:own] += self.shared @ coefficients[own : own + axes]
        return coefficients

    def effects(self) -> dict[str, np.ndarray]:
        """The effect at each knot or level of every column in `rows`."""
        coefficients, found = self.coefficients, {}
        for name, rows in self.rows.items():
            summed = sum((coefficients[part] for part in rows[1:]), coefficients[rows[0]])
            if name in self.detailed:
                found[name] = self.detailed[name].table @ summed
            else:
                mean = summed @ self.sample.texts[name].counts / len(self.sample.values)
                found[name] = LEVEL_SCALE * (summed - mean)
        return found

    def slopes(self) -> np.ndarray:
        """Each standardised number's straight effect, beyond any that `effects` gives."""
        coefficients = self.coefficients
        slopes = self.sample.wide[0].axes @ coefficients[self.component_rows]
        brief = np.array([name not in self.detailed for name in self.sample.numbers], bool)
        slopes[brief] += coefficients[self.number_rows]
        return slopes

    def rows_of(self, name: str | int) -> slice:
        """A column's last regressors, or those of the component with this number."""
        if isinstance(name, str):
            return self.rows[name][-1]
        return slice(self.component_rows.start + name, self.component_rows.start + name + 1)

    def shrinkage(self, rows: slice) -> np.ndarray:
        return self.regression.shrinkage[self.regression.term[rows]]

    def bends(self, name: str) -> bool:
        """Whether a detailed number's effect is clearly not straight."""
        rows = self.rows[name][0]
        bent = self.regression.kind[self.regression.term[rows]] != Kind.STRAIGHT
        return bool(self.shrinkage(rows)[bent].max(initial=0) > 0.5)

    def favour_strong_columns(self) -> set[str | int]:
        """Those with a clear straight effect, whose bends are from now on more readily believed."""
        fit, least = self.regression, STRONG + 2 * np.log(max(len(self.sample.names) / 30, 1))
        strong: set[str | int] = {
            *np.flatnonzero(fit.strength[self.component_rows] > STRONG + 3).tolist()
        }
        for name in self.detailed:
            rows = self.rows[name][0]
            straight = fit.kind[fit.term[rows]] == Kind.STRAIGHT
            if (fit.strength[rows][straight] - 1).sum() > least:
                strong.add(name)
                terms = np.unique(fit.term[rows])
                fit.kind[terms] += np.isin(fit.kind[terms], BENDS)
        return strong


def fit_additive(sample: Sample, detailed: dict[str, Terms]) -> list[Additive]:
    """A fit for each cause. Columns not in detail get a straight effect, or an effect a level."""
    assert sample.outcome is not None
    patients = len(sample.outcome)
    terms = [term for column in detailed.values() for term in column.kinds]
    components = numbers = np.empty((0, patients), "float32")
    own = np.vstack([numbers, *(column.regressors for column in detailed.values())])
    straight = np.repeat([kind == Kind.STRAIGHT for kind, _ in terms], [size for _, size in terms])
    # Columns that were picked for their outcomes must not vouch for each other.
    whole = len(sample.names) <= ALL_DETAILED
    shared = _shared_axes(own, straight.astype(bool) & whole)
    if brief := [j for j, name in enumerate(sample.numbers) if name not in detailed]:
        components, numbers = sample.clusters, sample.wide[1][brief if detailed else slice(None)]
    terms += [(Kind.SHARED, 1)] * shared.shape[1] + [(Kind.COMPONENT, 1)] * len(components)
    terms += [(Kind.STRAIGHT, 1)] * len(numbers)
    dense = np.vstack([own, shared.T @ own, components, numbers])

    texts = [(name, column) for name, column in sample.texts.items() if name not in detailed]
    for _, column in texts:
        terms += [(Kind.LEVEL if _has_many(column) else Kind.STRAIGHT, 1)] * len(column.texts)
    # Among many levels, effects also share a variance.
    many = [(name, column) for name, column in texts if _has_many(column)]
    terms += [(Kind.STRAIGHT, len(column.texts)) for _, column in many]
    rows: dict[str, list[slice]] = {}
    _place(rows, 0, [(name, len(column.regressors)) for name, column in detailed.items()])
    _place(rows, len(dense), [(name, len(column.texts)) for name, column in texts + many])
    first_number = len(dense) - len(numbers)
    wide_rows = slice(first_number - len(components), first_number), slice(first_number, len(dense))

    design = Design(
        Block.of(dense), Block.of(indicators([one for _, one in texts + many], patients))
    )
    tally = _findings(sample, detailed, rows, len(design))
    tally[wide_rows[1]] = number_findings(numbers)
    if np.count_nonzero(tally) >= FEWEST_FINDINGS:
        count = design.scores(tally).sum(axis=0, keepdims=True)
        spread = max(count.std(), 0.1)
        design = Design(*design.blocks, Block.of((count - count.mean()) / spread))
        tally, terms = tally / spread, [*terms, (Kind.TALLY, 1)]
    else:
        tally = tally[:0]
    kind, size = np.array(terms, int).reshape(-1, 2).T
    edges, fits = bin_edges(sample.outcome, bins_for(sample.outcome)), []
    for cause in range(1, sample.outcome.causes + 1):
        likelihood = Likelihood(sample.outcome, cause, edges, sample.censored_weight, sample.worth)
        regression = Regression(likelihood, design, np.repeat(np.arange(len(kind)), size), kind)
        regression.unlisted[BENDS] = len(numbers)
        regression.run(ROUNDS)
        fits.append(Additive(regression, sample, detailed, rows, shared, *wide_rows, tally))
    return fits


def _findings(
    sample: Sample, detailed: dict[str, Terms], rows: dict[str, list[slice]], size: int
) -> np.ndarray:
    """The tally's weights on the regressors of the columns in `rows`."""
    weights = np.zeros(size)
    for name, (own, *_) in rows.items():
        if name not in sample.texts:
            weights[own][:1] = number_findings(detailed[name].regressors[:1])
        elif name not in detailed:
            weights[own] = text_finding(sample.texts[name]) / LEVEL_SCALE
        elif (finding := text_finding(sample.texts[name])).any():
            centred = finding - np.average(finding, weights=sample.texts[name].counts)
            weights[own] = np.linalg.lstsq(detailed[name].table, centred)[0]
    return weights


def _has_many(column: Levels) -> bool:
    return len(column.texts) > FEW_LEVELS


def _shared_axes(regressors: np.ndarray, among: np.ndarray) -> np.ndarray:
    """(regressors, axes). Columns that vary together tend to act together."""
    if among.sum() < 2:
        return np.zeros((len(regressors), 0), "float32")
    covariance = regressors[among] @ regressors[among].T / regressors.shape[1]
    sizes, axes = np.linalg.eigh(covariance)
    excess = sizes - 1.1 * covariance.diagonal().mean()
    shared = np.zeros((len(regressors), np.count_nonzero(excess > 0)), "float32")
    loadings = axes[:, excess > 0] * np.sqrt(excess[excess > 0])
    shared[among] = loadings @ varimax(loadings) if loadings.shape[1] > 1 else loadings
    return shared


def _place(rows: dict[str, list[slice]], start: int, sizes: list[tuple[str, int]]) -> None:
    for name, size in sizes:
        rows.setdefault(name, []).append(slice(start, start + size))
        start += size
