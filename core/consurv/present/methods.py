"""The paper's table for one cohort, as the page, the command and the report show it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from consurv.estimate import Estimate
from consurv.evaluation.comparison import Comparison, verdict_text
from consurv.evaluation.measures import MEASURES
from consurv.study.model import MethodResult
from consurv.words import listed

VERDICT_HELP = (
    "Each verdict sets ConSurv against the better of two Cox models, with straight or curved "
    "(spline) effects. Every patient is predicted by a model that never saw them."
)
COMPETING_HELP = (
    "The C-index and IBS judge the real risk of the event, which a competing event rules out. "
    "The Cox models have one fit for each cause. DDC and D-calibration concern the first event "
    "of any kind."
)


def method_table(
    comparison: Comparison,
    results: Mapping[str, MethodResult] | None = None,
    *,
    short: bool = False,
) -> pd.DataFrame:
    """A row a method, timed if `results` are given. `short` gives the statistics' names alone."""
    return pd.DataFrame(
        {
            "Method": scores.name,
            **{
                MEASURES[key].name if short else MEASURES[key].label: _cell(key, estimate)
                for key, estimate in scores.measures.items()
            },
            **({"Fit time (s)": f"{results[scores.name].seconds:.1f}"} if results else {}),
        }
        for scores in comparison.methods
    )


def table_note(comparison: Comparison, competing: bool = False) -> str:
    """What the table's figures rest on: its repeats, and any competing events. It may be empty."""
    repeated = [scores.name for scores in comparison.methods if scores.repeats > 1]
    notes = [COMPETING_HELP] if competing else []
    if repeated:
        whose = "" if len(repeated) == len(comparison.methods) else f" of {listed(repeated)}"
        notes.insert(
            0,
            f"The C-index and IBS{whose} are means over {comparison.method(repeated[0]).repeats} "
            "cross-validations, each with other folds. Every other figure comes from the first.",
        )
    return " ".join(notes)


def comparison_json(comparison: Comparison, results: Mapping[str, MethodResult]) -> dict[str, Any]:
    methods = [
        {
            "name": scores.name,
            **{key: estimate.value for key, estimate in scores.measures.items()},
            "seconds": results[scores.name].seconds,
            "repeats": scores.repeats,
            "intervals": {key: asdict(estimate) for key, estimate in scores.measures.items()},
        }
        for scores in comparison.methods
    ]
    return {
        "horizon": comparison.horizon,
        "methods": methods,
        "verdict": verdict_text(comparison),
        "differences": {
            one.measure: {
                **asdict(one.difference),
                "against": one.reference,
                "finding": one.finding,
            }
            for one in comparison.verdicts
        },
    }


def _cell(key: str, estimate: Estimate) -> str:
    if key == "d_calibration_p" and estimate.value is not None and estimate.value < 0.001:
        return "<0.001"
    return estimate.text(4 if key == "ddc" else 3)
