"""The one record that is scored, whether its risks are held out, external or another model's."""

from dataclasses import dataclass

import numpy as np

from consurv.curves import Curves
from consurv.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Predictions:
    outcome: Outcome
    curves: Curves
    fold: np.ndarray | None = None  # whose model predicted each patient; None if one did for all
    group: np.ndarray | None = None  # codes from 0; patients who share one are not independent

    def __len__(self) -> int:
        return len(self.outcome)

    def risk(self, time: float) -> np.ndarray:
        """Each patient's risk of the event by `time`."""
        return self.curves.risk(time)

    def take(self, rows: np.ndarray) -> Predictions:
        """Some patients, given by positions or a mask."""
        fold, group = (None if one is None else one[rows] for one in (self.fold, self.group))
        return Predictions(self.outcome.take(rows), self.curves.take(rows), fold, group)
