"""What a file itself marks as no value, and one level that it spells in two ways."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from consurv.cohort.dates import holds_dates
from consurv.cohort.numerals import is_code, is_text, recoded

_FILLER = r" ?(?:_*|0+|99+|\?+|x+|#+|\*+|dd|mm|yy(?:yy)?) ?"
_DATE_MASK = re.compile(
    rf"(?:{_FILLER}([-/.]){_FILLER}\1{_FILLER}|0{{8}}|9{{8}}"
    # A year that never comes, and Excel's day zero.
    r"|(?:9999|8888)(?:[-/.]\d\d?){2}|(?:\d\d?[-/.]){2}(?:9999|8888)|(?:0?0[/.]0?1|0?1/0?0)[/.]1900"
    r")(?:[ T][0:.]+)?",
    re.IGNORECASE,
)
_SAYS_MISSING = re.compile(
    r"missing|unknown|refused|don.?t know|no (answer|data|response)|\bn/?a\b"
    r"|\bnot (measured|assessed"
    r"|tested|recorded|reported|done|available|applicable|asked|collected|evaluated|examined"
    r"|known)",
    re.IGNORECASE,
)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_MOST_LEVELS = 100_000


def spelling(text: str) -> str:
    """The same for every Unicode spelling of a text."""
    return unicodedata.normalize("NFKC", text).translate(_INVISIBLE).strip()


def tidied(column: pd.Series) -> pd.Series:
    """The column without date masks and with one spelling a level; itself if it has neither."""
    if not is_text(column):
        values = column.to_numpy()
        if np.fmax.reduce(values) > 1.9e7 and (mask := np.isin(values, (0, 99999999))).any():
            return column.mask(mask) if holds_dates(column[~mask]) else column
        return column
    levels = column.cat.categories.tolist()
    if len(levels) > _MOST_LEVELS:
        return column
    masks = list(filter(_DATE_MASK.fullmatch, levels))
    if masks and holds_dates(dated := column.cat.remove_categories(masks)):
        return dated
    if len(masks) == len(levels) > 0:
        return column.cat.remove_categories(masks)
    if "".join(levels).isascii():
        return column
    keys = [key if (key := spelling(level)).isascii() else key.casefold() for level in levels]
    commonest: dict[str, str] = {}
    for i in np.argsort(-column.value_counts(sort=False).to_numpy(), kind="stable"):
        commonest.setdefault(keys[i], unicodedata.normalize("NFC", levels[i]))
    spelt = [commonest[key] for key in keys]
    return column if spelt == levels else recoded(column, spelt)


def marked_missing(
    values: np.ndarray,
    declared: Sequence[tuple[float, float]],
    labels: Sequence[tuple[float | str, str]],
) -> list[float]:
    """Numbers that the file declares missing, or that it labels and keeps outside the scale.

    The second needs no word of any language: 999 with a label, beyond measurements with none.
    """
    present = np.unique(values[~np.isnan(values)])
    codes = {low for low, high in declared if low == high}
    for low, high in declared:
        codes |= set(present[(present >= low) & (present <= high)].tolist())
    of_code = {code: label for code, label in labels if not isinstance(code, str)}
    plain = present[~np.isin(present, [*of_code, *codes])]
    for code, label in of_code.items() if len(plain) else ():
        gap = max(plain[0] - code, code - plain[-1])
        apart = len(plain) > 2 and gap > 1 and code and (is_code(code) or gap >= np.ptp(plain))
        # "90 or older" is a value.
        if _SAYS_MISSING.search(label) or (apart and not re.search(r"\d", label)):
            codes.add(code)
    return sorted(float(code) for code in codes if np.isfinite(code))
