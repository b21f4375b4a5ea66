"""A study's methods and maps as bytes and back."""

from dataclasses import dataclass, fields

from consurv.curves import Curves
from consurv.embedding.neighbours import NeighbourConcordance
from consurv.embedding.patient_map import PatientMap
from consurv.model.state import (
    EstimatorRecord,
    dump_estimator,
    load_estimator,
    prefixed,
    unprefixed,
)
from consurv.study.model import FoldModels
from consurv.study.records import Loss, MethodResult
from consurv.study.store.packing import Arrays, from_json, pack, unpack


@dataclass(frozen=True)
class ModelsRecord:
    method: str
    columns: tuple[str, ...]
    folds: tuple[EstimatorRecord, ...]


@dataclass(frozen=True)
class MethodRecord:
    models: ModelsRecord
    seconds: float
    losses: tuple[Loss, ...]


def dump_models(method: str, models: FoldModels) -> tuple[ModelsRecord, Arrays]:
    records = []
    arrays: Arrays = {}
    for fold, estimator in enumerate(models.estimators):
        record, own = dump_estimator(estimator)
        records.append(record)
        arrays |= prefixed(f"fold{fold}", own)
    return ModelsRecord(method, models.estimators[0].features_.names, tuple(records)), arrays


def load_models(record: ModelsRecord, arrays: Arrays) -> FoldModels:
    return FoldModels(
        tuple(
            load_estimator(record.method, record.columns, own, unprefixed(f"fold{fold}", arrays))
            for fold, own in enumerate(record.folds)
        )
    )


def pack_method(method: str, result: MethodResult) -> bytes:
    models, arrays = dump_models(method, result.models)
    curves = {"times": result.curves.times, "survival": result.curves.survival}
    return pack(MethodRecord(models, result.seconds, result.losses), arrays | curves)


def unpack_method(data: bytes) -> MethodResult:
    header, arrays = unpack(data)
    record = from_json(MethodRecord, header)
    curves = Curves(arrays["times"], arrays["survival"])
    return MethodResult(load_models(record.models, arrays), curves, record.seconds, record.losses)


def pack_map(patient_map: PatientMap) -> bytes:
    arrays = {field.name: getattr(patient_map, field.name) for field in fields(patient_map)}
    return pack(arrays.pop("concordance"), arrays)


def unpack_map(data: bytes) -> PatientMap:
    header, arrays = unpack(data)
    return PatientMap(concordance=from_json(NeighbourConcordance, header), **arrays)
