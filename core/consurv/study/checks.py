"""What a cohort and its settings need before training starts. Quick, and free of torch."""

import numpy as np

from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.evaluation.horizon import check_horizon, default_horizon
from consurv.study.records import Settings

FEWEST_EVENTS = 10
FEWEST_PATIENTS = 30
FEWEST_GROUPS = 10
MOST_REPEATS = 50


def check_trainable(cohort: Cohort, settings: Settings) -> None:
    choices, events = cohort.reading.choices, cohort.outcome.events
    status = f"Column “{choices.event or choices.event_date or choices.event_time}”"
    if events == 0:
        raise InputError(
            f"{status} shows no events, so there is nothing to learn from. "
            "Check which of its values means the event."
        )
    if events < FEWEST_EVENTS or len(cohort) < FEWEST_PATIENTS:
        raise InputError(
            f"{status} shows {events} events in {len(cohort)} patients, too few to learn from: "
            f"a study needs at least {FEWEST_EVENTS} events and {FEWEST_PATIENTS} patients. "
            "Check which value means the event, or use a larger cohort."
        )
    if not cohort.reading.predictors:
        raise InputError(
            "There are no predictors to learn from. Add baseline columns such as age to the file, "
            "or put back one that was left out."
        )
    if not 0 <= settings.seed < 2**32:
        raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {settings.seed}.")
    if cohort.group is not None and (groups := len(np.unique(cohort.group))) < FEWEST_GROUPS:
        raise InputError(
            f"The patients form only {groups} groups, and each group stays in one fold: a study "
            f"needs at least {FEWEST_GROUPS}. For a few centres, train without groups and then "
            "validate by leaving out each centre."
        )
    if settings.repeats is not None and not 1 <= settings.repeats <= MOST_REPEATS:
        raise InputError(f"The repeats must be from 1 to {MOST_REPEATS}, not {settings.repeats}.")
    _ = settings.contrast  # checks its ranges
    study_horizon(cohort, settings)


def study_horizon(cohort: Cohort, settings: Settings) -> float:
    unit = cohort.reading.endpoint.unit
    if settings.horizon is None:
        return default_horizon(cohort.outcome, unit)
    check_horizon(cohort.outcome, settings.horizon, unit)
    return float(settings.horizon)
