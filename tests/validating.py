"""One small trained study, and second cohorts to try it on."""

from functools import cache

import numpy as np

from consurv.cohort.build import build_cohort
from consurv.cohort.records import Choices
from consurv.cohort.table import read_table
from consurv.study.records import Settings
from consurv.study.run import run_study
from tests.simulate import clinical_cohort

OUTCOME = Choices(time="months", event="death")
OUTCOME_OPTIONS = ("--time", "months", "--event", "death")


def table_of(frame, name="second.csv"):
    return read_table(frame.to_csv(index=False).encode(), name)


def own_frame():
    """The study's file. Its times and markers have so many digits that each marks one patient."""
    frame, random = clinical_cohort(400), np.random.default_rng(7)
    frame["months"] = (frame["months"] + random.uniform(0.01, 0.09, 400)).round(6)
    frame["marker"] = (frame["marker"] + random.uniform(0.001, 0.009, 400)).round(6)
    frame.loc[:1, "stage"] = "Unstaged-rarity"
    frame.loc[2, "age"] = 117
    return frame


@cache
def trained():
    return run_study(build_cohort(table_of(own_frame(), "own.csv"), OUTCOME), Settings(horizon=60))
