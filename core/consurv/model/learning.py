"""Learning a cohort's features: which columns to take in detail, and their additive part."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from consurv.model.additive.fitting import FEW_LEVELS, Additive, fit_additive
from consurv.model.additive.products import add_products
from consurv.model.additive.screening import strengths
from consurv.model.additive.survey import any_strengths, straight_strengths, strongest
from consurv.model.additive.terms import number_terms, text_terms
from consurv.model.columns import (
    FEWEST_IN_A_LEVEL,
    Basis,
    NumberColumn,
    TextColumn,
    learn_number,
    learn_text,
)
from consurv.model.components import moments
from consurv.model.features import Features, Product, stacked
from consurv.model.sample import ALL_DETAILED, Sample, draw_sample
from consurv.outcome import Outcome

FEWEST_DETAILED, MOST_DETAILED = 8, 200  # columns
MOST_COX_LEVELS, MOST_COX_INPUTS, MOST_COX_CHOSEN = 60, 400, 20
EVENTS_A_COEFFICIENT = 5
RARE_SCALE = 0.25  # under a ridge of 1, the log hazard ratio's prior standard deviation
SCORE_SCALE, COMPONENT_SCALE = 0.75, 2.0
TRUSTED = 4  # in a table of this many columns, the network may lean on every one


@dataclass(frozen=True, eq=False)
class Inputs:
    """Features with no additive part yet, and those inputs that can enter a product."""

    features: Features
    columns: np.ndarray  # each input's name; a component's is its number
    factors: np.ndarray  # which inputs
    size: np.ndarray  # what brings each of them to a spread near 1
    values: np.ndarray  # (factors, patients), at that size


def learn_features(
    frame: pd.DataFrame, outcome: Outcome | None, basis: Basis, group: np.ndarray | None = None
) -> Features:
    """Without an outcome there is no additive part."""
    sample = draw_sample(frame, outcome, group)
    if outcome is None:
        chosen = {*sample.texts, *(sample.numbers if len(sample.numbers) <= MOST_DETAILED else ())}
        return _inputs(sample, _numbers(sample, chosen, basis), chosen, basis).features
    return _for_network(sample) if basis == "rank" else cox_features(sample, basis)[0]


def cox_features(
    sample: Sample, basis: Basis, logs: bool = False, ordinary: bool = False
) -> list[Features]:
    """Ordinary columns if the events can bear them, and the others in the additive part.

    With `logs`, a second choice reads the skewed numbers on the log scale, if there are any.
    `ordinary` keeps as many columns as possible out of the additive part.
    """
    assert sample.outcome is not None
    levels = {name: len(column.texts) for name, column in sample.texts.items()}
    chosen = {name for name in sample.names if levels.get(name, 1) <= MOST_COX_LEVELS}
    most = MOST_DETAILED if ordinary else sample.outcome.events // EVENTS_A_COEFFICIENT
    crowded = len(chosen) > np.clip(most, ALL_DETAILED, MOST_DETAILED)
    crowded |= sum(levels.get(name, 1) for name in chosen) > MOST_COX_INPUTS
    fits = fit_additive(sample, {}) if crowded or len(chosen) < len(sample.names) else []
    if crowded:
        beyond_chance = 2 * np.log(len(sample.names) / 0.05)
        chosen &= strongest(sample, straight_strengths(fits), beyond_chance, 0, MOST_COX_CHOSEN)
    choices = dict.fromkeys(_numbers(sample, chosen, basis, own) for own in sorted({False, logs}))
    found = [_inputs(sample, numbers, chosen, basis).features for numbers in choices]
    return [_with_effects(features, fits, chosen) for features in found] if fits else found


def _for_network(sample: Sample) -> Features:
    chosen = set(sample.names)
    if len(chosen) > ALL_DETAILED:
        strength, least = any_strengths(fit_additive(sample, {})), 2 * np.log(len(chosen)) - 6
        chosen = strongest(sample, strength, least, FEWEST_DETAILED, MOST_DETAILED)
    numbers, values = _numbers(sample, chosen, "rank"), sample.number_columns(chosen)
    detailed = {column.name: number_terms(column, values[column.name]) for column in numbers}
    for name, levels in sample.texts.items():
        if name in chosen and len(levels.texts) <= FEW_LEVELS:
            detailed[name] = text_terms(levels)
    fits = fit_additive(sample, detailed)
    strong = [fit.favour_strong_columns() for fit in fits]
    inputs = _inputs(sample, _with_shapes(numbers, fits), chosen, "rank")
    names = inputs.columns[inputs.factors]
    places = [add_products(fit, inputs.values, names, strong[k]) for k, fit in enumerate(fits)]

    # Under the network's one penalty, an input's scale says how large an effect it may have.
    relevance = np.max([_relevance(fit, inputs, places[k]) for k, fit in enumerate(fits)], axis=0)
    trust = np.sqrt(np.minimum(TRUSTED / len(sample.names) + relevance, 1))
    to_size = inputs.size / trust[inputs.factors]
    products = [
        Product(
            tuple(inputs.factors[list(own)].tolist()), k, float(effect * to_size[list(own)].prod())
        )
        for k, fit in enumerate(fits)
        for own, place in places[k].items()
        if abs(effect := fit.regression.coefficients[place]) > 1e-3
    ]
    scale = inputs.features.scale * trust
    return _with_effects(
        replace(inputs.features, scale=scale, products=tuple(products)), fits, set()
    )


def _numbers(
    sample: Sample, chosen: set[str], basis: Basis, logs: bool = False
) -> tuple[NumberColumn, ...]:
    values = sample.number_columns(chosen)
    return tuple(learn_number(name, own, basis, logs) for name, own in values.items())


def _with_shapes(
    numbers: tuple[NumberColumn, ...], fits: list[Additive]
) -> tuple[NumberColumn, ...]:
    """A column whose effect clearly bends gains that effect as an input, such as a threshold."""
    shapes: dict[str, tuple[float, ...]] = {}
    for fit in reversed(fits):
        bent = [column.name for column in numbers if fit.bends(column.name)]
        effects = fit.effects() if bent else {}
        shapes |= {name: tuple(effects[name][:-1].tolist()) for name in bent}
    return tuple(replace(column, shape=shapes.get(column.name, ())) for column in numbers)


def _inputs(
    sample: Sample, numbers: tuple[NumberColumn, ...], chosen: set[str], basis: Basis
) -> Inputs:
    values, most = sample.number_columns(chosen), FEW_LEVELS if basis == "rank" else MOST_COX_LEVELS
    texts = [learn_text(name, own, most) for name, own in sample.texts.items() if name in chosen]
    blocks = [column.encode(values[column.name], basis) for column in numbers]
    blocks += [column.encode(sample.texts[column.name]) for column in texts]
    sizes = [len(block) for block in blocks]
    raw = stacked(blocks, len(sample.values))
    center, spread = moments(raw)
    # Indicators are half-way to standardised, since a rare level is easily overfitted.
    scale, size = np.sqrt(0.5 / np.maximum(spread, 0.05)), np.full(len(spread), 2.0)
    for column, start in zip((*numbers, *texts), np.cumsum([0, *sizes]), strict=False):
        if isinstance(column, NumberColumn) and len(column.knots) > 2:
            own = slice(start, start + 1 + bool(column.shape))
            scale[own], size[own] = SCORE_SCALE / spread[own], 1 / SCORE_SCALE
        elif isinstance(column, TextColumn) and len(column.levels) + column.flag_blanks == 2:
            size[start + 1] = 0  # of two levels, one says it all
    scale, factors = scale if basis == "rank" else _cox_scale(raw, spread), np.flatnonzero(size)
    sized = np.nan_to_num((raw - center) * (scale * size)).T[factors].astype("float32")

    components = sample.wide[0] if len(numbers) < len(sample.numbers) else None
    if components and basis != "rank":
        components = replace(components, axes=components.axes[:, :0])
    count = components.axes.shape[1] if components else 0
    features = Features(
        basis,
        sample.names,
        numbers,
        tuple(texts),
        components,
        center=np.r_[center, np.zeros(count)],
        scale=np.r_[scale, np.full(count, COMPONENT_SCALE)],
        source=np.repeat(np.arange(len(sizes) + count), sizes + [1] * count),
    )
    names = np.repeat(np.array([column.name for column in features.columns], object), sizes)
    scores = sample.clusters[:count] if count else sized[:0]
    spreads = scores.std(axis=1) + 1e-6
    return Inputs(
        features,
        np.r_[names, np.arange(count).astype(object)],
        np.r_[factors, len(size) + np.arange(count)],
        np.r_[size[factors], 1 / (COMPONENT_SCALE * spreads)],
        np.vstack([sized, scores / spreads[:, None]]),
    )


def _cox_scale(raw: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Standardised, but a rare value or blank is shrunk, or a few outcomes would set its risk."""
    ones, zeros = (np.count_nonzero(raw == value, axis=0) for value in (1, 0))
    binary = ones + zeros == np.count_nonzero(~np.isnan(raw), axis=0)
    return np.where(binary & (np.minimum(ones, zeros) < FEWEST_IN_A_LEVEL), RARE_SCALE, 1 / spread)


