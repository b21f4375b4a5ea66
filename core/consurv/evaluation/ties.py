"""Times recorded coarsely, such as in whole years, which say nothing of the times between."""

from dataclasses import replace

import numpy as np

from consurv.outcome import Outcome

SHARED_BY = 3  # this many events at one time show that it was rounded
MOST_TIMES = 100  # with more, a step is too small to matter


def coarse_times(outcome: Outcome, horizon: float) -> np.ndarray:
    """The few times at which events are recorded up to the horizon; none if times are fine.

    Curves can be judged only at these, so a grid of predictions should hold them.
    """
    ended = outcome.time[~outcome.censored & (outcome.time <= horizon)]
    times = np.unique(ended)
    return times if len(times) <= min(MOST_TIMES, len(ended) / SHARED_BY) else times[:0]


def without_time_zero(outcome: Outcome) -> Outcome:
    """With events at time 0 moved to the next event time, which is how the models learn them.

    Rounding down gives a 0, and a curve that starts from no risk cannot tell those two apart.
    """
    later = outcome.time[~outcome.censored & (outcome.time > 0)]
    at_once = ~outcome.censored & (outcome.time == 0)
    if len(later) == 0 or at_once.sum() < SHARED_BY:
        return outcome
    return replace(outcome, time=np.where(at_once, later.min(), outcome.time))


def previous_time(outcome: Outcome) -> np.ndarray:
    """The time after which each patient's event happened, or -1 if it may have been at once.

    That is the event time before a rounded one, and otherwise the patient's own.
    """
    times, counts = np.unique(outcome.time[~outcome.censored], return_counts=True)
    rounded = np.isin(outcome.time, times[counts >= SHARED_BY])
    before = np.r_[-1.0, times][np.searchsorted(times, outcome.time)]
    return np.where(rounded, before, outcome.time)
