"""Does it add anything? One method, on the same folds, with and without some columns."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256

import numpy as np
import pandas as pd

from consurv.cohort.columns import column_names
from consurv.cohort.records import Cohort
from consurv.errors import InputError
from consurv.evaluation.aggregates import coarse_decisions
from consurv.evaluation.comparison import Comparison, compare
from consurv.evaluation.measures import MEASURES
from consurv.evaluation.net_benefit import DecisionCurve, decision_curve
from consurv.evaluation.predictions import Predictions
from consurv.methods import MAIN
from consurv.notices import Notice, Summarised
from consurv.study.progress import OnProgress, Progress
from consurv.study.records import Study
from consurv.study.spare_cores import in_background
from consurv.words import listed, quoted

METHODS = (MAIN, "CoxPH")
WITHOUT, WITH = "Without", "With"
NAMED = 6  # columns of one side in a sentence
FEWEST_FOR_HELPER = 5000
_TOPICS = {"c_index": "the ranking of patients", "ibs": "the accuracy of the risks"}


@dataclass(frozen=True)
class Gain:
    """One method's answer. Its differences are with the added columns minus without them."""

    method: str
    comparison: Comparison  # of WITHOUT and WITH
    decision: dict[str, DecisionCurve]  # likewise


@dataclass(frozen=True, repr=False)
class AddedValue(Summarised):
    """Plain values with no patient rows, fit for JSON and for a report."""

    over: tuple[str, ...]
    added: tuple[str, ...]
    created: str  # ISO 8601, UTC
    gains: tuple[Gain, ...]  # ConSurv's, which is the answer, and then Cox's
    notices: tuple[Notice, ...] = ()

    @property
    def id(self) -> str:
        """The same for the same question."""
        return sha256(json.dumps([self.over, self.added]).encode()).hexdigest()[:16]

    @property
    def question(self) -> str:
        added, over = (listed(map(quoted, names), most=NAMED) for names in (self.added, self.over))
        return f"adding {added} to {over}"

    @property
    def sentence(self) -> str:
        """The answer without its figures."""
        return f"With {MAIN}, {self.question} {effect(self.gains[0])}."

    def summary(self) -> dict[str, str]:
        return {
            "Answer": self.sentence,
            **{
                f"{gain.method}, {MEASURES[verdict.measure].plain.lower()}": verdict.figures
                for gain in self.gains
                for verdict in gain.comparison.verdicts
                if verdict.scores
            },
        }


def effect(gain: Gain) -> str:
    """What the columns do, as the end of a sentence: "improves the ranking of patients and ..."."""
    verbs = {
        "better": "improves",
        "worse": "worsens",
        "no clear difference": "makes no clear difference to",
        "not estimable": "cannot be judged for",
    }
    topics = {
        verb: [_TOPICS[one.measure] for one in gain.comparison.verdicts if one.finding == finding]
        for finding, verb in verbs.items()
    }
    return ", but ".join(
        f"{verb} {listed(own, 'and' if verb.endswith('s') else 'or')}"
        for verb, own in topics.items()
        if own
    )


def chosen_columns(
    cohort: Cohort, over: Sequence[str], add: Sequence[str] = ()
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Both sets, checked and in the cohort's order. With no `add`, all other predictors are."""
    known = column_names(cohort)
    for name in sorted({*over, *add}.difference(known), key=str):
        if reason := cohort.reading.excluded.get(name):
            raise InputError(
                f"Column “{name}” is not kept with the study: {reason.rstrip('.')}. "
                "To use it, put it back among the predictors and train again."
            )
        raise InputError(f"The study has no column “{name}”. It has {listed(known)}.")
    if not over:
        raise InputError("Name the reference: an existing score, or the columns that are in use.")
    if both := [name for name in add if name in over]:
        raise InputError(f"Column “{both[0]}” is both the reference and added to it. Choose one.")
    reference = set(over)
    added = set(add or cohort.predictors.columns) - reference
    if not added:
        raise InputError("The reference holds every predictor, so nothing is left to add.")
    return tuple(n for n in known if n in reference), tuple(n for n in known if n in added)


def takes_a_helper(patients: int, add: Sequence[str]) -> bool:
    """Only where ConSurv is trained twice, and for longer than another process takes to start."""
    return bool(add) and patients >= FEWEST_FOR_HELPER


def with_and_without(
    study: Study,
    over: Sequence[str],
    add: Sequence[str] = (),
    on_progress: OnProgress = lambda progress: None,
) -> AddedValue:
    over, added = chosen_columns(study.cohort, over, add)
    sides = {WITHOUT: over, WITH: over + added}
    runs = {(m, side): _run(study, m, columns) for m in METHODS for side, columns in sides.items()}
    aside = [(MAIN, WITHOUT)] * takes_a_helper(len(study.cohort), add)
    held_out = {}
    with in_background([runs.pop(key) for key in aside]) as finish:
        for step, ((method, side), run) in enumerate(runs.items()):
            message = f"Training {method} {side.lower()} the added columns"
            on_progress(Progress(step / len(runs), message))
            held_out[method, side] = run()
        held_out |= zip(aside, finish(), strict=True)
    gains = [
        gain_of(m, {side: held_out[m, side] for side in sides}, study.horizon, study.settings.seed)
        for m in METHODS
    ]
    created = datetime.now(UTC).isoformat(timespec="seconds")
    notices = (*study.notices, *_blank_notices(study.cohort, over, added))
    return AddedValue(over, added, created, tuple(gains), notices)


def gain_of(method: str, held_out: dict[str, Predictions], horizon: float, seed: int = 0) -> Gain:
    comparison = compare(held_out, horizon, seed, WITH, [WITHOUT], nested=True)
    return Gain(method, comparison, {n: _decisions(own, horizon) for n, own in held_out.items()})


def _decisions(held_out: Predictions, horizon: float) -> DecisionCurve:
    """The report prints it, so no step of it may show what became of one patient."""
    risk = held_out.risk(horizon)
    curve = decision_curve(held_out.outcome, risk, horizon)
    return coarse_decisions(curve, *np.histogram(risk, 100, (0, 1)))


def _run(study: Study, method: str, columns: Sequence[str]) -> Callable[[], Predictions]:
    """The work that gives held-out predictions from these columns, fit to send to a helper."""
    from consurv.study.cross_validation import folds_of  # imports torch

    cohort = study.cohort
    # A format-1 study's own curves come from the method as it was then.
    reusable = method in study.methods and study.trained_in_format > 1
    if reusable and set(columns) == set(cohort.predictors.columns):
        return partial(study.held_out, method)
    folds = replace(folds_of(study), cohort=replace(cohort, predictors=_frame(cohort, columns)))
    return lambda: folds.held_out(folds.run(method))


def _frame(cohort: Cohort, columns: Sequence[str]) -> pd.DataFrame:
    frame = pd.concat([cohort.predictors, cohort.descriptors], axis=1)
    return frame.loc[:, frame.columns.isin(columns)]


def _blank_notices(cohort: Cohort, over: Sequence[str], added: Sequence[str]) -> list[Notice]:
    """A side that many patients lack is judged as it can be used, not as good as it could be."""
    notices = []
    for names, side in ((over, "the reference"), (added, "what is added")):
        blank = _frame(cohort, names).isna().all(axis=1)
        if blank.mean() >= 0.05:
            text = (
                f"{blank.sum():,} of {len(cohort):,} patients have no value for {side}. They stay "
                "in both models, so it counts for less than it would if everyone had one."
            )
            notices.append(Notice("blanks", text, serious=False))
    return notices
