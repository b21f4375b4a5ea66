"""Everything that the Patient page and its printout say about one patient at one time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.cohort.records import Endpoint
from consurv.errors import InputError
from consurv.evaluation.horizon import latest_horizon
from consurv.explain.reference import Reference
from consurv.explain.shapley import explain
from consurv.explain.unusual import Ordinary, ordinary_patients
from consurv.observed import Observed, observed_risk
from consurv.patient.flags import flag_patients
from consurv.patient.peers import Peers, neighbours, of_similar_risk
from consurv.patient.records import Patient, RiskCurve, Value, changed, risk_curve
from consurv.patient.times import time_caveat
from consurv.study.model import Model
from consurv.study.records import Study


@dataclass(frozen=True, eq=False)
class Population:
    """What is the same for every patient of a study, under one of its models."""

    ordinary: Ordinary
    observed: Observed  # in the whole cohort
    end: float  # the last time with enough patients at risk: curves stop here


@dataclass(frozen=True, eq=False)
class Prognosis:
    study: Study
    model: Model
    population: Population
    patient: Patient
    time: float
    curve: RiskCurve
    flags: str  # reasons to read it with care; "" if none
    of_similar_risk: Peers
    neighbours: Peers | None
    baseline: float
    effects: pd.Series  # by predictor, the largest first; with `baseline` they sum to `risk`

    @property
    def risk(self) -> float:
        return float(self.curve.risk(self.time))

    @property
    def endpoint(self) -> Endpoint:
        return self.model.reading.endpoint


@dataclass(frozen=True, eq=False)
class WhatIf:
    """The same patient with other values."""

    changes: Mapping[str, Value]
    curve: RiskCurve
    flags: str


def population_of(study: Study, reference: Reference) -> Population:
    outcome = study.cohort.outcome
    return Population(ordinary_patients(reference), observed_risk(outcome), latest_horizon(outcome))


def prognosis_of(
    study: Study, population: Population, patient: Patient, time: float, times: Sequence[float] = ()
) -> Prognosis:
    """By the method of the population's reference. The curve is also exact at `times`."""
    reference, caveat = population.ordinary.reference, time_caveat(study, time)
    model, held_out = study.model(reference.method), study.held_out(reference.method)
    if time > model.longest_follow_up:
        raise InputError(f"There is {caveat}. Choose an earlier time.")
    curve = risk_curve(model, patient, [time, *times])
    why = explain(study, reference, patient.values, time, patient.fold)
    flags = flag_patients(model, population.ordinary, patient.values, time, patient.fold)[0]
    return Prognosis(
        study,
        model,
        population,
        patient,
        time,
        curve,
        "; ".join(filter(None, [flags, caveat])),
        of_similar_risk(held_out, patient, float(curve.risk(time)), time),
        neighbours(study, held_out, patient, time),
        baseline=float(why.baseline[0]),
        effects=why.effects.iloc[0].sort_values(key=np.abs, ascending=False, kind="stable"),
    )


def what_if(case: Prognosis, values: Mapping[str, Value]) -> WhatIf | None:
    """None if these are the patient's own values."""
    changes = {name: value for name, value in values.items() if value != case.patient.value(name)}
    if not changes:
        return None
    other = changed(case.patient, changes)
    flags = flag_patients(case.model, case.population.ordinary, other.values, case.time, other.fold)
    return WhatIf(changes, risk_curve(case.model, other, [case.time]), flags[0])
