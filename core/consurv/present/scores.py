"""Measures at a horizon as tables and sentences, shared by pages, commands and the report."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from consurv.estimate import Estimate
from consurv.evaluation.measures import HORIZON, HORIZON_MEASURES
from consurv.evaluation.scores import HorizonScores
from consurv.methods import MAIN
from consurv.words import counted, quoted

SLOPE_LEEWAY = 0.15  # a slope further from 1 is worth saying, even if chance could explain it
GROUP_MEASURES = {
    "harrell_c": "Harrell's C up to the horizon",
    "observed_expected": "O/E",
    "slope": "Calibration slope",
    "brier": "Brier score",
}
CALIBRATION_HELP = (
    "On the diagonal, predicted risks are right. Where the curve runs above it they are too low, "
    "and below it too high. The band is a 95% interval; the bars show where the patients are."
)
DECISION_HELP = (
    "The threshold is the risk at which you would act. A model helps at the thresholds where it "
    "is above both treating all and treating none. A net benefit of 0.05 is 5 more events caught "
    "in 100 patients, with no more needless treatment."
)


def measure_table(
    columns: Mapping[str, HorizonScores],
    when: str = HORIZON,
    *,
    how_to_read: bool = False,
    short: bool = False,
) -> pd.DataFrame:
    """A row a measure and a column a set of risks.

    `when` is the horizon in words. `short` gives the statistics' names alone.
    """
    measures = {key: measure.by(when) for key, measure in HORIZON_MEASURES.items()}
    return pd.DataFrame(
        {
            "Measure": measure.name if short else measure.label,
            **{name: scores.measures[key].text() for name, scores in columns.items()},
            **({"How to read it": measure.how_to_read} if how_to_read else {}),
        }
        for key, measure in measures.items()
    )


def measure_numbers(columns: Mapping[str, HorizonScores], heading: str = "model") -> pd.DataFrame:
    """The same unrounded, with the observed and expected risk: a row an estimate, to download."""
    return pd.DataFrame(
        {
            heading: name,
            "horizon": scores.horizon,
            "patients": scores.patients,
            "events": scores.events,
            "measure": key,
            **asdict(estimate),
        }
        for name, scores in columns.items()
        for key, estimate in (scores.measures | _risks(scores)).items()
    )


def group_table(groups: Mapping[str, HorizonScores]) -> pd.DataFrame:
    """A row a subgroup."""
    return pd.DataFrame(
        {
            "Group": label,
            "Patients": f"{scores.patients:,}",
            "Events by the horizon": f"{scores.events:,}",
            "Observed risk": _percent(scores.observed),
            "Predicted risk": _percent(Estimate(scores.expected)),
            **{name: _brief(scores.measures[key]) for key, name in GROUP_MEASURES.items()},
        }
        for label, scores in groups.items()
    )


def group_reasons(groups: Mapping[str, HorizonScores]) -> str:
    """Why cells of `group_table` are not estimable; empty if all are."""
    reasons = {
        label: dict.fromkeys(
            estimate.reason or ""
            for key, estimate in scores.measures.items()
            if key in GROUP_MEASURES and estimate.value is None
        )
        for label, scores in groups.items()
    }
    return " ".join(f"{label}: {'; '.join(own)}." for label, own in reasons.items() if own)


def misjudged_text(groups: Mapping[str, str], model: str) -> str:
    found = "; ".join(f"{how} for {quoted(label)}" for label, how in groups.items())
    return (
        f"{model}'s risks are {found}. One group in twenty looks so by chance, so weigh the size "
        "of the gap."
    )


def on_average(scores: HorizonScores, when: str, event_name: str, model: str = MAIN) -> str:
    """Observed against predicted risk in a sentence or two. `when` is the horizon in words."""
    observed, ratio = scores.observed.value, scores.observed_expected
    if observed is None or scores.expected is None:
        return f"The observed risk by {when} cannot be estimated: {scores.observed.reason}."
    digits = 0 if min(observed, scores.expected) >= 0.095 else 1
    words = (
        f"By {when}, the observed risk of {event_name} was {100 * observed:.{digits}f} in 100, "
        f"and {model} predicted {100 * scores.expected:.{digits}f} in 100."
    )
    if ratio.low is None or ratio.high is None:
        return words
    if ratio.low <= 1 <= ratio.high:
        return f"{words} That is within what chance allows."
    return f"{words} Its risks are too {'low' if ratio.low > 1 else 'high'} on average."


def slope_concern(scores: HorizonScores) -> str | None:
    """What a calibration slope that is off 1 means; None if there is nothing to say."""
    slope = scores.slope
    if slope.value is None or not (_excludes_one(slope) or abs(slope.value - 1) > SLOPE_LEEWAY):
        return None
    meaning = (
        "too close together: high risks are too low, and low ones too high"
        if slope.value > 1
        else "too extreme: high risks are too high, and low ones too low"
    )
    verb = "are" if _excludes_one(slope) else "may be"
    return (
        f"The calibration slope is {slope.text(2)}, where 1 is ideal. The risks {verb} {meaning}."
    )


def _excludes_one(estimate: Estimate) -> bool:
    low, high = estimate.low, estimate.high
    return low is not None and high is not None and not low <= 1 <= high


def competing_note(scores: HorizonScores, when: str) -> str:
    """How the measures treat competing events; empty if there were none."""
    if not scores.competing_events:
        return ""
    return (
        f"By {when}, {counted(scores.competing_events, 'patient')} had a competing event. They "
        "count as never having the event, so the observed risk is the real share of patients "
        "(Aalen-Johansen)."
    )


def unbroken(cell: str) -> str:
    """A cell whose interval stays on one line, under its estimate if need be."""
    return re.sub(r"(?<=\d) to (?=[-+]?[\d.,]+\\?\)$)", "\u00a0to\u00a0", cell)


def scores_json(scores: HorizonScores) -> dict[str, Any]:
    """The ten measures, each with `value`, `low` and `high`, and what they rest on."""
    return {
        **{key: asdict(estimate) for key, estimate in scores.measures.items()},
        "horizon": scores.horizon,
        "patients": scores.patients,
        "events_by_horizon": scores.events,
        "competing_events_by_horizon": scores.competing_events,
        "observed": asdict(scores.observed),
        "expected": scores.expected,
    }


def curves_json(scores: HorizonScores) -> dict[str, Any]:
    curves = {"calibration_curve": scores.calibration, "decision_curve": scores.decision}
    return {key: asdict(curve) if curve else None for key, curve in curves.items()}


def _risks(scores: HorizonScores) -> dict[str, Estimate]:
    return {"observed": scores.observed, "expected": Estimate(scores.expected)}


def _brief(estimate: Estimate) -> str:
    return "Not estimable" if estimate.value is None else estimate.text(2)


def _percent(estimate: Estimate) -> str:
    if estimate.value is None:
        return "Not estimable"
    if estimate.low is None or estimate.high is None:
        return f"{estimate.value:.1%}"
    return f"{estimate.value:.1%} ({100 * estimate.low:.1f} to {100 * estimate.high:.1f})"
