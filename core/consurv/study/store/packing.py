"""A study's parts as bytes and back: safetensors with a JSON header, and Parquet."""

import io
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import safetensors.numpy
from pydantic import TypeAdapter

from consurv.cohort.records import Cohort, Reading

T = TypeVar("T")
Arrays = dict[str, np.ndarray]
HEADER = "header.json"


def to_json(record: Any) -> bytes:
    return TypeAdapter(type(record)).dump_json(record)


def from_json(kind: type[T], data: bytes) -> T:
    return TypeAdapter(kind).validate_json(data)


def pack(header: Any, arrays: Arrays) -> bytes:
    arrays = {key: np.ascontiguousarray(value) for key, value in arrays.items()}
    return safetensors.numpy.save({HEADER: np.frombuffer(to_json(header), np.uint8), **arrays})


def unpack(data: bytes) -> tuple[bytes, Arrays]:
    """The JSON header, still as bytes so that its version can be checked first, and the arrays."""
    arrays = safetensors.numpy.load(data)
    return arrays.pop(HEADER).tobytes(), arrays


def pack_cohort(cohort: Cohort) -> dict[str, bytes]:
    outcome = {"time": cohort.time, "event": cohort.event, "other_event": cohort.other_event}
    return {
        "reading.json": to_json(cohort.reading),
        "patients.parquet": _parquet(pd.DataFrame({"id": cohort.ids, **outcome})),
        "predictors.parquet": _parquet(cohort.predictors),
        "descriptors.parquet": _parquet(cohort.descriptors),
    }


def unpack_cohort(read: Callable[[str], bytes]) -> Cohort:
    patients = pd.read_parquet(io.BytesIO(read("patients.parquet")))

    def columns(name: str) -> pd.DataFrame:
        frame = pd.read_parquet(io.BytesIO(read(name)))
        return frame if frame.shape[1] else pd.DataFrame(index=patients.index)

    return Cohort(
        reading=from_json(Reading, read("reading.json")),
        ids=patients["id"].to_numpy(),
        time=patients["time"].to_numpy(),
        event=patients["event"].to_numpy(),
        other_event=patients["other_event"].to_numpy(),
        predictors=columns("predictors.parquet"),
        descriptors=columns("descriptors.parquet"),
    )


def _parquet(frame: pd.DataFrame) -> bytes:
    return frame.to_parquet(index=False, write_statistics=False)
