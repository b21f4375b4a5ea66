"""The unit in which a cohort's times are shown, the same in figures and tables."""

from dataclasses import dataclass
from typing import Any

from consurv.cohort.records import Cohort
from consurv.present.escaping import plot_label
from consurv.words import per_year


@dataclass(frozen=True)
class TimeAxis:
    """How a cohort's times are drawn: `axis.scale(times)` is in `axis.unit`."""

    unit: str | None
    divisor: float = 1.0
    from_entry: bool = False

    def scale(self, times: Any) -> Any:
        return times / self.divisor

    @property
    def label(self) -> str:
        """The unit, escaped for plotly."""
        return plot_label(self.unit or "time units")

    @property
    def title(self) -> str:
        unit = self.label if self.unit else "in the file's unit"
        return f"Time{' since entry' * self.from_entry} ({unit})"


def time_axis(unit: str | None, longest: float, from_entry: bool = False) -> TimeAxis:
    """Follow-up of over two years in days or weeks, or over five in months, is drawn in years."""
    year = per_year(unit)
    if year and longest > year * (5 if unit == "months" else 2):
        return TimeAxis("years", year, from_entry)
    return TimeAxis(unit, 1.0, from_entry)


def cohort_axis(cohort: Cohort) -> TimeAxis:
    endpoint = cohort.reading.endpoint
    return time_axis(endpoint.unit, float(cohort.outcome.time.max()), endpoint.entry is not None)
