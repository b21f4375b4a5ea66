"""Everything that the Patient page and its printout say about one patient at one time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.evaluation.horizon import latest_horizon
from consurv.explain.reference import Reference
from consurv.explain.shapley import explain
from consurv.explain.unusual import Ordinary, ordinary_patients
from consurv.observed import KaplanMeier, kaplan_meier
from consurv.patient import records as facts
from consurv.patient.competing import Competing, Proneness, competing_risks, proneness_of
from consurv.patient.records import Group, Outlook, Patient
from consurv.study.records import Study


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What is the same for every patient of a study."""

    ordinary: Ordinary
    curve: KaplanMeier  # of the whole cohort
    end: float  # the last time with enough patients at risk: curves stop here
    proneness: Proneness | None  # only where other events were counted as censored


@dataclass(frozen=True, eq=False)
class Consultation:
    study: Study
    backdrop: Backdrop
    patient: Patient
    time: float
    outlook: Outlook
    flags: list[str]
    of_similar_risk: Group
    neighbours: Group
    place: np.ndarray  # on the map
    baseline: float
    effects: pd.Series  # by predictor, the largest first; with `baseline` they sum to `risk`
    competing: Competing | None

    @property
    def risk(self) -> float:
        return float(self.outlook.risk(self.time))


def backdrop_of(study: Study, reference: Reference) -> Backdrop:
    time, event = study.cohort.time, study.cohort.event
    proneness = (
        proneness_of(study, reference) if study.cohort.reading.endpoint.other_events else None
    )
    return Backdrop(
        ordinary_patients(reference), kaplan_meier(time, event), latest_horizon(time), proneness
    )


def consult(
    study: Study, backdrop: Backdrop, patient: Patient, time: float, times: Sequence[float] = ()
) -> Consultation:
    """`time` lies within the follow-up. The outlook is also exact at `times`."""
    outlook = facts.outlook(study, patient, [time, *times])
    risk, proneness = float(outlook.risk(time)), backdrop.proneness
    why = explain(study, backdrop.ordinary.reference, patient.values, time, patient.fold)
    return Consultation(
        study,
        backdrop,
        patient,
        time,
        outlook,
        facts.flags(study, backdrop.ordinary, patient),
        facts.of_similar_risk(study, patient, risk, time),
        *facts.neighbours(study, patient, time),
        baseline=float(why.baseline[0]),
        effects=why.effects.iloc[0].sort_values(key=np.abs, ascending=False, kind="stable"),
        competing=competing_risks(study, proneness, patient, risk, time) if proneness else None,
    )
