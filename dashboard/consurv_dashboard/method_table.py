"""The paper's table for one cohort, as the page, the command and the report show it."""

from collections.abc import Mapping

import pandas as pd

from consurv.evaluation.comparison import Comparison
from consurv.evaluation.measures import MEASURES
from consurv.study.records import MethodResult

DIGITS = {"ddc": 4}


def method_table(
    comparison: Comparison, results: Mapping[str, MethodResult], *, short: bool = False
) -> pd.DataFrame:
    """A row a method. `short` heads the columns with the statistics' names alone."""
    return pd.DataFrame(
        {
            "Method": scores.name,
            **{
                MEASURES[key].name if short else MEASURES[key].label: estimate.text(
                    DIGITS.get(key, 3)
                )
                for key, estimate in scores.measures.items()
            },
            "Fit time (s)": f"{results[scores.name].seconds:.1f}",
        }
        for scores in comparison.methods
    )
