"""A study's model as one file, with no patient rows."""

from dataclasses import dataclass
from pathlib import Path

from consurv.cohort.records import Choices, Reading
from consurv.methods import MAIN
from consurv.study.model import FoldModels
from consurv.study.records import Study
from consurv.study.store.packing import from_json, pack, unpack
from consurv.study.store.results import ModelsRecord, dump_models, load_models
from consurv.study.store.schemas import FORMAT, check_format, damage_reported


@dataclass(frozen=True, eq=False)
class Model:
    """All that predicting for new patients takes."""

    reading: Reading
    horizon: float
    models: FoldModels


@dataclass(frozen=True)
class _Header:
    consurv_model_format: int
    reading: Reading
    horizon: float
    models: ModelsRecord


def model_of(study: Study) -> Model:
    return Model(study.cohort.reading, study.horizon, study.methods[MAIN].models)


def model_bytes(study: Study) -> bytes:
    full = study.cohort.reading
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
    record, arrays = dump_models(MAIN, study.methods[MAIN].models)
    return pack(_Header(FORMAT, reading, study.horizon, record), arrays)


def load_model(path: Path) -> Model:
    data = path.read_bytes()
    with damage_reported(f"“{path.name}” is not a ConSurv model file, or it"):
        text, arrays = unpack(data)
        check_format(text, "consurv_model_format", "This model")
        header = from_json(_Header, text)
        return Model(header.reading, header.horizon, load_models(header.models, arrays))
