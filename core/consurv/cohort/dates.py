"""Dates as people write them. Whether the day or the month comes first is never guessed."""

import datetime
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from consurv.cohort.numerals import as_text, is_text, means_no_value, per_row
from consurv.errors import InputError
from consurv.questions import Answer, Question
from consurv.words import quoted

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = (
    r"(?:[ T:,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|[-+]\d\d:?\d\d)?)?"
)
_EITHER_WAY = re.compile(rf"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?{_YEAR}{_CLOCK}", re.I)
_FORMS = [
    re.compile(form + _CLOCK, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[.日일]?",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"(?:[a-z]+,? )?{_DAY}[-/. ]*{_NAME}[-/, ]*{_YEAR}",
        rf"(?:[a-z]+,? )?{_NAME}[-/ ]*{_DAY}[-/, ]+{_YEAR}",
    )
] + [_EITHER_WAY]
_D, _M, _Y = r"(0[1-9]|[12]\d|3[01])", "(0[1-9]|1[0-2])", r"(19|20)\d\d"
_PERIOD = re.compile(
    rf"{_Y}([-/年]\d\d?月?|[- ]?[QT][1-4])|(Q?\d\d?[-/ ]{_Y}|{_NAME}[-/ ](19|20)?\d\d)",
    re.IGNORECASE,
)
# Dates kept as numbers, which lose a leading zero.
_PACKED = [
    re.compile(form)
    for form in (
        _Y + _M,
        rf"(19|20)?\d\d{_M}{_D}(\d{{4}}|\d{{6}})?",
        rf"({_D}|[1-9]){_M}(19|20)?\d\d",
        rf"({_M}|[1-9]){_D}(19|20)?\d\d",
    )
]
_EPOCH = datetime.datetime(1970, 1, 1)
_SAMPLE = 50
DAYS_A_YEAR = 365.25


def _parts(text: str) -> dict[str, str] | None:
    return next((found.groupdict() for form in _FORMS if (found := form.fullmatch(text))), None)


def holds_dates(column: pd.Series) -> bool:
    """Whether most of a column's values are written as dates."""
    if not is_text(column):
        values = column.to_numpy()
        if not (len(values) and np.fmin.reduce(values) >= 19000101 and np.nanmax(values) < 2.1e7):
            return False
    levels = as_text(column.dropna()[:1000]).cat.categories[:_SAMPLE]
    written = [level for level in levels if not means_no_value(level)]
    return sum(_parts(level) is not None for level in written) > len(written) / 2


def looks_dated(column: pd.Series) -> bool:
    """Whether a column holds dates, even in a form that gives no day for sure: 03/2015, 310315."""
    if is_text(column):
        levels = column.cat.categories[:_SAMPLE]
        periods = sum(bool(_PERIOD.fullmatch(level)) for level in levels)
        return periods > max(12, 0.9 * len(levels)) or holds_dates(column)
    values = column.to_numpy()
    if not (np.fmax.reduce(values) > 1e4 and np.nanmin(values) > 100):
        return False
    numbers = [f"{value:06.0f}" for value in pd.unique(values[~np.isnan(values)][:1000])[:_SAMPLE]]
    # Consecutive numbers may fit a form by chance, but not with several years or months.
    varied = len(numbers) > 12 and len({number[:4] for number in numbers}) > 1
    return (varied and any(all(map(f.fullmatch, numbers)) for f in _PACKED)) or holds_dates(column)


def date_order(
    frame: pd.DataFrame, names: Sequence[str], given: str | None, usual: str | None = None
) -> str | None:
    """How the named columns write 01/02/2024; None where it makes no difference.

    `given` outranks what the dates show, and `usual` serves where they show nothing.
    """
    if given:
        return given
    orders, doubtful = _orders_shown(frame, names)
    if len(orders) > 1:
        raise InputError(
            f"The dates are written both ways: {' and '.join(orders.values())}. "
            "Write them all as year-month-day."
        )
    if doubtful and not orders:
        orders, _ = _orders_shown(frame, list(frame.select_dtypes("category")))
        if len(orders) != 1:
            if usual:
                return usual
            raise Question(
                f"Does the day or the month come first in {doubtful}?",
                "date_order",
                [Answer("day-first"), Answer("month-first")],
            )
    return next(iter(orders), None)


def _orders_shown(frame: pd.DataFrame, names: Sequence[str]) -> tuple[dict[str, str], str | None]:
    """An example of each order that the dates prove, and one of a date that could be either."""
    orders: dict[str, str] = {}
    doubtful = None
    for name in names:
        if not is_text(frame[name]) or not holds_dates(frame[name]):
            continue
        for found in filter(None, map(_EITHER_WAY.fullmatch, frame[name].cat.categories)):
            first, second = int(found["first"]), int(found["second"])
            example = f"{found[0]} (column {quoted(name)})"
            if first > 12 >= second:
                orders.setdefault("day-first", example)
            elif second > 12 >= first:
                orders.setdefault("month-first", example)
            elif first != second:
                doubtful = doubtful or example
    return orders, doubtful


def to_days(column: pd.Series, order: str | None) -> np.ndarray:
    """Days since 1970, NaN for a blank. Text that is no date is refused."""
    text = as_text(column)
    days = np.full(len(text.cat.categories), np.nan)
    for position, level in enumerate(text.cat.categories):
        if not means_no_value(level):
            days[position] = day_number(level, order, f"Column {quoted(str(column.name))}")
    return per_row(text, days, np.nan)


def day_number(text: str, order: str | None, place: str) -> float:
    """One date as days since 1970. `place` says where it stands, for the refusal."""
    try:
        return (_moment(_parts(text.strip()) or {}, order) - _EPOCH) / datetime.timedelta(days=1)
    except KeyError, ValueError:
        raise InputError(
            f"{place} holds {quoted(text)}, which is not a real date"
            f"{f' when read {order}' if order else ''}. Write dates as 2024-12-31, and leave "
            "unknown ones blank."
        ) from None


def _moment(parts: dict[str, str], order: str | None) -> datetime.datetime:
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["second"])
        if order == "month-first":
            day, month = month, day
    else:
        day = int(parts["day"])
        month = _MONTHS.index(parts["name"].lower()) + 1 if "name" in parts else int(parts["month"])
    year = int(parts["year"])
    if len(parts["year"]) == 2:  # a cohort's dates lie in the past
        year += 2000 if 2000 + year <= datetime.date.today().year else 1900
    if not 1800 < year < 2200:  # 9999-12-31 and the like stand for "none"
        raise ValueError(year)
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    return datetime.datetime(year, month, day, hour, int(parts["minute"] or 0))


def to_years(column: pd.Series, order: str | None) -> np.ndarray:
    """Dates as a predictor: 1 July 2020 is 2020.5."""
    return _EPOCH.year + to_days(column, order) / DAYS_A_YEAR
