"""A fitted estimator as plain data: JSON values and named arrays, never code."""

import copy
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch

from consurv.methods import ABLATIONS, MAIN, estimator_class
from consurv.model.base import SurvivalEstimator
from consurv.model.columns import NumberColumn, TextColumn
from consurv.model.components import Components
from consurv.model.features import Features, Product
from consurv.model.frames import level_text

type Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class EstimatorRecord:
    parameters: dict[str, Any]
    horizon: float
    numbers: tuple[NumberColumn, ...]
    texts: tuple[TextColumn, ...]
    causes: int
    longest_follow_up: float
    additive: int
    products: tuple[Product, ...]


def dump_estimator(estimator: SurvivalEstimator) -> tuple[EstimatorRecord, Arrays]:
    features = estimator.features_
    parameters = {key: value for key, value in estimator.get_params().items() if key != "device"}
    weights = {key: value.cpu().numpy() for key, value in estimator.network_.state_dict().items()}
    arrays = {
        "edges": estimator.edges_,
        "center": features.center,
        "scale": features.scale,
        "source": features.source,
        **prefixed("network", weights),
    }
    if parts := features.components:
        columns = pd.Index(features.names).get_indexer(list(parts.names))
        fields = {
            "columns": columns,
            "mean": parts.mean,
            "spread": parts.spread,
            "axes": parts.axes,
        }
        if parts.effects is not None:
            fields["effects"] = parts.effects
        arrays |= prefixed("components", fields)
    return EstimatorRecord(
        parameters,
        estimator.horizon_,
        features.numbers,
        features.texts,
        estimator.causes_,
        estimator.longest_follow_up_,
        features.additive,
        features.products,
    ), arrays


def load_estimator(
    method: str, names: tuple[str, ...], record: EstimatorRecord, arrays: Arrays
) -> SurvivalEstimator:
    """`names` are the columns that the estimator was fitted on."""
    estimator = estimator_class(method)(**record.parameters)
    components = None
    if fields := unprefixed("components", arrays):
        components = Components(tuple(names[index] for index in fields.pop("columns")), **fields)
    estimator.features_ = Features(
        estimator.basis,
        names,
        record.numbers,
        record.texts,
        components,
        arrays["center"],
        arrays["scale"],
        arrays["source"],
        record.additive,
        record.products,
    )
    estimator.edges_, estimator.horizon_ = arrays["edges"], record.horizon
    estimator.causes_, estimator.longest_follow_up_ = record.causes, record.longest_follow_up
    estimator.network_ = estimator.new_network(np.random.default_rng(0))
    weights = {key: torch.tensor(value) for key, value in unprefixed("network", arrays).items()}
    estimator.network_.load_state_dict(weights)
    estimator.network_.eval().requires_grad_(False)
    return estimator


def without_levels(
    estimator: SurvivalEstimator, levels: Mapping[str, Collection[str]]
) -> SurvivalEstimator:
    """A copy that does not name these levels of these columns, and reads them as unseen."""
    features, published = estimator.features_, copy.copy(estimator)
    texts = [
        text.without({level_text(one) for one in levels.get(text.name, ())} - {""})
        for text in features.texts
    ]
    published.features_ = replace(features, texts=tuple(texts))
    return published


def from_format_1(
    method: str, record: dict[str, Any], arrays: Arrays
) -> tuple[dict[str, Any], Arrays]:
    """An `EstimatorRecord`'s JSON and its arrays, as today's code reads them.

    Format 1 is today's estimator with one cause and no additive part.
    """
    end = float(arrays["edges"][-1])
    record = record | {"causes": 1, "longest_follow_up": end, "additive": 0, "products": []}
    if method in (MAIN, *ABLATIONS):
        members, _, functions = arrays["network/effects.weight"].shape
        arrays = arrays | {"network/fading": np.zeros((members, 1, 1, functions - 1), "float32")}
    if method in ("DeepHit", "X-CAL"):
        arrays = arrays | {"network/baseline": np.zeros((1, len(arrays["edges"]) - 1), "float32")}
    return record, arrays


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{key}": value for key, value in arrays.items()}


def unprefixed(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {key[len(start) :]: value for key, value in arrays.items() if key.startswith(start)}
