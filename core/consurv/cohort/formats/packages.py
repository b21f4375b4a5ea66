"""The files of SPSS, Stata and SAS, where a display format marks a date or a duration."""

import io
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from consurv.cohort.formats import limits
from consurv.cohort.formats.delimited import encoding_of
from consurv.cohort.formats.frames import DAY, date_text, frame_grid
from consurv.cohort.formats.layout import Grid

_SAS_DATES = (
    r"DATE|DAY|(DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQR?)[BCDNPS]?|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]"
    r"|JULIAN|JULDAY|YEAR|MONTH|MONNAME|QTRR?|DOWNAME|WEEKDAY|(YY)?WEEK[UVW]|(E|B|IS|ND)8601DA"
    r"|NLDATE[A-Z]*|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)|MINGUO|NENGO|H(EB)?DATE"
)
_SAS_MOMENTS = (
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(E|B|IS|ND)8601(D[TNZX]|LX)"
    r"|NLDATM[A-Z]*|[A-Z]{3}DFDT"
)
_WIDTH = r"\d*\.?\d*"
_1960, _1582 = -3653 * DAY, -141428 * DAY  # in seconds from 1970
# Display format -> where its count begins (None for a duration), and its step in seconds.
_CLOCKS: dict[str, dict[str, tuple[int | None, float]]] = {
    "SAS": {
        f"({_SAS_DATES}){_WIDTH}": (_1960, DAY),
        f"({_SAS_MOMENTS}){_WIDTH}": (_1960, 1),
        f"(TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|(E|B|IS)8601(TM|TZ|LZ)|NLTIM[A-Z]+){_WIDTH}": (None, 1),
    },
    "SPSS": {
        f"([AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS){_WIDTH}": (_1582, 1),
        f"[DM]?TIME{_WIDTH}": (None, 1),
    },
    "Stata": {
        r"%-?T?D.*": (_1960, DAY),
        r"%-?TC[HMS:._!AP]+": (None, 0.001),
        r"%-?TC.*": (_1960, 0.001),
    },
}
_STATA_PERIODS = re.compile(r"%-?T([WMQH]).*")
_A_YEAR = {"W": 52, "M": 12, "Q": 4, "H": 2}


def read_package(kind: str, data: bytes) -> Grid:
    import pyreadstat

    readers: dict[str, Callable[..., Any]] = {
        "SPSS": pyreadstat.read_sav,
        "Stata": pyreadstat.read_dta,
        "SAS": pyreadstat.read_sas7bdat,
        "SAS transport": pyreadstat.read_xport,
    }
    # A transport file and Stata before version 14 name no encoding. Latin-1 keeps their bytes.
    old_stata = kind == "Stata" and not re.match(rb"<stata_dta><header><release>(11[89]|12)", data)
    states_none = old_stata or kind == "SAS transport"
    encoding = "ISO-8859-1" if states_none else None
    read = partial(readers[kind], disable_datetime_conversion=True)
    declaring = {"user_missing": True} if kind == "SPSS" else {}
    _, head = read(io.BytesIO(data), metadataonly=True, encoding=encoding, **declaring)
    limits.check_shape(head.number_rows or 0, head.number_columns)
    frame, about = read(io.BytesIO(data), encoding=encoding)
    if states_none and not (text := _all_text(frame, about)).isascii():
        frame, about = read(io.BytesIO(data), encoding=encoding_of(text.encode("latin-1")))

    units = {}
    for name, display in about.original_variable_types.items():
        values, unit = _as_displayed(frame[name], kind.split()[0], (display or "").upper())
        if values is not None:
            frame[name] = values
        if unit:
            units[name] = unit
    labels = {name: list(pairs.items()) for name, pairs in about.variable_value_labels.items()}
    missing = {
        name: [(one["lo"], one["hi"]) for one in ranges if not isinstance(one["lo"], str)]
        for name, ranges in head.missing_ranges.items()
    }
    said = {name: label for name, label in about.column_names_to_labels.items() if label}
    return frame_grid(frame, value_labels=labels, units=units, missing=missing, descriptions=said)


def _all_text(frame: pd.DataFrame, about: Any) -> str:
    cells = [cell for _, column in frame.select_dtypes(object).items() for cell in column.unique()]
    labels = [label for pairs in about.variable_value_labels.values() for label in pairs.values()]
    return "\n".join(map(str, [*frame, *cells, *labels]))


def _as_displayed(
    column: pd.Series, package: str, display: str
) -> tuple[np.ndarray | None, str | None]:
    """Dates as text, or durations and their unit. None for any other format."""
    if package == "Stata" and (period := _STATA_PERIODS.fullmatch(display)):
        years, part = np.divmod(column.to_numpy(float), _A_YEAR[period[1]])
        months, days = (0, 7 * part) if period[1] == "W" else (part * 12 / _A_YEAR[period[1]], 0)
        start = (12 * (years - 10) + months).astype("datetime64[M]").astype("datetime64[s]")
        return date_text(np.where(np.isnan(years), np.nan, start.astype(float) + days * DAY)), None
    if display.lstrip("%-").startswith("TC") and column.min() > -_1960 * 1000:
        display = "%TC"  # ten years or more: a moment, even if only its time of day is shown
    for pattern, (start_second, step) in _CLOCKS[package].items():
        if re.fullmatch(pattern, display):
            seconds = pd.to_numeric(column, errors="coerce").to_numpy(float) * step
            if start_second is None:
                return seconds / DAY, "days"
            return date_text(start_second + seconds), None
    return None, None
