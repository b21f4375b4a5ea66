"""The times at which a patient's risk is offered, and those that a user types instead."""

from consurv.cohort.records import Endpoint
from consurv.errors import InputError
from consurv.evaluation.horizon import round_ticks
from consurv.patient.times import read_time
from consurv.present.axes import time_axis
from consurv.words import PER_YEAR, duration


class Times:
    """Round times up to `end` by their labels. A number alone is in the unit of the axes."""

    def __init__(self, endpoint: Endpoint, horizon: float, end: float) -> None:
        self.unit = unit = endpoint.unit
        self.axis = time_axis(unit, end, endpoint.entry is not None)
        ticks = round_ticks(self.axis.scale(end), self.axis.unit)[1:]
        early = [1, 2, 3] if self.axis.unit == "years" else []
        times = sorted(time * self.axis.divisor for time in {*ticks, *early})
        self.horizon = duration(horizon, unit)
        offered = {duration(time, unit): float(time) for time in times if time <= end}
        offered[self.horizon] = horizon
        self.offered = dict(sorted(offered.items(), key=lambda item: item[1]))

    def label(self, words: str) -> str:
        """A field's label, with the unit in which it reads a number."""
        return f"{words} ({self.axis.unit or 'time units'})"

    @property
    def hint(self) -> str:
        other = ", or a time with its unit, such as “18 months”" * (self.unit in PER_YEAR)
        return f"Choose one, or type a number of {self.axis.unit or 'time units'}{other}."

    def read(self, label: str) -> float:
        time = self.offered.get(label) or read_time(label, self.unit, self.axis.divisor)
        if time == 0:
            raise InputError("Choose a time after 0.")
        return time
