"""Numbers as people write them, and the words that stand where there is none."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Blank in any column. Compared in lower case.
MISSING = frozenset(
    {"", ".", "..", "--", "'--", "---", "?", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null"}
    | {"(null)", "\\n", "missing", "(missing)", "(blank)", "blank(s)", "not available"}
    | {"#n/a", "#na", "#null!", "#value!", "#div/0!", "#ref!", "#num!", "#name?", "#nv"}
    | {"[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]"}
    | {"[pending]", "[completed]", "[not reported]"}
)
# These say that a value is not known: blank in an outcome or among numbers, a level elsewhere.
UNKNOWN = frozenset(
    {"unknown", "unk", "not known", "not reported", "not recorded", "not stated", "not done"}
    | {"not applicable", "unspecified", "no data", "nd", "n.d.", "nr", "-", "–", "—"}
)

_SPACES = "[ \u00a0\u202f\u2009'’]"
_BOUND = re.compile(r"^(?:[<>]=?|[≤≥])\s*|(?<=\d)\+$")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．－", "0123456789.-")
_NINES = frozenset(
    float(f"{'9' * whole}.{'9' * decimals}") for whole in range(1, 13) for decimals in range(4)
)
# "513 days", "3 days 06:00:00" as pandas writes it, and "30:00:00".
_DURATION = re.compile(
    r"(?:(?P<count>-?[\d.]+) ?(?P<unit>hour|day|week|month|year)s?,? ?)?"
    r"(?:\+?(?P<h>\d+):(?P<m>\d\d):(?P<s>\d\d(?:\.\d+)?))?",
    re.IGNORECASE,
)


def _pattern(decimal: str, group: str) -> str:
    whole = rf"(\d+|[1-9]\d{{0,2}}(({group}|{_SPACES})\d{{3}})+)"
    return rf"^[-+−]?[$€£]?({whole}({decimal}\d*)?|{decimal}\d+)([eE][-+]?\d+)?\s?[%€]?$"


_PATTERNS = {".": _pattern(r"\.", ","), ",": _pattern(",", r"\.")}


def parse_numbers(text: pa.Array, decimal: str) -> np.ndarray:
    """Read text with `decimal` as its decimal mark; NaN where it is no such number."""
    text = pc.if_else(pc.match_substring_regex(text, _PATTERNS[decimal]), text, None)
    text = pc.replace_substring_regex(text, f"[^-−0-9eE{decimal}]", "")
    text = pc.replace_substring(pc.replace_substring(text, "−", "-"), ",", ".")
    return finite(text.cast(pa.float64()))


def finite(numbers: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """As floats, with NaN for a blank and for infinity."""
    values = numbers.to_numpy(zero_copy_only=False)
    # R's NA is a signalling NaN, on which arithmetic warns.
    return np.where(np.isfinite(values), values, np.nan)


def level_numbers(levels: pd.Index, bounds: bool = False) -> np.ndarray:
    """The number that each text spells, or NaN. With `bounds`, "<0.1" is 0.1 and "90+" is 90."""
    text = pa.array([_BOUND.sub("", level) for level in levels] if bounds else levels, pa.string())
    if pc.any(pc.match_substring_regex(text, "[０-９]")).as_py():
        text = pa.array([level.translate(_FULL_WIDTH) for level in text.to_pylist()], pa.string())
    point, comma = parse_numbers(text, "."), parse_numbers(text, ",")
    if np.isnan(comma).sum() < np.isnan(point).sum():
        point, comma = comma, point
    return np.where(np.isnan(point), comma, point)


def to_numbers(column: pd.Series, bounds: bool = False) -> tuple[np.ndarray, list[str]]:
    """A column's numbers, and its texts that are neither a number nor a word for none."""
    if not is_text(column):
        return column.to_numpy(), []
    column = column.cat.remove_unused_categories()
    if lengths := durations(column):
        return lengths[0], []
    levels = column.cat.categories
    numbers = level_numbers(levels, bounds)
    stray = [level for level in levels[np.isnan(numbers)] if not means_no_value(level)]
    return per_row(column, numbers, np.nan), stray


def durations(column: pd.Series) -> tuple[np.ndarray, str] | None:
    """A text column's lengths of time and their unit, if it holds nothing else and one unit."""
    if not is_text(column):
        return None
    lengths, units = np.full(len(column.cat.categories), np.nan), set()
    for position, level in enumerate(column.cat.categories):
        if means_no_value(level):
            continue
        found = _DURATION.fullmatch(level)
        if not found or (found["count"] or "").count(".") > 1 or found["count"] in (".", "-."):
            return None
        hours, minutes, seconds = (float(part or 0) for part in found.group("h", "m", "s"))
        lengths[position] = (
            float(found["count"] or 0) + (hours + minutes / 60 + seconds / 3600) / 24
        )
        units |= {f"{(found['unit'] or 'day').lower()}s", *(["days"] if found["h"] else [])}
    return (per_row(column, lengths, np.nan), units.pop()) if len(units) == 1 else None


def is_nines(value: float) -> bool:
    return round(float(value), 4) in _NINES  # Stata keeps 99.9 as 99.900002


def is_code(value: float) -> bool:
    """Whether a number is of the kind that people write for "unknown"."""
    return is_nines(abs(value)) or (value < 0 and value % 1 == 0)


def without_suffix(column: pd.Series, suffix: str) -> pd.Series:
    """A text column with `suffix` taken off the values that end in it."""
    return recoded(column, [level.removesuffix(suffix).strip() for level in column.cat.categories])


def recoded(column: pd.Series, levels: Sequence[str | None]) -> pd.Series:
    """A text column with new words for its levels. Equal ones merge, and None is a blank."""
    codes, distinct = pd.factorize(pd.Index(levels, dtype=object))
    values = pd.Categorical.from_codes(per_row(column, codes, -1), distinct)
    return pd.Series(values, column.index, name=column.name)


def means_no_value(text: str) -> bool:
    """Whether `text`, where a number or a date belongs, only says that there is none."""
    return text.casefold() in UNKNOWN or text.casefold() == "none"


def is_text(column: pd.Series) -> bool:
    """Whether a table's column holds text; if not, it holds floats."""
    return isinstance(column.dtype, pd.CategoricalDtype)


def per_row(column: pd.Series, of_level: np.ndarray, blank: object) -> np.ndarray:
    """Spread one value a level over the rows of a text column."""
    return np.append(of_level, np.array([blank], of_level.dtype))[column.cat.codes.to_numpy()]


def number_text(value: float) -> str:
    """A number as a level or an identifier: 2.0 is "2"."""
    return f"{value + 0.0:.15g}"


def as_text(column: pd.Series) -> pd.Series:
    """A column as a category of text, with just the levels that occur, numbers in their order."""
    if is_text(column):
        return column.cat.remove_unused_categories()
    codes, values = pd.factorize(column, sort=True)
    levels = pd.Index([number_text(value) for value in values.tolist()], dtype=object)
    merged, distinct = pd.factorize(levels)
    codes = np.append(merged, -1)[codes]
    return pd.Series(pd.Categorical.from_codes(codes, distinct), column.index, name=column.name)
