"""Keeping users' text as text in pages and plots, and putting times into words."""

import html
import math
import re

from consurv.words import PER_YEAR, number, time_in_words

_MARKUP = re.compile(
    r"""[\\`*\[\]{}<>#|~$&!:@]     # live anywhere
    | (?<![^\W_])_ | _(?![^\W_])   # an underscore is inert inside a word
    | ^[-+=] | (?<=\d)[.)](?=\s|$) # lists and rules
    | (?<=www)\. | (?<=-)-""",
    re.VERBOSE | re.IGNORECASE,
)
# Streamlit makes links, emoji and arrows of text after it has removed the backslashes. An empty
# span in the middle of one prevents that, and adds no character to what is read or copied.
_REWRITTEN = re.compile(
    r"""(?<=\\:)(?=//|\S{1,80}\\:)                # http://..., :smile:
    | (?=\\@) | (?<=www)(?=\\\.)                  # addresses
    | (?<=-)(?=\\[->]) | (?<=[<>~])(?=[-=])       # arrows and dashes""",
    re.VERBOSE | re.IGNORECASE,
)


def markdown(text: object) -> str:
    """`text` on one line, inert in anything Streamlit renders: labels, alerts, captions, ..."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))
    return _REWRITTEN.sub(":gray[]", escaped)


def plot_label(text: object) -> str:
    """`text`, inert in plotly titles, legends, ticks, hover text and hover templates."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def per_year(unit: str | None) -> float | None:
    """How many of `unit` make a year, for units shorter than that."""
    return None if unit == "years" else PER_YEAR.get(unit or "")


def duration(time: float, unit: str | None) -> str:
    """A time with its unit: "18 months", and "5 years" for 1826.25 days or 60 months.

    The unit may be the user's own word: escape the result like any other text of theirs.
    """
    if not math.isfinite(time):
        return "–"
    year = per_year(unit)
    if year and unit != "weeks":
        years = round(time / year)
        if years >= 1 and abs(time / year - years) * PER_YEAR["days"] <= 0.51:
            time, unit = years, "years"
    rounded = number(time, 4 if time >= 100 else 3).replace(",", "")
    return time_in_words(float(rounded), unit or "time units")
