"""What happened to each patient, and when."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from consurv.errors import InputError

MOST_CAUSES = 9


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each patient's time and cause. `Outcome.of` checks them; the constructor trusts them."""

    time: np.ndarray  # (patients,) float64, 0 or more
    cause: np.ndarray  # (patients,) int8: 0 censored, 1 the event, 2 and up competing events
    causes: int = 1  # in the whole cohort, so that a part of it keeps every cause's place

    @classmethod
    def of(cls, time: ArrayLike, status: ArrayLike, causes: int | None = None) -> Outcome:
        """From numbers, or True and False. `causes` is by default the highest status."""
        if np.ndim(time) != 1 or np.shape(time) != np.shape(status):
            raise InputError(
                f"Give one time and one status for each patient, not shapes {np.shape(time)} and "
                f"{np.shape(status)}."
            )
        cause = _causes(pd.Series(status), causes)
        return cls(_times(pd.Series(time)), cause, causes or int(cause.max(initial=1)))

    @classmethod
    def of_target(cls, y: Any) -> Outcome:
        """From an estimator's `y`: a frame with `event` and `time`, or scikit-survival's array."""
        if isinstance(y, Outcome):
            return y
        is_array = isinstance(y, np.ndarray) and y.dtype.names
        names = list(y.dtype.names if is_array else getattr(y, "columns", ()))
        if "entry" in names:
            raise InputError(
                "y has an 'entry' column, and an estimator's clock starts at 0 for everyone. "
                "Subtract the entry from the time and make it a column of X, or read the cohort "
                "with consurv.read_cohort(..., entry=...), which does both."
            )
        if {"event", "time"} <= set(names):
            return cls.of(y["time"], y["event"])
        if is_array and len(names) == 2:
            return cls.of(y[names[1]], y[names[0]])
        raise InputError(
            "y must be a DataFrame with 'event' and 'time' columns, "
            "or a structured array of (event, time) as in scikit-survival."
        )

    def __len__(self) -> int:
        return len(self.time)

    @property
    def event(self) -> np.ndarray:
        """Who had the event of interest."""
        return self.cause == 1

    @property
    def competing(self) -> np.ndarray:
        return self.cause > 1

    @property
    def censored(self) -> np.ndarray:
        return self.cause == 0

    @property
    def events(self) -> int:
        return int(np.count_nonzero(self.event))

    def take(self, rows: np.ndarray | slice | list[int]) -> Outcome:
        """Some patients, given by positions, a mask or a slice."""
        return Outcome(self.time[rows], self.cause[rows], self.causes)

    def rescale(self, factor: float) -> Outcome:
        """In another unit. Rounded, so that a patient followed exactly to a horizon still is."""
        if factor == 1:
            return self
        return Outcome(np.round(self.time * factor, 9), self.cause, self.causes)

    def at_risk(self, times: ArrayLike) -> np.ndarray:
        """How many patients' own time is this one or later."""
        return len(self) - np.searchsorted(np.sort(self.time), np.asarray(times, float))

    def status_at(self, times: ArrayLike) -> Status:
        """At one time, or at several. A patient censored exactly then is event-free."""
        own = (slice(None), *[None] * np.ndim(times))
        time, cause, times = self.time[own], self.cause[own], np.asarray(times, float)
        ended = (cause > 0) & (time <= times)
        return Status(ended & (cause == 1), ended & (cause > 1), (time >= times) & ~ended)

    def cause_specific(self, cause: int = 1) -> Outcome:
        """One cause, with the others as censorings. This gives its rate, and never its risk."""
        return Outcome(self.time, (self.cause == cause).astype(np.int8))

    def first_event(self) -> Outcome:
        """Every cause as one event."""
        return Outcome(self.time, (self.cause > 0).astype(np.int8))


@dataclass(frozen=True, eq=False)
class Status:
    """Masks, (patients,) or (patients, times). Whoever is in none was censored earlier."""

    event: np.ndarray
    competing: np.ndarray
    event_free: np.ndarray


def _times(given: pd.Series) -> np.ndarray:
    if given.dtype.kind in "mM":
        raise InputError("'time' holds dates or intervals. Convert it to a number, such as days.")
    time = pd.to_numeric(given, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (wrong := ~np.isfinite(time) | (time < 0)).any():
        raise InputError(
            f"'time' must be a number of 0 or more for every patient, "
            f"but holds {given[wrong].tolist()[0]!r}. Correct or drop such rows."
        )
    return time


def _causes(given: pd.Series, causes: int | None) -> np.ndarray:
    rule = "'event' must be 0 (or False) for censoring, 1 (or True) for the event, and 2 and up "
    rule += "for competing events"
    values = given if given.dtype.kind in "if" else given.astype(object)
    if (wrong := ~values.isin(range((causes or MOST_CAUSES) + 1))).any():
        raise InputError(f"{rule}, but holds {given[wrong].tolist()[0]!r}. Recode it.")
    cause = values.to_numpy(np.int8)
    if causes is None and cause.max(initial=0) > 1:
        found = np.unique(cause).tolist()
        # R's other coding is 1 for censored and 2 for the event.
        if found != list(range(len(found))) and (found[:2] != [1, 2] or len(found) == 2):
            raise InputError(
                f"{rule}, but holds only {', '.join(map(str, found))}. Recode it. If these are "
                f"the causes, give consurv.Outcome.of(time, event, causes={found[-1]}) instead."
            )
    return cause
