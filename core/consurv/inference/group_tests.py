"""Do groups of patients differ in what happened to them? No model is involved.

The log-rank test and restricted mean survival; with competing events, Gray's test (Ann Stat 1988)
and the restricted mean time lost to the event.
"""

from dataclasses import dataclass

import numpy as np

from consurv.errors import InputError
from consurv.estimate import Z_95, Estimate, standard_error, with_interval
from consurv.evaluation.influence import time_lost
from consurv.evaluation.splits import Split
from consurv.observed import half_way, observed_risk
from consurv.outcome import Outcome
from consurv.words import listed, quoted

FEWEST_EXPECTED = 5  # events in each group, for a chi-squared p-value to be trusted


@dataclass(frozen=True)
class GroupTest:
    name: str
    chi_squared: float
    degrees: int
    p: float
    few_events: bool


@dataclass(frozen=True)
class GroupSummary:
    label: str
    patients: int
    events: int
    competing_events: int
    median: Estimate  # when the risk reaches one half; a limit that is not reached is None
    risk: Estimate  # by the horizon
    restricted_mean: Estimate  # time event-free; with competing events, time lost to the event
    difference: Estimate | None  # in that, from the reference
    p: float | None  # of the difference


@dataclass(frozen=True)
class GroupComparison:
    horizon: float
    competing: bool
    grouped: bool  # errors and the test allow for related patients
    groups: tuple[GroupSummary, ...]
    reference: str | None  # None where nothing is compared
    test: GroupTest | None


def compare_groups(
    outcome: Outcome,
    split: Split,
    horizon: float,
    group: np.ndarray | None = None,
    reference: str | None = None,
) -> GroupComparison:
    """The blanks, and the groups of a split that is exploratory, are described but not compared."""
    members = split.members()
    means, influences = {}, {}
    for label, mask in members.items():
        influences[label] = np.zeros(len(outcome))
        means[label], influences[label][mask] = _restricted_mean(outcome.take(mask), horizon)
    compared = [] if split.exploratory else [one for one in split.labels if one != split.blank]
    usable = [label for label in compared if means[label] is not None]
    if reference is not None and reference not in usable:
        offer = f"Use {listed(map(quoted, usable), 'or')}." if usable else "No group here can."
        raise InputError(f"{quoted(reference)} cannot be the reference group. {offer}")
    reference = (reference or usable[0]) if len(usable) > 1 else None

    def summary(label: str, mask: np.ndarray) -> GroupSummary:
        own, related = outcome.take(mask), None if group is None else group[mask]
        curve, value = observed_risk(own, group=related), means[label]
        mean, difference, p = Estimate(reason="nobody was followed for this long"), None, None
        if value is not None:
            reach = Z_95 * standard_error(influences[label][mask], related)
            mean = with_interval(value, max(value - reach, 0), min(value + reach, horizon))
        if reference is not None and label != reference and label in usable:
            either = mask | members[reference]
            influence = (influences[label] - influences[reference])[either]
            error = standard_error(influence, None if group is None else group[either])
            gap = (value or 0) - (means[reference] or 0)
            difference = with_interval(gap, gap - Z_95 * error, gap + Z_95 * error)
            p = None if difference.low is None else _tail((gap / error) ** 2, 1)
        median, low, high = (
            half_way(curve.times, line) for line in (curve.risk, curve.high, curve.low)
        )
        counts = len(own), own.events, int(own.competing.sum())
        risk = curve.estimate_at(horizon)
        return GroupSummary(label, *counts, Estimate(median, low, high), risk, mean, difference, p)

    rows = np.any([members[label] for label in compared] or [split.codes < -1], axis=0)
    test = group_test(outcome.take(rows), split.codes[rows], None if group is None else group[rows])
    summaries = tuple(summary(label, mask) for label, mask in members.items())
    return GroupComparison(
        horizon, outcome.causes > 1, group is not None, summaries, reference, test
    )


def group_test(
    outcome: Outcome, codes: np.ndarray, group: np.ndarray | None = None
) -> GroupTest | None:
    """Over all of follow-up. None without two groups that were at risk of the same event."""
    labels, codes = np.unique(codes, return_inverse=True)
    if len(labels) < 2 or not outcome.events:
        return None
    table = _Table.of(outcome, codes)
    expected = table.events.sum(axis=0) * table.share
    score = (table.events - expected).sum(axis=1)
    if group is not None:
        variance = _robust_variance(table, outcome, codes, group)
    else:
        variance = _gray_variance(table) if outcome.causes > 1 else _log_rank_variance(table)
    sizes, axes = np.linalg.eigh(variance)
    kept = sizes > 1e-9 * max(sizes[-1], 1)
    if not kept.any():
        return None
    chi_squared, degrees = (
        float(((score @ axes[:, kept]) ** 2 / sizes[kept]).sum()),
        int(kept.sum()),
    )
    name = "Gray's test" if outcome.causes > 1 else "Log-rank test"
    few = bool(expected.sum(axis=1).min() < FEWEST_EXPECTED)
    return GroupTest(name, chi_squared, degrees, _tail(chi_squared, degrees), few)


