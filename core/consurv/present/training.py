"""What training will do, and the figures that it ends with."""

from dataclasses import dataclass

from consurv.cohort.records import Cohort
from consurv.evaluation.measures import MEASURES
from consurv.methods import MAIN
from consurv.study.records import Study
from consurv.words import counted, duration


@dataclass(frozen=True)
class Headline:
    label: str
    value: str
    meaning: str  # or why there is no value
    interval: str


def training_plan(cohort: Cohort, horizon: float | None) -> str:
    reading, endpoint = cohort.reading, cohort.reading.endpoint
    by = f" by {duration(horizon, endpoint.unit)}" if horizon else ""
    return (
        f"{reading.file_name} has {counted(len(cohort), 'patient')}, "
        f"{counted(cohort.outcome.events, 'event')} and "
        f"{counted(len(reading.predictors), 'predictor')}. ConSurv will learn the risk of "
        f"{endpoint.event_name}{by}. It trains five times, each time holding out another fifth of "
        "the patients, so that every result comes from a model that never saw the patient "
        "(cross-validation)."
    )


def headline_figures(study: Study) -> list[Headline]:
    """How well ConSurv ranks patients, and how far its curves are off."""
    scores = study.comparison.method(MAIN)
    horizon = duration(study.horizon, study.cohort.reading.endpoint.unit)
    meanings = {
        "c_index": "Of two patients, the model gave the higher risk to the one whose event came "
        f"first in {100 * (scores.c_index.value or 0):.0f} pairs out of 100. Chance gives 50.",
        "ibs": f"The mean squared error of the curves up to {horizon}; lower is better. Giving "
        f"everyone the cohort's curve scores {study.comparison.kaplan_meier_ibs:.3f}.",
    }
    return [
        Headline(
            f"{MEASURES[key].label}, held out",
            "–" if found.value is None else f"{found.value:.3f}",
            found.text() if found.value is None else meaning,
            "" if found.low is None else f"95% interval {found.low:.3f} to {found.high:.3f}",
        )
        for key, meaning in meanings.items()
        for found in [scores.measures[key]]
    ]
