"""Steps that edit what an older format stored, as plain data. Each is named for its result."""

from typing import Any

import numpy as np

type Fields = dict[str, Any]
type Arrays = dict[str, np.ndarray]


def reading_2(reading: Fields) -> None:
    reading["endpoint"] = reading.pop("outcome")


def method_2(method: Fields, arrays: Arrays) -> None:
    arrays["incidence"] = 1 - arrays.pop("survival")[:, None]
    estimators_2(method["models"], arrays)


def model_2(model: Fields, arrays: Arrays) -> None:
    reading_2(model["reading"])
    estimators_2(model["models"], arrays)


def estimators_2(models: Fields, arrays: Arrays) -> None:
    from consurv.model.state import from_format_1, prefixed, unprefixed  # imports torch

    for index, record in enumerate(models["folds"]):
        name = f"fold{index}"
        old = unprefixed(name, arrays)
        models["folds"][index], new = from_format_1(models["method"], record, dict(old))
        for key in prefixed(name, old):
            del arrays[key]
        arrays |= prefixed(name, new)


def map_2(_: Fields, arrays: Arrays) -> None:
    arrays["cause"] = arrays.pop("event").astype(np.int8)
