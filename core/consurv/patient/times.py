"""Times as people type them, and what the follow-up can say about one."""

import re

from consurv.cohort.endpoint.units import DAYS_IN
from consurv.errors import InputError
from consurv.evaluation.horizon import latest_horizon
from consurv.study.model import Model
from consurv.study.records import Study
from consurv.words import duration, listed, quoted

_TIME = re.compile(r"(\d[\d,]*\.?\d*(?:e[-+]?\d+)?|\.\d+)\s*(.*?)\.?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_SHORT = {"yr": "years", "mth": "months", "wk": "weeks"}


def read_time(typed: str, unit: str | None, bare: float = 1.0) -> float:
    """A time in `unit`, from "1.5" or "18 months". A number alone counts `bare` of those."""
    found = _TIME.fullmatch(typed.strip())
    digits, word = found.groups() if found else ("", "")
    try:
        amount = float(digits.replace(",", "" if _THOUSANDS.fullmatch(digits) else "."))
    except ValueError:
        amount = None
    if amount is None or amount > 1e15:
        raise InputError(f"{quoted(typed)} is not a time. Give a number of 0 or more, such as 2.5.")
    if not word:
        return amount * bare
    stem = word.casefold().removesuffix("s")
    if stem == (unit or "time units").casefold().removesuffix("s"):
        return amount
    if unit not in DAYS_IN:
        raise InputError(
            f"{quoted(typed)} cannot be converted, since the study's times are in "
            f"{unit or 'no stated unit'}. Give the number alone."
        )
    said = [name for name in DAYS_IN if name.startswith(_SHORT.get(stem, stem))]
    if len(said) != 1:
        raise InputError(f"{quoted(typed)} is not a time. Give it in {listed(DAYS_IN, 'or')}.")
    return round(amount * DAYS_IN[said[0]] / DAYS_IN[unit], 9)


def time_caveat(source: Study | Model, time: float) -> str | None:
    """Why there is no risk at this time, or why it rests on little."""
    model = source.model() if isinstance(source, Study) else source
    longest, unit = model.longest_follow_up, model.reading.endpoint.unit
    when = duration(time, unit)
    if time > longest:
        return f"no risk at {when}: past the longest follow-up, {duration(longest, unit)}"
    if isinstance(source, Model) and model.origin and time > model.origin.latest_horizon:
        return f"the risk at {when} is unsure: few of the study were followed this long"
    if isinstance(source, Study) and time > latest_horizon(source.cohort.outcome):
        followed = source.cohort.outcome.at_risk(time)
        return f"the risk at {when} is unsure: only {followed} of the study were followed this long"
    return None