@dataclass(frozen=True, eq=False)
class _Table:
    """Each array is (groups, times), over every time at which anyone's follow-up ended."""

    row: np.ndarray  # each patient's time
    at_risk: np.ndarray
    events: np.ndarray
    competing: np.ndarray
    event_free: np.ndarray  # just after the time
    followed: np.ndarray  # how many would be at risk if no event of any kind ended follow-up
    exposed: np.ndarray  # at risk, plus those of the `followed` who had a competing event

    @classmethod
    def of(cls, outcome: Outcome, codes: np.ndarray) -> _Table:
        times, row = np.unique(outcome.time, return_inverse=True)
        shape = codes.max() + 1, len(times)
        leaving, events, competing = (
            np.bincount(codes * len(times) + row, mask, np.prod(shape)).reshape(shape)
            for mask in (None, outcome.event, outcome.competing)
        )
        at_risk = _from_now_on(leaving)
        event_free = np.cumprod(1 - _ratio(events + competing, at_risk), axis=1)
        followed = _ratio(at_risk, _before(event_free, 1))
        risk = np.cumsum(_ratio(events, followed), axis=1)
        exposed = followed * (1 - _before(risk, 0))
        return cls(row, at_risk, events, competing, event_free, followed, exposed)

    @property
    def share(self) -> np.ndarray:
        return _ratio(self.exposed, self.exposed.sum(axis=0))


def _log_rank_variance(table: _Table) -> np.ndarray:
    events, at_risk = table.events.sum(axis=0), table.at_risk.sum(axis=0)
    weighted = table.share * events * _ratio(at_risk - events, at_risk - 1)
    return np.diag(weighted.sum(axis=1)) - weighted @ table.share.T


def _gray_variance(table: _Table) -> np.ndarray:
    """An event moves the score at once, and again later through its group's number exposed."""
    events, followed = table.events.sum(axis=0), table.followed.sum(axis=0)
    spared = 1 - np.cumsum(events / followed)  # of the event, in all groups together
    hazard = _ratio(events / followed, _before(spared, 1))
    variance = np.zeros((len(table.events),) * 2)
    for k, own in enumerate(table.followed):
        at_once = own * (np.eye(len(variance))[k, :, None] - table.followed / followed)
        later = _from_now_on(at_once * hazard) - at_once * hazard
        lever, before = _ratio(spared, table.event_free[k]), _before(table.event_free[k], 1)
        ties = 1 - _ratio(events - 1, followed * before - 1)
        effect = at_once + (1 - lever) * later
        variance += effect * _ratio(ties * events / followed, own) @ effect.T
        ties = 1 - _ratio(table.competing[k] - 1, table.at_risk[k] - 1)
        variance += later * _ratio(ties * table.competing[k] * lever**2, own**2) @ later.T
    return variance


def _robust_variance(
    table: _Table, outcome: Outcome, codes: np.ndarray, group: np.ndarray
) -> np.ndarray:
    """From each patient's share of the score, summed over related patients."""
    hazard = _ratio(table.events.sum(axis=0), table.exposed.sum(axis=0))
    shares = np.empty((len(table.events), len(outcome)))
    for k, followed in enumerate(table.followed):
        own = codes == k
        row, contrast = table.row[own], np.eye(len(shares))[k, :, None] - table.share
        # After a competing event a patient stays exposed, for as long as others stay followed.
        after = _from_now_on(contrast * hazard * followed) - contrast * hazard * followed
        shares[:, own] = (
            outcome.event[own] * contrast[:, row]
            - np.cumsum(contrast * hazard, axis=1)[:, row]
            - outcome.competing[own] * after[:, row] / followed[row]
        )
    sums = np.array([np.bincount(group, one) for one in shares])
    return sums @ sums.T


def _restricted_mean(outcome: Outcome, horizon: float) -> tuple[float | None, np.ndarray]:
    lost, influence = time_lost(outcome, horizon)
    if observed_risk(outcome).estimate_at(horizon).value is None:
        return None, influence
    return (lost, influence) if outcome.causes > 1 else (horizon - lost, -influence)


def _tail(chi_squared: float, degrees: int) -> float:
    from scipy.special import chdtrc  # slow to import

    return float(chdtrc(degrees, chi_squared))


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """0 where the bottom is not positive: nobody is at risk there."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 0)


def _before(values: np.ndarray, first: float) -> np.ndarray:
    return np.insert(values[..., :-1], 0, first, axis=-1)


def _from_now_on(values: np.ndarray) -> np.ndarray:
    return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]
