"""What a report is asked to cover, and the results that it draws on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from consurv.cohort.columns import column_of
from consurv.errors import InputError
from consurv.evaluation.aggregates import is_publishable
from consurv.evaluation.scores import HorizonScores
from consurv.evaluation.splits import Split, split_column
from consurv.explain.importance import Importance, held_out_importance
from consurv.explain.reference import Reference, reference_of
from consurv.inference.added_value import AddedValue
from consurv.inference.added_value_store import load_added_values
from consurv.inference.hazard_ratios import HazardRatios, hazard_ratios
from consurv.inference.sample_size import SampleSize, sample_size
from consurv.inference.terms import Adjustment
from consurv.methods import COX_MODELS
from consurv.present.centres import describe_centres
from consurv.present.validation import validation_title
from consurv.study.performance import misjudged, scores_by_group
from consurv.study.records import Study
from consurv.validation import store
from consurv.validation.centres import LeftOut
from consurv.validation.external import Validation
from consurv.validation.updating import Update
from consurv.words import capitalised, duration

MOST_TERMS_PRINTED = 200
Result = Validation | Update | LeftOut | AddedValue


@dataclass(frozen=True, eq=False)
class Groups:
    """One column's groups, with the scores of those that are large enough to publish."""

    name: str
    split: Split
    scores: dict[str, HorizonScores]

    @property
    def withheld(self) -> int:
        return len(self.split.labels) - len(self.scores)

    @property
    def misjudged(self) -> dict[str, str]:
        return misjudged(self.scores)


@dataclass(frozen=True, eq=False)
class Contents:
    study: Study
    table_one: pd.DataFrame
    results: Sequence[Result] = ()
    problems: Sequence[str] = ()  # with stored results that could not be read
    by: Sequence[str] = ()
    table_one_by: str | None = None
    adjustment: Adjustment = field(default_factory=Adjustment)
    r_squared: float | None = None
    exact: bool = False
    method: str = COX_MODELS[0]  # whose equation to print

    @property
    def when(self) -> str:
        return duration(self.study.horizon, self.study.cohort.reading.endpoint.unit)

    def of_kind[R: Result](self, kind: type[R]) -> list[R]:
        return [result for result in self.results if isinstance(result, kind)]

    @cached_property
    def size(self) -> SampleSize:
        return sample_size(self.study.cohort, self.study.horizon, self.r_squared)

    @cached_property
    def ratios(self) -> HazardRatios:
        return hazard_ratios(self.study.cohort, self.adjustment)

    @cached_property
    def reference(self) -> Reference:
        return reference_of(self.study)

    @cached_property
    def importance(self) -> list[Importance]:
        return held_out_importance(self.study, self.reference)

    @cached_property
    def groups(self) -> list[Groups]:
        found = []
        for name in self.by:
            split = split_column(column_of(self.study.cohort, name))
            scores = scores_by_group(self.study.held_out(), self.study.horizon, split)
            shown = {
                k: one for k, one in scores.items() if is_publishable(one.patients, one.events)
            }
            found.append(Groups(name, split, shown))
        return found


def results_of(study: Study, given: Sequence[Result] = ()) -> tuple[list[Result], list[str]]:
    """Those stored with the study and those `given`, each once, and what could not be read."""
    if wrong := [one for one in given if not isinstance(one, Result)]:
        raise InputError(
            "A report takes the results of validate, recalibrate and added_value, not a "
            f"{type(wrong[0]).__name__}."
        )
    stored: list[Result] = []
    problems: list[str] = []
    loaders = store.load_validations, store.load_recalibrations, store.load_centres
    for load in (*loaders, load_added_values) if study.folder else ():
        found, unread = load(study.folder, study.id)  # type: ignore[arg-type]
        stored += found
        problems += unread
    return list({_identity(one): one for one in [*stored, *given]}.values()), problems


def default_equation(study: Study) -> str:
    """The Cox model that the patient page recommends, if it recommends one."""
    return study.comparison.better_cox or COX_MODELS[0]


def why_no_equation(study: Study, method: str) -> str | None:
    if method not in study.methods:
        return f"{method} gave no result, so it has no equation."
    if study.model(method).whole is None:
        return (
            "An earlier version of ConSurv trained this study. Train it again to get the equation."
        )
    if sum(len(one.levels) or 1 for one in study.cohort.reading.predictors) > MOST_TERMS_PRINTED:
        return (
            f"With over {MOST_TERMS_PRINTED} terms, the equation is too long to print. Publish the "
            f"model file of {method} in its place."
        )
    return None


def title_of(result: Result) -> str:
    if isinstance(result, AddedValue):
        return capitalised(result.question)
    if isinstance(result, LeftOut):
        return describe_centres(result).title
    kind = "Recalibration" if isinstance(result, Update) else "Validation"
    return f"{kind}: {validation_title(result)}"


def _identity(result: Result) -> tuple[bool, str]:
    own = result.id if isinstance(result, AddedValue) else store.result_id(result)
    return isinstance(result, Update), own
