"""Arrays and cohorts as bytes and back: safetensors with a JSON header, and Parquet."""

import io
from collections.abc import Callable

import numpy as np
import pandas as pd
import safetensors.numpy

from consurv.cohort.records import Cohort
from consurv.outcome import Outcome
from consurv.study.store.migrations import Arrays
from consurv.study.store.schemas import READING

HEADER = "header.json"
FOLDS_FILE = "folds.safetensors"
_OPTIONAL = ("group", "entry")


def pack(header: bytes, arrays: Arrays) -> bytes:
    arrays = {key: np.ascontiguousarray(value) for key, value in arrays.items()}
    return safetensors.numpy.save({HEADER: np.frombuffer(header, np.uint8), **arrays})


def unpack(data: bytes) -> tuple[bytes, Arrays]:
    arrays = safetensors.numpy.load(data)
    return arrays.pop(HEADER).tobytes(), arrays


def pack_cohort(cohort: Cohort) -> dict[str, bytes]:
    outcome = cohort.outcome
    patients = pd.DataFrame({"id": cohort.ids, "time": outcome.time, "event": outcome.cause})
    patients["other_event"] = cohort.other_event
    for name in _OPTIONAL:
        if (values := getattr(cohort, name)) is not None:
            patients[name] = values
    return {
        "reading.json": READING.dump(cohort.reading),
        "patients.parquet": _parquet(patients),
        "predictors.parquet": _parquet(cohort.predictors),
        "descriptors.parquet": _parquet(cohort.descriptors),
    }


def unpack_cohort(read: Callable[[str], bytes]) -> Cohort:
    patients = pd.read_parquet(io.BytesIO(read("patients.parquet")))

    def columns(name: str) -> pd.DataFrame:
        frame = pd.read_parquet(io.BytesIO(read(name)))
        return frame if frame.shape[1] else pd.DataFrame(index=patients.index)

    cause = patients["event"].to_numpy(np.int8)
    return Cohort(
        reading=READING.load(read("reading.json"), "This study"),
        ids=patients["id"].to_numpy(),
        outcome=Outcome(patients["time"].to_numpy(), cause, int(cause.max(initial=1))),
        other_event=patients["other_event"].to_numpy(),
        predictors=columns("predictors.parquet"),
        descriptors=columns("descriptors.parquet"),
        **{name: patients[name].to_numpy() for name in _OPTIONAL if name in patients},
    )


def _parquet(frame: pd.DataFrame) -> bytes:
    return frame.to_parquet(index=False, write_statistics=False)
