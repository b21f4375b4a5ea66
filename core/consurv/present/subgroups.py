"""Subgroups as they are shown. Gaps are in percentage points, times in the axis's unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from consurv.cohort.choices import same_column
from consurv.cohort.columns import column_of, split_names
from consurv.cohort.records import Cohort, Endpoint
from consurv.curves import Curves
from consurv.errors import InputError
from consurv.evaluation.splits import Split, split_column, splits_into_ranges
from consurv.evaluation.subgroups import TINY_GROUP, Subgroups, subgroup_curves
from consurv.notices import Notice
from consurv.present.axes import TimeAxis, cohort_axis
from consurv.study.records import Study
from consurv.words import counted, duration, listed, quoted


@dataclass(frozen=True, eq=False)
class DrawnGroups:
    """`subgroups` has its times in the unit of `axis`, so that the at-risk times are round."""

    subgroups: Subgroups
    axis: TimeAxis
    endpoint: Endpoint
    causes: int

    @property
    def methods(self) -> list[str]:
        return list(self.subgroups.groups[0].predicted)


def drawn_groups(
    cohort: Cohort, split: Split, curves: Mapping[str, Curves], horizon: float
) -> DrawnGroups:
    endpoint = cohort.reading.endpoint
    axis = cohort_axis(cohort)
    outcome = replace(cohort.outcome, time=axis.scale(cohort.outcome.time))
    scaled = {name: replace(one, times=axis.scale(one.times)) for name, one in curves.items()}
    subgroups = subgroup_curves(
        outcome, split, scaled, axis.scale(horizon), axis.unit, group=cohort.group
    )
    return DrawnGroups(subgroups, axis, endpoint, outcome.causes)


def study_split(study: Study, by: str | None, cuts: Sequence[float] = ()) -> Split:
    """By a column, or else by ConSurv's held-out risk."""
    if by is None:
        return split_percentages(pd.Series(100 * study.held_out_risk()), cuts=cuts)
    return split_column(column_of(study.cohort, split_name(study.cohort, by)), cuts=cuts)


def split_name(cohort: Cohort, by: str) -> str:
    """The column as the cohort names it, if it may split the patients."""
    names = split_names(cohort)
    if not (found := same_column(by, pd.Index(names))):
        raise InputError(f"The study cannot be split by {quoted(by)}. Use {listed(names, 'or')}.")
    return found


def split_percentages(values: pd.Series, groups: int = 3, cuts: Sequence[float] = ()) -> Split:
    split = split_column(values if splits_into_ranges(values) else values.round(1), groups, cuts)
    labels = tuple(label + "%" * label[-1].isdigit() for label in split.labels)
    return replace(split, labels=labels, exploratory=True)


def estimator_name(causes: int) -> str:
    return "Kaplan-Meier" if causes == 1 else "Aalen-Johansen"


def risk_label(cohort: Cohort, horizon: float) -> str:
    return f"Predicted risk at {duration(horizon, cohort.reading.endpoint.unit)}"


def how_to_read(drawn: DrawnGroups, bands: str) -> str:
    """`bands` says what the shading is, or where to find it."""
    rising = drawn.causes > 1
    what = f"the observed risk of {drawn.endpoint.event_name}" if rising else "what happened"
    return (
        f"Solid steps are {what} ({estimator_name(drawn.causes)}), with a tick where a patient was "
        f"censored. {bands} Broken lines are mean predictions. Curves end where too few remain at "
        "risk."
    )


def tiny_groups(drawn: DrawnGroups) -> list[Notice]:
    tiny = [
        f"{g.label} ({counted(g.patients, 'patient')})" for g in drawn.subgroups.groups if g.tiny
    ]
    text = (
        f"Tiny {'group' if len(tiny) == 1 else 'groups'}: {', '.join(tiny)}. With under "
        f"{TINY_GROUP} patients, an observed curve is mostly chance."
    )
    return [Notice("tiny group", text)] if tiny else []


def distance_help(drawn: DrawnGroups) -> tuple[str, str]:
    return "How far the prediction is from what happened", (
        "(subgroup distance): the average gap between the two curves up to "
        f"{duration(drawn.subgroups.horizon, drawn.axis.unit)}, in percentage points. Where its "
        "95% interval starts at 0, chance alone could explain the gap."
    )


def distance_table(drawn: DrawnGroups) -> pd.DataFrame:
    """A row a group and method, unrounded."""
    unit = drawn.axis.unit or "time units"
    rows = [
        {
            "Group": group.label,
            "Patients": group.patients,
            "Events": group.events,
            "Method": method,
            "Gap": (points := gap.scaled(100)).value,
            "95% low": points.low,
            "95% high": points.high,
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
        row = {
            "Group": group.label,
            "Patients": f"{group.patients:,}",
            "Events": f"{group.events:,}",
        }
        for method, gap in group.distance.items():
            text = gap.scaled(100).text(1)
            if gap.value is not None and group.distance_until < drawn.subgroups.horizon:
                text += f", up to {duration(group.distance_until, unit)}"
            row[f"Gap: {method}"] = text
        rows.append(row)
    return pd.DataFrame(rows)
