"""A model as one file, with no patient rows."""

from dataclasses import dataclass
from pathlib import Path

from consurv.cohort.records import Choices, Reading
from consurv.study.model import Model
from consurv.study.store import migrations
from consurv.study.store.methods import StoredEstimators, dump_estimators, model_from
from consurv.study.store.packing import pack, unpack
from consurv.study.store.schemas import Schema, damage_reported


@dataclass(frozen=True)
class StoredModel:
    reading: Reading
    horizon: float
    models: StoredEstimators


MODEL = Schema("consurv_model_format", StoredModel, {2: migrations.model_2})


def model_bytes(model: Model) -> bytes:
    full = model.reading
    # Notes, filters and the file's name can quote a patient's values.
    reading = Reading(
        "",
        full.sha256,
        full.rows,
        Choices(id=full.choices.id),
        full.endpoint,
        full.predictors,
        leaking=full.leaking,
    )
    stored, arrays = dump_estimators(model)
    return pack(MODEL.dump(StoredModel(reading, model.horizon, stored)), arrays)


def load_model(source: Path | bytes, name: str = "This file") -> Model:
    if isinstance(source, Path):
        source, name = source.read_bytes(), f"“{source.name}”"
    with damage_reported(f"{name} is not a ConSurv model file, or it"):
        header, arrays = unpack(source)
        stored = MODEL.load(header, "This model", arrays)
        return model_from(stored.models, arrays, stored.reading, stored.horizon)
