"""Lists, counts, numbers and times as they stand in a sentence."""

import math
from collections.abc import Iterable

PER_YEAR = {"days": 365.25, "weeks": 52.0, "months": 12.0, "years": 1.0}


def listed(items: Iterable[str], last: str = "and", most: int = 12) -> str:
    """Join as "a, b and c", cutting a long list short."""
    words = list(items)
    if len(words) > most + 1:  # "1 more" is no shorter than the item itself
        words[most:] = [f"{len(words) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """Write "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str) -> str:
    """A user's text in quotation marks, short enough for a sentence."""
    return f'"{text}"' if len(text) <= 80 else f'"{text[:77]}..."'


def capitalised(text: str) -> str:
    """For the start of a sentence. Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def number(value: float, digits: int = 3) -> str:
    """`value` to `digits` significant digits, or to the unit if it is larger: 0.125, 1,826."""
    if not math.isfinite(value):
        return "–"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value)))) if value else 0
    written = f"{value:,.{decimals}f}"
    return written.rstrip("0").rstrip(".") if decimals else written


def number_in_words(value: float) -> str:
    """A number to the precision of a baseline table: 3,959 or 156.3 or 0.0412."""
    return number(value, 4 if abs(value) >= 10 else 3)


def p_value(p: float) -> str:
    """As journals print it: "< 0.001", "0.023" or "0.41"."""
    return "< 0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def median_in_words(value: float | None, unit: str | None) -> str:
    """A median in the file's own unit, such as "310 days", or "not reached"."""
    return "not reached" if value is None else _with_unit(number_in_words(value), unit)


def per_year(unit: str | None) -> float | None:
    """How many of `unit` make a year, for units shorter than that."""
    return None if unit == "years" else PER_YEAR.get(unit or "")


def duration(time: float, unit: str | None) -> str:
    """A horizon or other chosen time: "18 months", and "5 years" for 1,826 days or 60 months.

    The unit may be the user's own word: escape the result like any other text of theirs.
    """
    if not math.isfinite(time):
        return "–"
    year = per_year(unit)
    if year and unit != "weeks":
        years = round(time / year)
        if years >= 1 and abs(time / year - years) * PER_YEAR["days"] <= 0.51:
            time, unit = years, "years"
    return _with_unit(number(time, 4 if time >= 100 else 3), unit or "time units")


def _with_unit(amount: str, unit: str | None) -> str:
    return f"{amount} {unit.removesuffix('s') if amount == '1' else unit}" if unit else amount
