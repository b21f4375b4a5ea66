"""A recalibration in sentences and tables, the same for the page, the command and the report."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from consurv.evaluation.measures import MEASURES
from consurv.evaluation.scores import HorizonScores
from consurv.notices import Notice
from consurv.present.scores import scores_json
from consurv.present.validation import as_text, validation_title
from consurv.validation.updating import CALIBRATION, Change, Update
from consurv.words import duration

BEFORE, AFTER = "Before", "After, cross-validated"
HOW_IT_IS_DONE = (
    "Five-fold cross-validation at the new site chose between no change, multiplying every "
    "patient's rate by one number, and also widening or narrowing the differences between "
    "patients. In the figures after the change, each patient is predicted by an adjustment that "
    "was fitted without them."
)
_KINDS = ("none", "shift", "shift and slope")


@dataclass(frozen=True, eq=False)
class RecalibrationAccount:
    title: str
    when: str  # the horizon in words
    finding: str
    notices: tuple[Notice, ...]
    scores: dict[str, HorizonScores]  # for `calibration_figure`: after, if changed, and before
    measures: pd.DataFrame


def describe_recalibration(update: Update) -> RecalibrationAccount:
    when, changed = duration(update.horizon, update.unit), update.recalibration
    scores = {BEFORE: update.before} | ({AFTER: update.after} if changed else {})
    if changed:
        ratios = [one.observed_expected.text(2) for one in scores.values()]
        sentences = [
            *map(_change_in_words, update.changes),
            f"By {when}, observed over expected risk goes from {ratios[0]} to {ratios[1]}.",
            changed.site,
        ]
    else:
        sentences = [
            "No change is best: in cross-validation at this site, no adjustment predicted clearly "
            f"better than {update.method} does as it is."
        ]
    table = pd.DataFrame(
        {"Measure": MEASURES[key].label}
        | {name: own.measures[key].text() for name, own in scores.items()}
        for key in CALIBRATION
    )
    title, plotted = validation_title(update), dict(reversed(scores.items()))
    return RecalibrationAccount(title, when, " ".join(sentences), update.notices, plotted, table)


def recalibration_text(update: Update) -> str:
    account = describe_recalibration(update)
    return as_text(account.measures, account.finding)


def recalibration_json(update: Update) -> dict[str, Any]:
    return {
        "changed": update.recalibration is not None,
        "changes": [asdict(one) | {"kind": _KINDS[one.terms]} for one in update.changes],
        "horizon": update.horizon,
        "unit": update.unit,
        "until": update.recalibration.times[-1] if update.recalibration else None,
        "before": scores_json(update.before),
        "after": scores_json(update.after),
        "notices": [notice.text for notice in update.notices],
    }


def _change_in_words(change: Change) -> str:
    factor = f"multiplied by {math.exp(change.shift):.2f}"
    if change.terms == 0:
        return f"The rate of {change.cause} is left as it was."
    if change.terms == 1:
        return f"Every patient's rate of {change.cause} is {factor}."
    return (
        f"A typical patient's rate of {change.cause} is {factor}, and the differences between "
        f"patients are {'widened' if change.slope > 1 else 'narrowed'} (slope {change.slope:.2f})."
    )
