"""The observed curve on the file's own time scale, where patients joined it late."""

from dataclasses import dataclass

import numpy as np

from consurv.cohort.records import Cohort
from consurv.observed import Observed, observed_risk
from consurv.outcome import Outcome

LEAST_AT_RISK = 10


@dataclass(frozen=True, eq=False)
class FromOrigin:
    """The risk among those who are event-free at `start`."""

    start: float
    curve: Observed


def from_origin(cohort: Cohort) -> FromOrigin | None:
    """A patient is at risk only after their entry. None without an entry, or with too few.

    The curve starts when ten are at risk: one early death among two would halve it for good.
    """
    if cohort.entry is None:
        return None
    entry, exits = cohort.entry, np.round(cohort.entry + cohort.outcome.time, 9)
    starts = np.sort(entry)
    at_risk = np.arange(1, len(entry) + 1) - np.searchsorted(np.sort(exits), starts, "right")
    if at_risk.max() < LEAST_AT_RISK:
        return None
    start = float(starts[np.argmax(at_risk >= LEAST_AT_RISK)])
    entry = np.where(entry > 0, entry, -1) if start == 0 else np.maximum(entry, start)
    seen = exits > entry
    outcome = Outcome(exits, cohort.outcome.cause, cohort.outcome.causes).take(seen)
    return FromOrigin(start, observed_risk(outcome, entry=entry[seen]))
