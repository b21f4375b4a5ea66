"""The paper's table for one cohort, as the page, the command and the report show it."""

from collections.abc import Mapping

import pandas as pd

from consurv.estimate import Estimate
from consurv.evaluation.comparison import Comparison
from consurv.evaluation.measures import MEASURES
from consurv.study.records import MethodResult


def _cell(key: str, estimate: Estimate) -> str:
    if key == "d_calibration_p" and estimate.value is not None and estimate.value < 0.001:
        return "<0.001"
    return estimate.text(4 if key == "ddc" else 3)


def method_table(
    comparison: Comparison, results: Mapping[str, MethodResult], *, short: bool = False
) -> pd.DataFrame:
    """A row a method. `short` heads the columns with the statistics' names alone."""
    return pd.DataFrame(
        {
            "Method": scores.name,
            **{
                MEASURES[key].name if short else MEASURES[key].label: _cell(key, estimate)
                for key, estimate in scores.measures.items()
            },
            "Fit time (s)": f"{results[scores.name].seconds:.1f}",
        }
        for scores in comparison.methods
    )
