"""A map as bytes and back."""

from consurv.embedding.neighbours import NeighbourConcordance
from consurv.embedding.patient_map import PatientMap
from consurv.outcome import Outcome
from consurv.study.store import migrations
from consurv.study.store.packing import pack, unpack
from consurv.study.store.schemas import Schema

MAP = Schema("consurv_map_format", NeighbourConcordance, {2: migrations.map_2})
_ARRAYS = ("embedding", "frames", "rows", "xy")


def pack_map(patient_map: PatientMap) -> bytes:
    arrays = {name: getattr(patient_map, name) for name in _ARRAYS}
    outcome = {"time": patient_map.outcome.time, "cause": patient_map.outcome.cause}
    return pack(MAP.dump(patient_map.concordance), arrays | outcome)


def unpack_map(data: bytes) -> PatientMap:
    header, arrays = unpack(data)
    concordance = MAP.load(header, "This study", arrays)
    time, cause = arrays.pop("time"), arrays.pop("cause")
    outcome = Outcome(time, cause, int(cause.max(initial=1)))
    return PatientMap(outcome=outcome, concordance=concordance, **arrays)
