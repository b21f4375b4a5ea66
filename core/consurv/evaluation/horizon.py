"""Which times the follow-up supports, and a round one to use by default."""

import math
from decimal import ROUND_DOWN, Context

import numpy as np

from consurv.errors import InputError
from consurv.outcome import Outcome
from consurv.words import PER_YEAR

MIN_AT_RISK = 10
YEARS = (1, 2, 3, 5, 10, 15, 20, 25, 30, 40, 50)
OTHER_NATURAL_TIMES = {
    # Follow-up is often cut off at whole years of 365 days, just short of the calendar's.
    "days": (1, 3, 7, 14, 28, 30, 60, 90, 180, 365, 730, 1095, 1825),
    "weeks": (1, 2, 4, 8, 12, 26),
    "months": (1, 3, 6),
    "years": (0.25, 0.5),
}


def enough_at_risk(patients: int) -> int:
    """Ten patients, or a fifth of a group that is smaller than 50."""
    return min(MIN_AT_RISK, math.ceil(patients / 5))


def latest_horizon(outcome: Outcome) -> float:
    """The last time at which enough patients remain at risk, however their follow-up ended."""
    return _last_with(outcome.time, enough_at_risk(len(outcome)))


def check_horizon(outcome: Outcome, horizon: float, unit: str | None = None) -> None:
    """Refuse a horizon that the follow-up cannot support, naming the latest one that it can."""
    latest = latest_horizon(outcome)
    if 0 < horizon <= latest:
        return
    if latest <= 0:
        raise InputError("Almost every follow-up time is 0. Check the time column.")
    suffix = f" {unit}" if unit else ""
    remedy = f"The latest supported horizon is {_round_down(latest, 4):.10g}{suffix}."
    if not horizon > 0:
        raise InputError(f"The horizon must be a time above 0, not {horizon:g}. {remedy}")
    raise InputError(
        f"The follow-up does not support a horizon of {horizon:.10g}{suffix}: "
        f"{outcome.at_risk(horizon)} of {len(outcome):,} patients remain at risk then, and "
        f"at least {enough_at_risk(len(outcome))} are needed. {remedy}"
    )


def default_horizon(outcome: Outcome, unit: str | None = None) -> float:
    """A round, well supported time: 5 years if possible, later if few events come that early."""
    latest = latest_horizon(outcome)
    check_horizon(outcome, latest, unit)
    # Without a unit no time is natural, so nothing is gained by reaching far.
    share = 0.1 if unit in PER_YEAR else 0.25
    limit = min(latest, _last_with(outcome.time, math.ceil(share * len(outcome)))) or latest
    natural = [t for t in _natural_times(unit) if t <= limit]
    candidates = natural or [_round_time_below(limit)]
    preferred = max((t for t in natural if t <= 5 * PER_YEAR[unit or ""]), default=0)
    for horizon in (t for t in candidates if t >= preferred):
        if outcome.status_at(horizon).event.sum() >= outcome.events / 5:
            return float(horizon)
    if outcome.status_at(candidates[-1]).event.any():
        return float(candidates[-1])
    return _round_down(latest, 2)


def round_ticks(end: float, unit: str | None = None) -> np.ndarray:
    """Up to eight round times from 0 to `end`, for an axis and its at-risk table."""
    if end <= 0:
        return np.zeros(1)
    year = PER_YEAR.get(unit or "", 1.0)
    in_years = end >= 3 * year if unit == "months" else end > 2 * year
    scale = year if in_years else 1.0
    power = 10.0 ** math.floor(math.log10(end / scale / 8))
    step = scale * next(m * power for m in (1, 2, 5, 10, 20) if end / scale / (m * power) < 8)
    return np.array([float(f"{i * step:.12g}") for i in range(int(end / step + 1e-9) + 1)])


def _natural_times(unit: str | None) -> list[float]:
    if unit not in PER_YEAR:
        return []
    return sorted([*OTHER_NATURAL_TIMES[unit], *(years * PER_YEAR[unit] for years in YEARS)])


def _round_time_below(limit: float) -> float:
    """The largest of ..., 1, 2, 3, 5, 10, 20, ... that is no later than the limit."""
    digit, exponent = f"{_round_down(limit, 1):.0e}".split("e")
    return float(f"{max(m for m in (1, 2, 3, 5) if m <= int(digit))}e{exponent}")


def _round_down(number: float, digits: int) -> float:
    return float(Context(prec=digits, rounding=ROUND_DOWN).create_decimal(repr(number)))


def _last_with(time: np.ndarray, at_risk: int) -> float:
    return float(np.partition(time, -at_risk)[-at_risk]) if len(time) else 0.0
