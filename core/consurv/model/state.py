"""A fitted estimator as plain data: JSON values and named arrays, never code."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from consurv.methods import estimator_class
from consurv.model.base import SurvivalEstimator
from consurv.model.columns import NumberColumn, TextColumn
from consurv.model.components import Components
from consurv.model.features import Features

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class EstimatorRecord:
    parameters: dict[str, Any]
    horizon: float
    numbers: tuple[NumberColumn, ...]
    texts: tuple[TextColumn, ...]
    causes: int = 1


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
        columns = np.flatnonzero(np.isin(features.names, parts.names))
        fields = {
            "columns": columns,
            "mean": parts.mean,
            "spread": parts.spread,
            "axes": parts.axes,
        }
        arrays |= prefixed("components", fields)
    return EstimatorRecord(
        parameters, estimator.horizon_, features.numbers, features.texts, estimator.causes_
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
    )
    estimator.edges_, estimator.horizon_ = arrays["edges"], record.horizon
    estimator.causes_ = record.causes
    estimator.network_ = estimator.new_network(np.random.default_rng(0))
    weights = {key: torch.tensor(value) for key, value in unprefixed("network", arrays).items()}
    estimator.network_.load_state_dict(weights)
    estimator.network_.eval().requires_grad_(False)
    return estimator


def from_format_1(
    method: str, record: dict[str, Any], arrays: Arrays
) -> tuple[dict[str, Any], Arrays]:
    """An `EstimatorRecord`'s JSON and its arrays, as today's code reads them."""
    return record, arrays


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{key}": value for key, value in arrays.items()}


def unprefixed(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {key[len(start) :]: value for key, value in arrays.items() if key.startswith(start)}
