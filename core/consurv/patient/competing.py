"""What happened to patients like this one, where other events were counted as censored.

Two patients with the same risk of dying of a cancer can differ greatly in their risk of dying of
something else, so those compared with must be alike in both.
"""

from dataclasses import dataclass

import numpy as np

from consurv.estimate import Estimate
from consurv.evaluation.aalen_johansen import aalen_johansen
from consurv.explain.reference import Reference
from consurv.explain.unusual import features_of
from consurv.methods import MAIN
from consurv.observed import kaplan_meier
from consurv.patient.records import FEWEST_COMPARED, Patient, closest
from consurv.study.records import Study

PENALTY = 100.0


@dataclass(frozen=True, eq=False)
class Proneness:
    """A ridge regression that ranks patients by their rate of other events. It gives no risk."""

    reference: Reference
    slopes: np.ndarray
    scores: np.ndarray  # of the reference's patients, each from the fit without them


@dataclass(frozen=True)
class Competing:
    """Aalen-Johansen risks in a group of the cohort."""

    patients: int
    event: Estimate
    other_event: Estimate


def proneness_of(study: Study, reference: Reference) -> Proneness:
    time, other = study.cohort.time[reference.rows], study.cohort.other_event[reference.rows]
    residual = other + np.log(np.maximum(kaplan_meier(time, other).at(time), 1 / len(time)))
    x = features_of(reference, reference.frame).astype(float)
    solved = np.linalg.solve(x.T @ x + PENALTY * np.eye(x.shape[1]), x.T)
    slopes, leverage = solved @ residual, np.einsum("ij,ji->i", x, solved)
    return Proneness(reference, slopes, (x @ slopes - leverage * residual) / (1 - leverage))


def competing_risks(
    study: Study, proneness: Proneness, patient: Patient, risk: float, time: float
) -> Competing:
    """In the patients closest both in held-out risk by `time` and in proneness to other events."""
    cohort, rows = study.cohort, proneness.reference.rows
    predicted = 1 - study.methods[MAIN].curves.take(rows).at(time).astype(float)
    score = features_of(proneness.reference, patient.values)[0] @ proneness.slopes
    own = np.flatnonzero(rows == patient.row)
    if len(own):
        score = proneness.scores[own[0]]
    distance = np.hypot(
        (predicted - risk) / max(predicted.std(), 1e-9),
        (proneness.scores - score) / max(proneness.scores.std(), 1e-9),
    )
    group = rows[closest(distance, max(len(rows) // 15, FEWEST_COMPARED), own)]
    times, event, other = cohort.time[group], cohort.event[group], cohort.other_event[group]
    return Competing(
        len(group),
        aalen_johansen(times, event, other).estimate_at(time),
        aalen_johansen(times, other, event).estimate_at(time),
    )
