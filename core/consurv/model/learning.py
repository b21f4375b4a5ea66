"""Learning a cohort's features: which columns to take in detail, and their additive part."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from consurv.errors import InputError
from consurv.model.additive.fitting import FEW_LEVELS, Additive, Candidates
from consurv.model.additive.likelihood import Likelihood
from consurv.model.additive.screening import MOST_PAIRED, bend_strengths, pair_strengths, strengths
from consurv.model.additive.terms import number_terms, text_terms
from consurv.model.columns import Basis, TextColumn, learn_number, learn_text
from consurv.model.components import Components, leading_axes, moments, standardise
from consurv.model.features import Features, stacked
from consurv.model.frames import Levels, read_numbers, split_by_kind
from consurv.model.timegrid import bin_edges, bins_for
from consurv.outcome import Outcome

ALL_DETAILED, MOST_DETAILED = 60, 200  # columns
MOST_COX_LEVELS, MOST_COX_INPUTS, MOST_COX_CHOSEN = 60, 400, 20
EVENTS_A_COEFFICIENT = 5
MOST_ROWS, MOST_CELLS = 100_000, 100_000_000
SCORE_SCALE, COMPONENT_SCALE = 0.75, 2.0
TRUSTED = 8  # in a table of this many columns, the network may lean on every one


@dataclass(frozen=True, eq=False)
class Sample:
    """The patients that features are learnt from: all, unless there are very many."""

    names: tuple[str, ...]
    numbers: list[str]
    values: np.ndarray  # (patients, numbers)
    texts: dict[str, Levels]
    outcome: Outcome | None
    censored_weight: float

    @cached_property
    def likelihoods(self) -> list[Likelihood]:
        if self.outcome is None:
            return []
        edges, causes = bin_edges(self.outcome, bins_for(self.outcome)), self.outcome.causes
        return [Likelihood(self.outcome, k + 1, edges, self.censored_weight) for k in range(causes)]

    @cached_property
    def wide(self) -> tuple[Components, np.ndarray]:
        """Every number column in brief, and their standardised values, (numbers, patients)."""
        mean, spread = moments(self.values)
        standard = standardise(self.values, mean, spread)
        axes = np.empty((len(self.numbers), 0), "float32")
        if len(self.numbers) > ALL_DETAILED:
            axes = leading_axes(standard, denoised=self.outcome is not None)
        return Components(tuple(self.numbers), mean, spread, axes), np.ascontiguousarray(standard.T)

    @cached_property
    def survey(self) -> list[Additive]:
        """For each cause, a first fit with a straight effect a number and an effect a level."""
        components, standard = self.wide
        candidates = Candidates({}, components.axes.T @ standard, standard, self.texts)
        return [Additive(candidates, likelihood) for likelihood in self.likelihoods]


def learn_features(
    frame: pd.DataFrame,
    outcome: Outcome | None,
    basis: Basis,
    logs: bool = False,
    ordinary: bool = False,
) -> Features:
    """Without an outcome there is no additive part.

    For Cox, `logs` reads skewed numbers on the log scale, and `ordinary` keeps as many columns
    as possible out of the additive part.
    """
    sample = _sample(frame, outcome)
    if outcome is None:
        numbers = sample.numbers if len(sample.numbers) <= MOST_DETAILED else []
        return _inputs(sample, {*numbers, *sample.texts}, basis, logs)[0]
    return _for_network(sample) if basis == "rank" else _for_cox(sample, basis, logs, ordinary)


def _for_network(sample: Sample) -> Features:
    chosen = set(sample.names)
    if len(chosen) > ALL_DETAILED:
        chosen = _most_promising(
            sample, _promise(sample), 2 * np.log(len(chosen)) - 6, 8, MOST_DETAILED
        )
    features, inputs, columns = _inputs(sample, chosen, "rank")
    values = dict(zip(sample.numbers, sample.values.T, strict=True))
    detailed = {
        column.name: number_terms(column, values[column.name]) for column in features.numbers
    }
    for text in features.texts:
        if len(sample.texts[text.name].texts) <= FEW_LEVELS:
            detailed[text.name] = text_terms(sample.texts[text.name])
    scores = others = inputs[:0]
    if features.components:
        standard = sample.wide[1]
        scores = features.components.axes.T @ standard
        others = standard[[name not in chosen for name in sample.numbers]]
    texts = {name: levels for name, levels in sample.texts.items() if name not in detailed}
    candidates = Candidates(detailed, scores, others, texts, len(chosen) == len(sample.names))

    # Of two levels, one says it all.
    size = np.where(features.scale[: len(columns)] == SCORE_SCALE, 1 / SCORE_SCALE, 2.0)
    for text in features.texts:
        if len(sample.texts[text.name].texts) == 2:
            size[np.flatnonzero(columns == text.name)[-1]] = 0
    paired = np.flatnonzero(size)
    searched = (inputs[paired] * size[paired, None]).astype("float32")
    fits = [Additive(candidates, likelihood) for likelihood in sample.likelihoods]
    relevance = np.zeros(len(features.scale))
    for fit in fits:
        fit.refine(searched, columns[paired], len(sample.names))
        sure = fit.relevance(searched, columns[paired], len(sample.names))
        of_components = fit.fit.shrinkage[fit.fit.term[fit.wide_rows()[0]]]
        relevance = np.maximum(
            relevance, np.r_[[sure.get(name, 0) for name in columns], of_components]
        )
    # Under the network's one penalty, an input's scale says how large an effect it may have.
    trust = np.sqrt(np.minimum(TRUSTED / len(sample.names) + relevance, 1))
    products = [
        replace(one, first=int(paired[one.first]), second=int(paired[one.second]))
        for cause, fit in enumerate(fits)
        for one in fit.products(cause, trust[paired] / size[paired])
    ]
    features = replace(features, scale=features.scale * trust, products=tuple(products))
    return _with_effects(features, sample, fits, set())


def _for_cox(sample: Sample, basis: Basis, logs: bool, ordinary: bool) -> Features:
    """Ordinary columns if the events can bear them; the others with the survey's shrunk effects."""
    levels = {name: len(column.texts) for name, column in sample.texts.items()}
    usable = {name for name in sample.names if levels.get(name, 1) <= MOST_COX_LEVELS}
    events = int(sample.likelihoods[0].event.sum())
    most = np.clip(events // EVENTS_A_COEFFICIENT, ALL_DETAILED, MOST_DETAILED)
    most = MOST_DETAILED if ordinary else most
    if len(usable) > most or sum(levels.get(name, 1) for name in usable) > MOST_COX_INPUTS:
        beyond_chance = 2 * np.log(len(sample.names) / 0.05)
        usable &= _most_promising(
            sample, _straight_strengths(sample), beyond_chance, 0, MOST_COX_CHOSEN
        )
    features = _inputs(sample, usable, basis, logs)[0]
    if len(usable) == len(sample.names):
        return features
    return _with_effects(features, sample, sample.survey, usable)


def _inputs(
    sample: Sample, chosen: set[str], basis: Basis, logs: bool = False
) -> tuple[Features, np.ndarray, np.ndarray]:
    """Features with no additive part; the chosen columns' inputs as rows; each row's column."""
    values = {name: sample.values[:, j] for j, name in enumerate(sample.numbers) if name in chosen}
    numbers = [learn_number(name, own, basis, logs) for name, own in values.items()]
    most = FEW_LEVELS if basis == "rank" else MOST_COX_LEVELS
    texts = [learn_text(name, own, most) for name, own in sample.texts.items() if name in chosen]
    blocks = [column.encode(values[column.name], basis) for column in numbers]
    blocks += [column.encode(sample.texts[column.name]) for column in texts]
    sizes = [len(block) for block in blocks]
    raw = stacked(blocks, len(sample.values))
    center, spread = moments(raw)
    scale = 1 / spread
    if basis == "rank":
        # Indicators are half-way to standardised, since a rare level is easily overfitted.
        scale = np.sqrt(0.5 / np.maximum(spread, 0.05))
        firsts = np.cumsum([0, *sizes])[: len(numbers)]
        scale[firsts[[len(column.knots) > 2 for column in numbers]]] = SCORE_SCALE
    inputs = np.nan_to_num((raw - center) * scale).T.astype("float32")
    columns = np.repeat(np.array([column.name for column in (*numbers, *texts)], object), sizes)
    components = sample.wide[0] if len(numbers) < len(sample.numbers) else None
    if components and basis != "rank":
        components = replace(components, axes=components.axes[:, :0])
    count = components.axes.shape[1] if components else 0
    features = Features(
        basis,
        sample.names,
        tuple(numbers),
        tuple(texts),
        components,
        center=np.r_[center, np.zeros(count)],
        scale=np.r_[scale, np.full(count, COMPONENT_SCALE)],
        source=np.repeat(np.arange(len(sizes) + count), sizes + [1] * count),
    )
    return features, inputs, columns


def _with_effects(
    features: Features, sample: Sample, fits: list[Additive], left_out: set[str]
) -> Features:
    """`features` with the fits as its additive part, bar the effects of the columns `left_out`."""
    effects = [fit.effects() for fit in fits]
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
        brief = [name not in fits[0].candidates.detailed for name in sample.numbers]
        slopes = np.zeros((len(brief), len(fits)), "float32")
        for own, fit in zip(slopes.T, fits, strict=True):
            of_components, own[brief] = (fit.fit.coefficients[rows] for rows in fit.wide_rows())
            own += sample.wide[0].axes @ of_components
        slopes[[name in left_out for name in sample.numbers]] = 0
        components = replace(components, effects=slopes)
    return replace(
        features,
        numbers=tuple(numbers),
        texts=tuple(texts.values()),
        components=components,
        additive=len(fits),
    )


def _straight_strengths(sample: Sample) -> np.ndarray:
    """Each column's greatest z² in the survey: the numbers', then the texts'."""
    return np.max([_by_column(fit, fit.fit.strength) for fit in sample.survey], axis=0)


def _promise(sample: Sample) -> np.ndarray:
    """The same, counting also a bend, a blank, a change over time or a part in a product."""
    found, standard = _straight_strengths(sample), sample.wide[1]
    numbers, blank = slice(len(standard)), np.isnan(sample.values)
    gapped = np.flatnonzero(blank.any(axis=0))
    codes = np.array([levels.codes for levels in sample.texts.values()], float)
    codes = codes.reshape(-1, len(sample.values)).T
    columns = np.vstack([standard, standardise(codes, *moments(codes)).T])
    for fit in sample.survey:
        slopes = fit.fit.slopes
        blanks = strengths(blank[:, gapped].T.astype("float32"), slopes.residual, slopes.weight)
        found[gapped] = np.maximum(found[gapped], blanks)
        found[numbers] = np.maximum(found[numbers], bend_strengths(standard, slopes))
        found = np.maximum(found, strengths(columns, *fit.fit.likelihood.over_time(slopes)))
        best = np.argsort(-found)[:MOST_PAIRED]
        paired = pair_strengths(columns[best], slopes).max(axis=1) - 2 * np.log(len(best))
        found[best] = np.maximum(found[best], paired)
    return found


def _by_column(fit: Additive, strength: np.ndarray) -> np.ndarray:
    levels = dict(reversed(fit.level_rows()))
    texts = [strength[levels[name]].max() for name in fit.candidates.texts]
    return np.r_[strength[fit.wide_rows()[1]], texts]


def _most_promising(
    sample: Sample, promise: np.ndarray, least: float, fewest: int, most: int
) -> set[str]:
    names = [*sample.numbers, *sample.texts]
    count = np.clip(np.count_nonzero(promise > least), fewest, most)
    return {names[index] for index in np.argsort(-promise)[:count]}


def _sample(frame: pd.DataFrame, outcome: Outcome | None) -> Sample:
    """Of very many patients it keeps events first, and weights the censored to make up for it."""
    most, weight = int(np.clip(MOST_CELLS // frame.shape[1], 5000, MOST_ROWS)), 1.0
    rows = np.arange(len(frame))
    if len(frame) > most:
        rows = np.random.default_rng(0).permutation(rows)
        censored = outcome.censored[rows] if outcome else np.zeros(len(rows), bool)
        share = min(max(most / 2 / max(np.count_nonzero(~censored), 1), most / len(rows)), 1)
        censored_share = min((most - share * (~censored).sum()) / max(censored.sum(), 1), share)
        rows = rows[np.arange(len(rows)) < len(rows) * np.where(censored, censored_share, share)]
        frame, weight = frame.iloc[rows], share / max(censored_share, 1e-9)
    numbers, texts = split_by_kind(frame)
    values = read_numbers(frame, numbers)
    if np.isnan(values).all() and all(levels.texts == [""] for levels in texts.values()):
        raise InputError("Every column of X is blank. Give at least one predictor with values.")
    return Sample(
        tuple(frame.columns), numbers, values, texts, outcome and outcome.take(rows), weight
    )
