"""Comparing two durations of one file, which need not be in the same unit."""

import numpy as np

DAYS_IN = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
# People also divide days by 30 or 30.5, and by 30.4 or 365, which `_SLACK` covers.
LONGER = np.array([24, 7, 365.25 / 12, 30, 30.5, 365.25, 365.25 / 84, 365.25 / 7, 12])
_FACTORS = np.concatenate([LONGER, 1 / LONGER])[:, None]
_SLACK = 1.5e-3
_SAMPLE = 1000


def same_time(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Equal but for the noise of single precision."""
    return np.isclose(one, other, rtol=1e-6, atol=0)


def in_unit_of(time: np.ndarray, other: np.ndarray, stated: float = 1.0) -> np.ndarray:
    """`other` in the unit of `time`, and equal to it where the two differ only by rounding.

    Two endpoints' times are equal for all who had neither event, which gives the factor away.
    Where they do not, the `stated` one holds. If that is 1, `other` itself comes back.
    """
    both = np.flatnonzero(np.isfinite(time) & np.isfinite(other))
    both = both[:: len(both) // _SAMPLE + 1]
    own, theirs = time[both], other[both]
    steps = _step(own), _step(theirs)

    def close(one: np.ndarray, two: np.ndarray, factor: np.ndarray | float) -> np.ndarray:
        return abs(two * factor - one) <= np.maximum(steps[0], steps[1] * factor) + _SLACK * one

    factor = stated
    if len(both) >= 10 and min(len(np.unique(own)), len(np.unique(theirs))) >= 5:
        factors = np.vstack([[1.0], _FACTORS])
        shuffled = np.random.default_rng(0).permutation(theirs)
        tied, by_chance = (close(own, one, factors).sum(axis=1) for one in (theirs, shuffled))
        best = int(np.argmax(tied - by_chance))
        if tied[best] - by_chance[best] >= max(5, 0.1 * len(both), 4 * by_chance[best] ** 0.5):
            # Coarse rounding fits several lengths of a month, and the true one comes first.
            alike = abs(factors[:, 0] / factors[best, 0] - 1) < 0.03
            factor = float(factors[np.argmax(alike & (tied >= 0.95 * tied[best])), 0])
    return other if factor == 1 else np.where(close(time, other, factor), time, other * factor)


def _step(values: np.ndarray) -> float:
    """What the values were rounded to."""
    steps = (1, 0.1, 0.01, 0.001)
    return next((s for s in steps if (abs(values / s - np.rint(values / s)) < 0.01).all()), 0)
