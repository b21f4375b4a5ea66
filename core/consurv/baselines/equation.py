"""A fitted Cox model as an equation in the columns' own units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from consurv.baselines.cox import CoxPH
from consurv.model.columns import NumberColumn, TextColumn
from consurv.model.components import CLIP
from consurv.model.features import Features


@dataclass(frozen=True)
class Term:
    """Its value times a coefficient is added to a cause's score.

    A "number" term's value is its `formula`, with x for the column, and 0 for a blank. The others
    are 1 or 0: the column is this `level`, is "blank", or is an "unseen" level that no term names.
    """

    column: str
    kind: Literal["number", "level", "blank", "unseen"]
    coefficients: tuple[float, ...]  # one a cause
    formula: str = ""  # such as "x", "log(max(x, 0.1))" or "max(x - 45, 0)^3"
    level: str = ""


@dataclass(frozen=True, eq=False)
class Equation:
    """A cause's cumulative hazard is its baseline times exp(its constant + its terms).

    The baseline is straight between `times`, and flat after them. With one cause the risk is
    1 - exp(-cumulative hazard). With more, each step's fall in exp(-their sum) is shared among the
    causes in proportion to their hazards in that step.
    """

    terms: tuple[Term, ...]
    constants: tuple[float, ...]
    times: np.ndarray
    baseline: np.ndarray  # (causes, times)


def equation(estimator: CoxPH) -> Equation:
    """A text column's first level is its reference, with coefficients of 0."""
    features, matrices = estimator.features_, estimator.network_.matrices()
    weights = matrices["from_inputs"][: len(features.center)] * features.scale[:, None]
    terms: list[Term] = []
    constants, start = np.zeros(estimator.causes_), 0
    for column in features.columns:
        if isinstance(column, NumberColumn):
            end = start + 1 + max(len(column.bends) - 2, 0) + column.flag_blanks
            own, constant = _number(column, weights[start:end], features.center[start:end])
        else:
            end = start + len(column.levels) + column.flag_blanks
            own, constant = _text(column, weights[start:end], features.center[start:end])
        terms, constants, start = terms + own, constants + constant, end
    own, constant = _clipped(features)
    baseline = np.insert(np.exp(matrices["baseline"]).cumsum(axis=1), 0, 0, axis=1)
    return Equation((*terms, *own), _each(constants + constant), estimator.edges_, baseline)


def _number(
    column: NumberColumn, weights: np.ndarray, center: np.ndarray
) -> tuple[list[Term], np.ndarray]:
    x = "x"
    if column.log:
        low, shift = column.log
        x = f"log(max(x, 0) + {shift:g})" if shift else f"log(max(x, {low:g}))"
    terms = [Term(column.name, "number", _each(weights[0]), x)]
    curved = len(weights) - column.flag_blanks
    if curved > 1:
        # The restricted cubics, multiplied out into one cube for each knot.
        knots, own = np.array(column.bends), weights[1:curved]
        last = np.stack([knots[:-2] - knots[-1], knots[-2] - knots[:-2]]) / (knots[-1] - knots[-2])
        cubes = np.vstack([own, last @ own]) / (knots[-1] - knots[0]) ** 3
        for knot, cube in zip(column.bends, cubes, strict=True):
            shifted = f"{x} {'-' if knot >= 0 else '+'} {abs(knot):.10g}"
            terms.append(Term(column.name, "number", _each(cube), f"max({shifted}, 0)^3"))
    blank = center[:curved] @ weights[:curved] + weights[curved:].sum(axis=0)
    return [*terms, Term(column.name, "blank", _each(blank))], -center @ weights


def _text(
    column: TextColumn, weights: np.ndarray, center: np.ndarray
) -> tuple[list[Term], np.ndarray]:
    known = [level or None for level in column.levels] + [""] * column.flag_blanks
    effects = dict(zip(known, weights - center @ weights, strict=True))
    effects |= dict(zip(column.effect_levels, np.array(column.effects), strict=True))
    effects.pop(None, None)
    nothing = np.zeros(weights.shape[1])
    blank = effects.pop("", nothing)
    reference = next(iter(effects.values()), nothing)
    terms = [
        Term(column.name, "level", _each(effect - reference), level=str(level))
        for level, effect in effects.items()
    ]
    terms.append(Term(column.name, "blank", _each(blank - reference)))
    return [*terms, Term(column.name, "unseen", _each(-reference))], reference


def _clipped(features: Features) -> tuple[list[Term], np.ndarray]:
    """The shrunk straight effects of a wide table's numbers."""
    wide = features.components
    if wide is None or wide.effects is None:
        return [], np.zeros(1)
    slopes, terms = wide.effects / wide.spread[:, None], []
    for name, mean, spread, slope in zip(wide.names, wide.mean, wide.spread, slopes, strict=True):
        if slope.any():
            formula = f"min(max(x, {mean - CLIP * spread:.8g}), {mean + CLIP * spread:.8g})"
            terms += [
                Term(name, "number", _each(slope), formula),
                Term(name, "blank", _each(slope * mean)),
            ]
    return terms, -wide.mean @ slopes


def _each(values: np.ndarray) -> tuple[float, ...]:
    return tuple((values + 0.0).tolist())
