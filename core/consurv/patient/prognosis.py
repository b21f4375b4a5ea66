"""Everything that the Patient page and its printout say about one patient at one time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.evaluation.horizon import latest_horizon
from consurv.explain.reference import Reference
from consurv.explain.shapley import explain
from consurv.explain.unusual import Ordinary, ordinary_patients
from consurv.observed import Observed, observed_risk
from consurv.patient import records as facts
from consurv.patient.competing import Competing, Proneness, competing_risks, proneness_of
from consurv.patient.records import Patient, Peers, RiskCurve
from consurv.study.records import Study


@dataclass(frozen=True, eq=False)
class Population:
    """What is the same for every patient of a study."""

    ordinary: Ordinary
    observed: Observed  # of the whole cohort
    end: float  # the last time with enough patients at risk: curves stop here
    proneness: Proneness | None  # only where other events were counted as censored


@dataclass(frozen=True, eq=False)
class Prognosis:
    study: Study
    population: Population
    patient: Patient
    time: float
    curve: RiskCurve
    flags: list[str]
    of_similar_risk: Peers
    neighbours: Peers
    place: np.ndarray  # on the map
    baseline: float
    effects: pd.Series  # by predictor, the largest first; with `baseline` they sum to `risk`
    competing: Competing | None

    @property
    def risk(self) -> float:
        return float(self.curve.risk(self.time))


def population_of(study: Study, reference: Reference) -> Population:
    outcome = study.cohort.outcome
    proneness = (
        proneness_of(study, reference) if study.cohort.reading.endpoint.other_events else None
    )
    return Population(
        ordinary_patients(reference), observed_risk(outcome), latest_horizon(outcome), proneness
    )


def prognosis_of(
    study: Study, population: Population, patient: Patient, time: float, times: Sequence[float] = ()
) -> Prognosis:
    """`time` lies within the follow-up. The curve is also exact at `times`."""
    curve = facts.risk_curve(study, patient, [time, *times])
    risk, proneness = float(curve.risk(time)), population.proneness
    why = explain(study, population.ordinary.reference, patient.values, time, patient.fold)
    return Prognosis(
        study,
        population,
        patient,
        time,
        curve,
        facts.flags(study, population.ordinary, patient),
        facts.of_similar_risk(study, patient, risk, time),
        *facts.neighbours(study, patient, time),
        baseline=float(why.baseline[0]),
        effects=why.effects.iloc[0].sort_values(key=np.abs, ascending=False, kind="stable"),
        competing=competing_risks(study, proneness, patient, risk, time) if proneness else None,
    )
