from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd

from consurv.cohort.predictor import Predictor
from consurv.patient.blanks import blank_flags


@dataclass(eq=False)
class Additive:
    """A model of numbers from 0 to 1, whose blanks count as `blank`."""

    slopes: list
    start: float = 0.3
    blank: float = 0.5
    horizon: float = 5.0
    asked: int = 0

    def __post_init__(self):
        self.names = [f"x{index}" for index in range(len(self.slopes))]
        numbers = [Predictor(name, "number", -1, 2, plausible=(0, 0.5, 1)) for name in self.names]
        self.reading = SimpleNamespace(predictors=numbers, endpoint=SimpleNamespace(unit="years"))

    def risk(self, frame, time, fold=-1):
        self.asked += len(frame)
        return self.start + np.nan_to_num(frame[self.names], nan=self.blank) @ self.slopes

    def flags(self, rows):
        return list(blank_flags(self, pd.DataFrame(rows, columns=self.names, dtype=float), 5))


def phrase(name, low, high):
    return (
        f"{name} is unknown, and its plausible values give a risk of {low}% to {high}% by 5 years"
    )


def test_only_a_blank_that_moves_the_risk_is_flagged():
    flags = Additive([0.4, 0.04]).flags([[None, 0], [0, None], [1, 1]])
    assert flags == [phrase("x0", 30, 70), "", ""]


def test_doubling_a_small_risk_matters_and_so_does_being_blank_itself():
    assert Additive([0.03], start=0.01).flags([[None]]) == [phrase("x0", 1, 4)]
    assert Additive([0.02], blank=10).flags([[None]]) == [phrase("x0", 30, 32)]


def test_the_widest_three_are_named_and_the_rest_counted():
    (flag,) = Additive([0.06, 0.08, 0.2, 0.1, 0.12], start=0.1).flags([[None] * 5])
    assert [part[:2] for part in flag.split("; ")[:3]] == ["x2", "x4", "x3"]
    assert flag.endswith("that matter: 2")


def test_a_long_file_is_flagged_throughout_without_trying_what_cannot_matter():
    model = Additive([0.4, 0.001, 0.001, 0.001])
    assert set(model.flags([[None] * 4] * 3000)) == {phrase("x0", 30, 70)}
    assert model.asked < 5 * 3000


def test_among_thousands_of_columns_the_one_that_matters_is_found():
    model = Additive([0.0001] * 1500 + [0.3] + [-0.0001] * 1500)
    assert model.flags([[None] * 3001]) == [phrase("x1500", 30, 60)]
    assert model.asked < 600
