"""How groups differ in what happened to them, in words and as a table."""

from dataclasses import dataclass

import pandas as pd

from consurv.cohort.records import Cohort, Endpoint
from consurv.estimate import Estimate
from consurv.evaluation.splits import Split
from consurv.inference.group_tests import GroupComparison, GroupSummary, compare_groups
from consurv.notices import Notice, Summarised
from consurv.present.axes import TimeAxis, cohort_axis
from consurv.words import counted, duration, p_value, quoted


@dataclass(frozen=True, eq=False, repr=False)
class GroupAccount(Summarised):
    """`comparison` and `table` have times in the cohort's unit; the words use that of the plots."""

    by: str
    comparison: GroupComparison
    exploratory: bool
    blank: str | None
    endpoint: Endpoint
    axis: TimeAxis
    notices: tuple[Notice, ...]

    @property
    def when(self) -> str:
        return duration(self.comparison.horizon, self.endpoint.unit)

    def finding(self) -> tuple[str, str]:
        """The answer, and its grounds."""
        test = self.comparison.test
        if self.exploratory:
            return "These groups get no p-value.", (
                "They were made from the model or from the map, after outcomes had been seen, so "
                "a test would overstate how surely they differ."
            )
        if test is None:
            return "There is nothing to test.", "That takes two groups, and events among them."
        what = (
            f"the {'risk' if self.comparison.competing else 'rate'} of {self.endpoint.event_name}"
        )
        answer = "differ" if test.p < 0.05 else "show no clear difference"
        degrees = counted(test.degrees, "degree")
        grounds = [
            f"{test.name}, over all of follow-up: p {'= ' * (test.p >= 0.001)}{p_value(test.p)}",
            f"(chi-squared {test.chi_squared:.2f} on {degrees} of freedom).",
            "It allows for related patients." * self.comparison.grouped,
            "A group has few events, so the p-value is rough." * test.few_events,
            "Patients with a blank are not compared." * (self.blank is not None),
            "Nothing is adjusted for other predictors.",
        ]
        return f"The groups {answer} in {what}.", " ".join(filter(None, grounds))

    def legend(self) -> str:
        """What the columns of `table_in_words` mean."""
        event, reference = self.endpoint.event_name, self.comparison.reference
        name, side = (
            ("Time lost, a restricted mean,", "after")
            if self.comparison.competing
            else ("The restricted mean", "before")
        )
        mean = f"{name} is the average part of the first {self.when} that lies {side} {event}."
        against = (
            f" The difference in it, with its p-value, is from {quoted(reference)}."
            if reference
            else ""
        )
        return (
            f"The median is when the risk of {event} reaches one half. {mean}{against} "
            "Brackets hold 95% intervals."
        )

    def table_in_words(self) -> pd.DataFrame:
        """A row a group, all text."""
        comparison, unit = self.comparison, self.axis.unit or "time units"
        mean = "Time lost" if comparison.competing else "Restricted mean"
        scale = 1 / self.axis.divisor
        digits = (
            2 if comparison.horizon * scale < 30 else 1 if comparison.horizon * scale < 300 else 0
        )

        def row(group: GroupSummary) -> dict[str, str]:
            cells = {
                "Group": group.label,
                "Patients": f"{group.patients:,}",
                "Events": f"{group.events:,}",
            }
            if comparison.competing:
                cells["Competing events"] = f"{group.competing_events:,}"
            cells[f"Median ({unit})"] = _median(group.median.scaled(scale), min(digits, 1))
            cells[f"Risk by {self.when} (%)"] = _text(group.risk, 100, 1)
            cells[f"{mean} ({unit})"] = _text(group.restricted_mean, scale, digits)
            if comparison.reference is not None:
                other = "reference" if group.label == comparison.reference else "–"
                cells["Difference"] = (
                    _text(group.difference, scale, digits) if group.difference else other
                )
                cells["p"] = "–" if group.p is None else p_value(group.p)
            return cells

        return pd.DataFrame(map(row, comparison.groups))

    def table(self) -> pd.DataFrame:
        """A row a group, unrounded. Each estimate has its `_low` and `_high`."""
        mean = "time_lost" if self.comparison.competing else "restricted_mean"
        rows = []
        for group in self.comparison.groups:
            row: dict[str, object] = {
                "group": group.label,
                "patients": group.patients,
                "events": group.events,
                "competing_events": group.competing_events,
            }
            estimates = {"median": group.median, "risk": group.risk, mean: group.restricted_mean}
            for key, one in (estimates | {"difference": group.difference or Estimate()}).items():
                row |= {key: one.value, f"{key}_low": one.low, f"{key}_high": one.high}
            rows.append(row | {"p": group.p})
        table = pd.DataFrame(rows)
        table = table.astype(dict.fromkeys(table.columns[4:], float))
        return table.assign(horizon=self.comparison.horizon, unit=self.endpoint.unit)

    def summary(self) -> dict[str, str]:
        groups = {
            row.pop("Group"): "; ".join(f"{key} {cell}" for key, cell in row.items() if cell != "–")
            for row in self.table_in_words().to_dict("records")
        }
        return {f"By {self.by}": " ".join(self.finding())} | groups


def group_account(
    cohort: Cohort, split: Split, horizon: float, by: str, reference: str | None = None
) -> GroupAccount:
    endpoint = cohort.reading.endpoint
    comparison = compare_groups(cohort.outcome, split, horizon, cohort.group, reference)
    axis = cohort_axis(cohort)
    return GroupAccount(
        by, comparison, split.exploratory, split.blank, endpoint, axis, cohort.notices
    )


def _text(estimate: Estimate, scale: float, digits: int) -> str:
    return "follow-up too short" if estimate.value is None else estimate.scaled(scale).text(digits)


def _median(median: Estimate, digits: int) -> str:
    value, low, high = (
        "not reached" if end is None else f"{end:,.{digits}f}"
        for end in (median.value, median.low, median.high)
    )
    return value if median.value is None else f"{value} ({low} to {high})"
