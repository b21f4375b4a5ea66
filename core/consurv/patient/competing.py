"""What happened to patients like this one, where other events were counted as censored.

Two patients with the same risk of dying of a cancer can differ greatly in their risk of dying of
something else, so those compared with must be alike in both.
"""

from dataclasses import dataclass

import numpy as np

from consurv.estimate import Estimate
from consurv.explain.reference import Reference
from consurv.explain.unusual import features_of
from consurv.observed import expected_events, observed_risk
from consurv.outcome import Outcome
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
    outcome = _with_other_events(study).take(reference.rows)
    residual = outcome.competing - expected_events(outcome, 2)
    x = features_of(reference, reference.frame).astype(float)
    solved = np.linalg.solve(x.T @ x + PENALTY * np.eye(x.shape[1]), x.T)
    slopes, leverage = solved @ residual, np.einsum("ij,ji->i", x, solved)
    return Proneness(reference, slopes, (x @ slopes - leverage * residual) / (1 - leverage))


def competing_risks(
    study: Study, proneness: Proneness, patient: Patient, risk: float, time: float
) -> Competing:
    """In the patients closest both in held-out risk by `time` and in proneness to other events."""
    rows = proneness.reference.rows
    predicted = study.held_out().take(rows).risk(time)
    score = features_of(proneness.reference, patient.values)[0] @ proneness.slopes
    own = np.flatnonzero(rows == patient.row)
    if len(own):
        score = proneness.scores[own[0]]
    distance = np.hypot(
        (predicted - risk) / max(predicted.std(), 1e-9),
        (proneness.scores - score) / max(proneness.scores.std(), 1e-9),
    )
    group = rows[closest(distance, max(len(rows) // 15, FEWEST_COMPARED), own)]
    outcome = _with_other_events(study).take(group)
    return Competing(len(group), *(observed_risk(outcome, k).estimate_at(time) for k in (1, 2)))


def _with_other_events(study: Study) -> Outcome:
    outcome = study.cohort.outcome
    return Outcome(outcome.time, np.where(study.cohort.other_event, 2, outcome.cause), 2)
