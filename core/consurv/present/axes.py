"""The unit in which a cohort's times are shown, the same in figures and tables."""

from dataclasses import dataclass
from typing import Any

from consurv.present.escaping import plot_label
from consurv.words import per_year


@dataclass(frozen=True)
class TimeAxis:
    """How a cohort's times are drawn: `axis.scale(times)` is in `axis.unit`."""

    unit: str | None
    divisor: float = 1.0

    def scale(self, times: Any) -> Any:
        return times / self.divisor

    @property
    def label(self) -> str:
        """The unit, escaped for plotly."""
        return plot_label(self.unit or "time units")

    @property
    def title(self) -> str:
        return f"Time ({self.label})" if self.unit else "Time (in the file's unit)"


def time_axis(unit: str | None, longest: float) -> TimeAxis:
    """Follow-up of over two years in days or weeks, or over five in months, is drawn in years."""
    year = per_year(unit)
    if year and longest > year * (5 if unit == "months" else 2):
        return TimeAxis("years", year)
    return TimeAxis(unit)
