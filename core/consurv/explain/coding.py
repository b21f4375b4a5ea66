"""Patients as one matrix of numbers, in which their values can be exchanged quickly."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

CELLS_A_CALL = 4_000_000
MOST_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Coding:
    """A number is itself, a level is its position in `levels`, and a blank is NaN."""

    names: pd.Index
    levels: dict[str, pd.Index]

    @classmethod
    def of(cls, cohort: pd.DataFrame, others: pd.DataFrame | None = None) -> Self:
        """The cohort's columns and levels, then any levels that only `others` have."""
        levels = {name: c.cat.categories for name, c in cohort.select_dtypes("category").items()}
        if others is not None:
            for name, own in levels.items():
                levels[name] = own.union(
                    pd.Index(others[name].dropna().astype(str)).unique(), False
                )
        return cls(cohort.columns, levels)

    @property
    def rows_a_call(self) -> int:
        """As many rows as may be held at once on their way to the model."""
        return max(CELLS_A_CALL // max(len(self.names), 32), 1)

    def matrix(self, frame: pd.DataFrame) -> np.ndarray:
        is_number = ~self.names.isin(self.levels)
        values = np.empty((len(frame), len(self.names)))
        values[:, is_number] = frame[self.names[is_number]].to_numpy(float, na_value=np.nan)
        for name, levels in self.levels.items():
            codes = pd.Categorical(frame[name], levels).codes
            values[:, self.names.get_loc(name)] = np.where(codes < 0, np.nan, codes)
        return values

    def frame(self, values: np.ndarray) -> pd.DataFrame:
        if not self.levels:
            return pd.DataFrame(values, columns=self.names)
        is_number = ~self.names.isin(self.levels)
        texts = {
            name: pd.Categorical.from_codes(
                np.nan_to_num(values[:, self.names.get_loc(name)], nan=-1).astype(int), levels
            )
            for name, levels in self.levels.items()
        }
        numbers = pd.DataFrame(values[:, is_number], columns=self.names[is_number])
        return pd.concat([numbers, pd.DataFrame(texts)], axis=1)

    def indicators(self, column: int, values: np.ndarray, cohort: np.ndarray) -> np.ndarray:
        """Yes-or-no features that describe one column: its levels, or which octiles it is above.

        They are centred on `cohort`, that column's values in the cohort. A blank is the average.
        """
        known = cohort[~np.isnan(cohort)]
        if not len(known):
            return np.zeros((len(values), 0))
        if self.names[column] in self.levels:
            marks, test = pd.Series(known).value_counts().index[:MOST_LEVELS].to_numpy(), np.equal
        else:
            marks = np.unique(np.quantile(known, np.arange(1, 8) / 8, method="inverted_cdf"))
            test = np.greater  # type: ignore[assignment]
        centred = test(values[:, None], marks) - test(known[:, None], marks).mean(axis=0)
        return np.where(np.isnan(values)[:, None], 0, centred)
