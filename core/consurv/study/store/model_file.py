"""A model as one file, with no patient rows."""

from dataclasses import dataclass, replace
from pathlib import Path

from consurv.cohort.records import Reading
from consurv.study.model import Model
from consurv.study.origin import Origin
from consurv.study.recalibration import Recalibration
from consurv.study.store import migrations
from consurv.study.store.methods import StoredEstimators, dump_estimators, model_from
from consurv.study.store.packing import pack, unpack
from consurv.study.store.schemas import Schema, damage_reported


@dataclass(frozen=True)
class StoredModel:
    reading: Reading
    horizon: float
    models: StoredEstimators
    origin: Origin | None = None
    recalibration: Recalibration | None = None


MODEL = Schema("consurv_model_format", StoredModel, {2: migrations.model_2})


def model_bytes(model: Model) -> bytes:
    model = model.published()
    stored, arrays = dump_estimators(model)
    header = StoredModel(model.reading, model.horizon, stored, model.origin, model.recalibration)
    return pack(MODEL.dump(header), arrays)


def load_model(source: Path | bytes, name: str = "This file") -> Model:
    if isinstance(source, Path):
        name, source = f"“{source.name}”", source.read_bytes()
    with damage_reported(f"{name} is not a ConSurv model file, or it"):
        header, arrays = unpack(source)
        stored = MODEL.load(header, "This model", arrays)
        model = model_from(stored.models, arrays, stored.reading, stored.horizon)
    return replace(model, origin=stored.origin, recalibration=stored.recalibration)
