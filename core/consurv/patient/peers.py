"""Other patients of the cohort who resemble one patient, and what happened to them."""

from dataclasses import dataclass, replace

import numpy as np

from consurv.estimate import Estimate
from consurv.evaluation.predictions import Predictions
from consurv.methods import MAIN
from consurv.observed import Observed, observed_risk
from consurv.patient.records import Patient
from consurv.study.records import Study

FEWEST_COMPARED = 30
MOST_OF_SIMILAR_RISK = 2000
MOST_NEIGHBOURS = 200


@dataclass(frozen=True, eq=False)
class Peers:
    rows: np.ndarray  # the closest first
    predicted: np.ndarray  # their held-out risks by one time
    curve: Observed
    observed: Estimate  # their risk by that time: the figure that the model predicts
    place: np.ndarray | None = None  # of neighbours: where the patient stands on the map


def of_similar_risk(held_out: Predictions, patient: Patient, risk: float, time: float) -> Peers:
    """The tenth of the cohort whose held-out risk by `time` is closest to `risk`."""
    size = np.clip(len(held_out) // 10, FEWEST_COMPARED, MOST_OF_SIMILAR_RISK)
    return _closest(held_out, patient, np.abs(held_out.risk(time) - risk), size, time)


def neighbours(study: Study, held_out: Predictions, patient: Patient, time: float) -> Peers | None:
    """The nearest patients in ConSurv's held-out embedding, once the map has been made."""
    if MAIN not in study.maps:
        return None
    patient_map = study.maps[MAIN]
    point = study.model().embedding(patient.values, patient_map.frames, patient.fold)
    size = np.clip(len(held_out) // 50, FEWEST_COMPARED, MOST_NEIGHBOURS)
    distance = np.linalg.norm(patient_map.embedding - point, axis=1)
    drawn = np.flatnonzero(patient_map.rows == patient.row)
    place = patient_map.xy[drawn] if len(drawn) else patient_map.place(point)
    return replace(_closest(held_out, patient, distance, size, time), place=place[0])


def _closest(
    held_out: Predictions, patient: Patient, distance: np.ndarray, size: int, time: float
) -> Peers:
    """Neither the patient counts, nor their group: those outcomes are as good as their own."""
    group = np.arange(len(held_out)) if held_out.group is None else held_out.group
    others = np.flatnonzero(group != (-1 if patient.row is None else group[patient.row]))
    size, distance = min(size, len(held_out) // 2, len(others)), distance[others]
    near = np.flatnonzero(distance <= np.partition(distance, size - 1)[size - 1])
    # Ties fall at random, as a file may be sorted by outcome.
    near = np.random.default_rng(0).permutation(near)
    rows = others[near[np.argsort(distance[near], kind="stable")[:size]]]
    theirs = held_out.take(rows)
    curve = observed_risk(theirs.outcome, group=theirs.group)
    return Peers(rows, theirs.risk(time), curve, curve.estimate_at(time))
