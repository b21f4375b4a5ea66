"""Studies to explain, each trained once in a test run."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from consurv.curves import Curves
from consurv.explain.reference import reference_of
from consurv.methods import MAIN
from consurv.patient.prognosis import population_of, prognosis_of
from consurv.study.records import Settings
from consurv.study.run import run_study
from tests.simulate import as_cohort, clinical_cohort

HORIZON = 60.0


@cache
def clinical_study():
    return run_study(as_cohort(clinical_cohort(1500)), Settings(horizon=HORIZON, repeats=1))


def prognosis(study, patient, time=HORIZON, times=(), method=MAIN):
    population = population_of(study, reference_of(study, method))
    return prognosis_of(study, population, patient, time, times)


@dataclass
class Formula:
    """Stands in for the model, with a risk at the horizon that is known exactly."""

    formula: object
    longest_follow_up: float = 150.0

    def curves(self, frame, times):
        risk = np.asarray(self.formula(frame), float)[:, None]
        return Curves.of_survival(times, (1 - risk) ** (np.asarray(times, float) / HORIZON))

    def incidence(self, frame, times, fold=-1):
        return self.curves(frame, times).incidence

    def risk(self, frame, time, fold=-1):
        return self.curves(frame, [0, time]).risk(time)


def study_with(risk, cohort=None):
    """A study of `cohort` whose model is the function `risk` of a frame."""
    study, model, times = clinical_study(), Formula(risk), np.linspace(0, 150, 31)
    cohort = cohort or study.cohort
    curves = model.curves(cohort.predictors, times)
    result = replace(study.methods[MAIN], model=model, curves=curves)
    return replace(
        study, cohort=cohort, fold=np.arange(len(cohort)) % 5, methods={MAIN: result}, scores={}
    )
