"""Subgroups as they are shown. Gaps are in percentage points, times in the axis's unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from consurv.cohort.columns import column_of, split_names
from consurv.cohort.records import Cohort, Endpoint
from consurv.curves import Curves
from consurv.errors import InputError
from consurv.estimate import Estimate
from consurv.evaluation.splits import Split, split_column, splits_into_ranges
from consurv.evaluation.subgroups import Subgroups, subgroup_curves
from consurv.present.axes import TimeAxis, time_axis
from consurv.study.records import Study
from consurv.words import duration, listed, number, quoted


@dataclass(frozen=True, eq=False)
class DrawnGroups:
    """`subgroups` has its times in the unit of `axis`, so that the at-risk times are round."""

    subgroups: Subgroups
    axis: TimeAxis
    endpoint: Endpoint

    @property
    def methods(self) -> list[str]:
        return list(self.subgroups.groups[0].predicted)


def drawn_groups(
    cohort: Cohort, split: Split, curves: Mapping[str, Curves], horizon: float
) -> DrawnGroups:
    endpoint = cohort.reading.endpoint
    axis = time_axis(endpoint.unit, float(cohort.outcome.time.max()))
    outcome = replace(cohort.outcome, time=axis.scale(cohort.outcome.time))
    scaled = {name: replace(one, times=axis.scale(one.times)) for name, one in curves.items()}
    subgroups = subgroup_curves(outcome, split, scaled, axis.scale(horizon), axis.unit)
    return DrawnGroups(subgroups, axis, endpoint)


def study_split(study: Study, by: str | None, cuts: Sequence[float] = ()) -> Split:
    """By a column, or else by ConSurv's held-out risk."""
    if by is None:
        return split_percentages(pd.Series(100 * study.held_out_risk()), cuts=cuts)
    if by not in (names := split_names(study.cohort)):
        raise InputError(f"The study cannot be split by {quoted(by)}. Use {listed(names, 'or')}.")
    return split_column(column_of(study.cohort, by), cuts=cuts)


def split_percentages(values: pd.Series, groups: int = 3, cuts: Sequence[float] = ()) -> Split:
    split = split_column(values if splits_into_ranges(values) else values.round(1), groups, cuts)
    return replace(split, labels=tuple(one + "%" * one[-1].isdigit() for one in split.labels))


def risk_label(cohort: Cohort, horizon: float) -> str:
    return f"Predicted risk at {duration(horizon, cohort.reading.endpoint.unit)}"


def distance_table(drawn: DrawnGroups) -> pd.DataFrame:
    """A row a group and method, unrounded."""
    unit = drawn.axis.unit or "time units"
    rows = [
        {
            "Group": group.label,
            "Patients": group.patients,
            "Events": group.events,
            f"Median ({unit})": np.nan if group.median is None else group.median,
            "Method": method,
            **dict(zip(("Gap", "95% low", "95% high"), _in_points(gap), strict=True)),
            f"Measured up to ({unit})": group.distance_until,
            "Note": "; ".join(filter(None, ["tiny group" * group.tiny, gap.reason])),
        }
        for group in drawn.subgroups.groups
        for method, gap in group.distance.items()
    ]
    return pd.DataFrame(rows).astype(dict.fromkeys(("Gap", "95% low", "95% high"), float))


def distance_table_in_words(drawn: DrawnGroups) -> pd.DataFrame:
    """A row a group and a column a method, all text."""
    unit, rows = drawn.axis.unit, []
    for group in drawn.subgroups.groups:
        median = "not reached" if group.median is None else number(group.median)
        row = {
            "Group": group.label,
            "Patients": f"{group.patients:,}",
            "Events": f"{group.events:,}",
            f"Median ({unit or 'time units'})": median,
        }
        for method, gap in group.distance.items():
            text = Estimate(*_in_points(gap), gap.reason).text(1)
            if gap.value is not None and group.distance_until < drawn.subgroups.horizon:
                text += f", up to {duration(group.distance_until, unit)}"
            row[f"Gap: {method}"] = text
        rows.append(row)
    return pd.DataFrame(rows)


def _in_points(gap: Estimate) -> tuple[float | None, float | None, float | None]:
    value, low, high = (
        None if end is None else 100 * end for end in (gap.value, gap.low, gap.high)
    )
    return value, low, high
