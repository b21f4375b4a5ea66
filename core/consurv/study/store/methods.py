"""A method's estimators and held-out curves as bytes and back. Importing this imports torch."""

from dataclasses import dataclass

from consurv.cohort.records import Reading
from consurv.curves import Curves
from consurv.model.base import SurvivalEstimator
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
    whole: EstimatorRecord | None = None


@dataclass(frozen=True)
class StoredMethod:
    models: StoredEstimators
    seconds: float
    losses: tuple[Loss, ...]


METHOD = Schema("consurv_method_format", StoredMethod, {2: migrations.method_2})


def dump_estimators(model: Model) -> tuple[StoredEstimators, Arrays]:
    arrays: Arrays = {}

    def dump(name: str, estimator: SurvivalEstimator) -> EstimatorRecord:
        record, own = dump_estimator(estimator)
        arrays.update(prefixed(name, own))
        return record

    columns = tuple(predictor.name for predictor in model.reading.predictors)
    folds = tuple(dump(f"fold{fold}", one) for fold, one in enumerate(model.estimators))
    whole = dump("whole", model.whole) if model.whole else None
    return StoredEstimators(model.method, columns, folds, whole), arrays


def model_from(stored: StoredEstimators, arrays: Arrays, reading: Reading, horizon: float) -> Model:
    def load(name: str, record: EstimatorRecord) -> SurvivalEstimator:
        return load_estimator(stored.method, stored.columns, record, unprefixed(name, arrays))

    folds = tuple(load(f"fold{fold}", record) for fold, record in enumerate(stored.folds))
    whole = load("whole", stored.whole) if stored.whole else None
    return Model(stored.method, reading, horizon, folds, whole)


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
