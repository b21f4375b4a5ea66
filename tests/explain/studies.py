"""Studies to explain, each trained once in a test run."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from consurv.curves import Curves
from consurv.methods import MAIN
from consurv.study.records import Settings
from consurv.study.run import run_study
from tests.simulate import as_cohort, clinical_cohort

HORIZON = 60.0


@cache
def clinical_study():
    return run_study(as_cohort(clinical_cohort(1500)), Settings(horizon=HORIZON))


@dataclass
class Formula:
    """Stands in for the fold models, with a risk at the horizon that is known exactly."""

    risk: object
    longest_follow_up: float = 150.0

    def survival(self, frame, times, fold=-1):
        risk = np.asarray(self.risk(frame), float)[:, None]
        return (1 - risk) ** (np.asarray(times, float) / HORIZON)


def study_with(risk, cohort=None):
    """A study of `cohort` whose model is the function `risk` of a frame."""
    study, models, times = clinical_study(), Formula(risk), np.linspace(0, 150, 31)
    cohort = cohort or study.cohort
    curves = Curves(times, models.survival(cohort.predictors, times))
    result = replace(study.methods[MAIN], models=models, curves=curves)
    return replace(study, cohort=cohort, fold=np.arange(len(cohort)) % 5, methods={MAIN: result})
