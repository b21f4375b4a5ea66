"""A Cox model as a paper prints it: enough to work out any patient's risk by hand."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from consurv.baselines.cox import CoxPH
from consurv.baselines.equation import Equation, Term, equation
from consurv.cohort.records import Endpoint
from consurv.evaluation.horizon import round_ticks
from consurv.model.state import without_levels
from consurv.study.model import Model

BLANK, UNSEEN, CONSTANT = "is blank", "is any other level", "Constant"


@dataclass(frozen=True, eq=False)
class PrintedEquation:
    how: str
    terms: pd.DataFrame
    baseline: pd.DataFrame


def printed_equation(model: Model, *, private: bool = False) -> PrintedEquation:
    """Of the Cox model that answers for new patients. `private` names no rare level."""
    estimator, endpoint = model.for_new[0], model.reading.endpoint
    if private and model.rare_levels:
        estimator = without_levels(estimator, model.rare_levels)
    found = equation(cast(CoxPH, estimator))
    causes = [""] if model.causes == 1 else [f", {name}" for name in _causes(endpoint)]
    return PrintedEquation(
        _how(endpoint, model.causes), _terms(found, causes), _baseline(found, model, causes)
    )


def _causes(endpoint: Endpoint) -> list[str]:
    return [endpoint.event_name, endpoint.competing_name or "competing event"]


def _how(endpoint: Endpoint, causes: int) -> str:
    score = (
        "A patient's score is the constant plus each term times its coefficient. In a formula, x "
        "is the predictor's value and log the natural logarithm; the formula counts as 0 if the "
        "value is blank. Any other term is 1 where it holds, and otherwise 0."
    )
    if causes == 1:
        return f"{score} The risk by a time is 1 − exp(−H × exp(score)), with H the baseline then."
    return (
        f"{score} Each cause has its own score and baseline. From one row of the baseline to the "
        "next, let a and b be the rise in the two baselines, each times exp(its score), and S the "
        f"chance of being event-free at the first. The risk of {endpoint.event_name} rises by "
        "S × (1 − exp(−a − b)) × a / (a + b), and S, which starts at 1, falls to S × exp(−a − b)."
    )


def _terms(found: Equation, causes: list[str]) -> pd.DataFrame:
    # The cubes of a spline nearly cancel, so they need more digits.
    digits = 9 if any("^3" in term.formula for term in found.terms) else 6
    rows = [(CONSTANT, "", *(f"{value:.{digits}g}" for value in found.constants))]
    for term in found.terms:
        figures = (f"{value:.{digits}g}" for value in term.coefficients)
        rows.append((term.column, _term(term), *figures))
    columns = ["Predictor", "Term", *(f"Coefficient{cause}" for cause in causes)]
    return pd.DataFrame(rows, columns=columns)


def _term(term: Term) -> str:
    words = {"number": term.formula, "level": f"= {term.level}", "blank": BLANK, "unseen": UNSEEN}
    return words[term.kind]


def _baseline(found: Equation, model: Model, causes: list[str]) -> pd.DataFrame:
    """At round times and at the horizon."""
    unit, end = model.reading.endpoint.unit, min(model.longest_follow_up, found.times[-1])
    ticks = round_ticks(end, unit)
    steps = 4 if model.causes == 1 else 12  # several causes are summed step by step
    step = ticks[min(1, len(ticks) - 1)] / steps or 1
    times = np.arange(0, end, step)
    if model.causes > 1:  # twelfths are seldom round
        times = times.round(1 - int(np.floor(np.log10(step))))
        times = times[times < end]
    times = np.union1d(times[np.abs(times / model.horizon - 1) > 0.01], model.horizon)
    table = {f"Time ({unit})" if unit else "Time": [f"{time:.10g}" for time in times]}
    for cause, hazard in zip(causes, found.baseline, strict=True):
        table[f"Baseline H{cause}"] = [f"{h:.6g}" for h in np.interp(times, found.times, hazard)]
    return pd.DataFrame(table)
