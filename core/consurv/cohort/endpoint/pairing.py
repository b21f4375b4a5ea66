"""Whether the time and the status that were chosen belong to one endpoint."""

import numpy as np
import pandas as pd

from consurv.cohort import names
from consurv.cohort.asking import Fork, Reply
from consurv.cohort.choices import outcome_columns, searched
from consurv.cohort.endpoint.follow_up import FollowUp
from consurv.cohort.endpoint.proposal import statuses_named, times_named
from consurv.cohort.endpoint.units import in_unit_of, same_time
from consurv.cohort.numerals import to_numbers
from consurv.notices import Notice
from consurv.questions import Answer
from consurv.words import quoted

_DEATHS = ("death", "death from the disease")


def check_pairing(frame: pd.DataFrame, follow_up: FollowUp, fatal: bool) -> list[Notice]:
    """Ask where they seem not to. If the user says that they do, every result will say so."""
    choices = follow_up.choices
    time, status = choices.time, choices.event
    if not (time and status) or choices.event_time or names.belong_together(time, status):
        return []
    others = [
        name for name in searched(frame) if name not in (*outcome_columns(choices), choices.id)
    ]
    better = _by_names(frame, follow_up, others)
    if better is None:
        better = _by_values(frame, follow_up, others, fatal)
    if better is None:
        return []
    pair = f"The time {quoted(time)} and the status {quoted(status)}"
    doubt = f"{pair} seem to be of different endpoints."
    if choices.paired:
        return [Notice("crossed endpoints", f"{doubt} They were paired by choice.")]
    raise Fork(
        f"{doubt} Which column holds the time that goes with this status?",
        "time",
        [Reply("these two do belong together", {"paired": True})],
        map(Answer, better),
    )


def _by_names(frame: pd.DataFrame, follow_up: FollowUp, others: list[str]) -> list[str] | None:
    """The times that fit the status better, which may be none; None if nothing is amiss."""
    time, status = str(follow_up.choices.time), str(follow_up.choices.event)
    own = [n for n in times_named(frame[others]) if names.belong_together(n, status)]
    if any(same_time(to_numbers(frame[n])[0], follow_up.time).mean() > 0.95 for n in own):
        return None
    ends = [names.endpoint_of(time), names.endpoint_of(status)]
    if None not in ends and (ends[0] in _DEATHS) != (ends[1] in _DEATHS):
        return own
    if ends[0] in _DEATHS and ends[1] in _DEATHS:
        return None
    if own:
        return own
    taken = ends[0] and any(names.belong_together(time, n) for n in statuses_named(frame[others]))
    return [] if taken and ends[1] else None


def _by_values(
    frame: pd.DataFrame, follow_up: FollowUp, others: list[str], fatal: bool
) -> list[str] | None:
    """Two endpoints' times are equal until the earlier one's event, so its status parts them."""
    choices, time, event = follow_up.choices, follow_up.time, follow_up.cause == 1
    if names.plain_pair(str(choices.time), str(choices.event)):
        return None
    timed = times_named(frame[others])
    untimed = follow_up.known & np.isnan(time)
    lacking = untimed.sum() > max(10, 0.3 * follow_up.known.sum())
    for name in frame[others].select_dtypes(float):
        other = in_unit_of(time, frame[name].to_numpy())
        if lacking and name in timed and np.isfinite(other[untimed]).mean() > 0.9:
            return [name]  # the time is kept only for those with its own event
        both = np.isfinite(other) & np.isfinite(time)
        apart = ~same_time(other, time)[both]
        if min(apart.sum(), (~apart).sum()) < max(10, 0.05 * both.sum()):
            continue
        if len(np.unique(time[both][~apart])) < 10:  # small counts are often equal
            continue
        earlier, flags = (other < time)[both][apart].mean(), _flags(frame.loc[both, others])
        if earlier < 0.02 and _stops_at_another(event[both], apart, flags):
            return [name]
        if earlier > 0.98 and _ends_earlier(event[both], apart, flags, fatal):
            return [name]
    return None


def _flags(frame: pd.DataFrame) -> list[np.ndarray]:
    """A mask for each value of each two-valued column."""
    coded = (pd.factorize(column) for _, column in frame.items())
    return [codes == one for codes, values in coded if len(values) == 2 for one in (0, 1)]


def _least_missed(flags: list[np.ndarray], apart: np.ndarray) -> float:
    return min((float(np.mean(flag != apart)) for flag in flags), default=1.0)


def _stops_at_another(event: np.ndarray, apart: np.ndarray, flags: list[np.ndarray]) -> bool:
    """The time stops short, whatever this status says, wherever another status has its event."""
    if min((apart & ~event).sum(), (apart & event).sum()) < 0.1 * apart.sum():
        return False
    return _least_missed(flags, apart) <= min(0.1, np.mean(event != apart) / 2)


def _ends_earlier(
    event: np.ndarray, apart: np.ndarray, flags: list[np.ndarray], fatal: bool
) -> bool:
    """The status is that of the earlier time, as recurrence or death in hospital is."""
    if (apart & event).sum() <= 0.02 * event.sum():
        # Its events end both times, and another status holds them and many later ones.
        later = (flag[event].all() and 0.1 < flag[apart].mean() < 0.9 for flag in flags)
        return bool(event.sum() >= 20 and apart[~event].mean() > 0.9 and any(later))
    parted = (apart & ~event).sum() <= 0.05 * (~event).sum() and apart[event].mean() >= 0.6
    return bool(parted and not fatal and np.mean(event != apart) <= _least_missed(flags, apart))