def _relevance(fit: Additive, inputs: Inputs, places: dict[tuple[int, ...], int]) -> np.ndarray:
    """How surely each input's column matters in any way, from 0 to 1."""
    regression, names = fit.regression, inputs.columns[inputs.factors]
    over_time = strengths(inputs.values, *regression.likelihood.over_time(regression.slopes))
    sure = expit(over_time / 2 - 1 - np.log(len(fit.sample.names)))
    for factors, place in places.items():
        np.maximum.at(sure, list(factors), regression.shrinkage[regression.term[place]])
    found = {
        name: max(sure[names == name].max(), fit.shrinkage(fit.rows_of(name)).max(initial=0))
        for name in set(names)
    }
    return np.array([found[name] for name in inputs.columns])


def _with_effects(features: Features, fits: list[Additive], left_out: set[str]) -> Features:
    """`features` with the fits as its additive part, bar the effects of the columns `left_out`."""
    effects, sample = [fit.effects() for fit in fits], fits[0].sample
    tables = {
        name: tuple(zip(*(own[name].tolist() for own in effects), strict=True))
        for name in effects[0]
        if name not in left_out
    }
    numbers = [replace(column, effects=tables.get(column.name, ())) for column in features.numbers]
    texts = {column.name: column for column in features.texts}
    for name, levels in sample.texts.items():
        if name in tables:
            column = texts.get(name, TextColumn(name, False, ()))
            texts[name] = replace(column, effect_levels=tuple(levels.texts), effects=tables[name])
    components = features.components
    if components:
        slopes = np.column_stack([fit.slopes() for fit in fits]).astype("float32")
        slopes[[name in left_out for name in sample.numbers]] = 0
        components = replace(components, effects=slopes)
    return replace(
        features,
        numbers=tuple(numbers),
        texts=tuple(texts.values()),
        components=components,
        additive=len(fits),
    )
