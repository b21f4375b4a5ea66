"""The table under a subgroup figure. Gaps are in percentage points, times in the axis's unit."""

import numpy as np
import pandas as pd

from consurv.estimate import Estimate
from consurv.plots.groups import DrawnGroups
from consurv.words import duration, number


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
