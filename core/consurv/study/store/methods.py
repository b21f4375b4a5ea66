"""A method's estimators and held-out curves as bytes and back. Importing this imports torch."""

from dataclasses import dataclass

from consurv.cohort.records import Reading
from consurv.curves import Curves
from consurv.model.state import (
    EstimatorRecord,
    dump_estimator,
    load_estimator,
    prefixed,
    unprefixed,
)
from consurv.study.model import MethodResult, Model
from consurv.study.progress import Loss
from consurv.study.store import migrations
from consurv.study.store.migrations import Arrays
from consurv.study.store.packing import pack, unpack
from consurv.study.store.schemas import Schema


@dataclass(frozen=True)
class StoredEstimators:
    method: str
    columns: tuple[str, ...]
    folds: tuple[EstimatorRecord, ...]


@dataclass(frozen=True)
class StoredMethod:
    models: StoredEstimators
    seconds: float
    losses: tuple[Loss, ...]


METHOD = Schema("consurv_method_format", StoredMethod, {2: migrations.method_2})


def dump_estimators(model: Model) -> tuple[StoredEstimators, Arrays]:
    records = []
    arrays: Arrays = {}
    for fold, estimator in enumerate(model.estimators):
        record, own = dump_estimator(estimator)
        records.append(record)
        arrays |= prefixed(f"fold{fold}", own)
    columns = tuple(predictor.name for predictor in model.reading.predictors)
    return StoredEstimators(model.method, columns, tuple(records)), arrays


def model_from(stored: StoredEstimators, arrays: Arrays, reading: Reading, horizon: float) -> Model:
    estimators = (
        load_estimator(stored.method, stored.columns, record, unprefixed(f"fold{fold}", arrays))
        for fold, record in enumerate(stored.folds)
    )
    return Model(stored.method, reading, horizon, tuple(estimators))


def pack_method(result: MethodResult) -> bytes:
    models, arrays = dump_estimators(result.model)
    curves = {"times": result.curves.times, "incidence": result.curves.incidence}
    return pack(METHOD.dump(StoredMethod(models, result.seconds, result.losses)), arrays | curves)


def unpack_method(data: bytes, reading: Reading, horizon: float) -> MethodResult:
    header, arrays = unpack(data)
    stored = METHOD.load(header, "This study", arrays)
    model = model_from(stored.models, arrays, reading, horizon)
    curves = Curves(arrays["times"], arrays["incidence"])
    return MethodResult(model, curves, stored.seconds, stored.losses)
