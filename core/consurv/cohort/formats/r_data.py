"""R's data frames. Only the chosen one is converted, so other objects in a workspace do no harm."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from zoneinfo import available_timezones

import numpy as np
import pandas as pd

from consurv.cohort.formats.frames import DAY, blank_where, cell_text, date_text, frame_grid
from consurv.cohort.formats.layout import Grid, chosen_sheet
from consurv.errors import InputError
from consurv.questions import Answer, Question

if TYPE_CHECKING:
    from rdata.parser import RObject

type _Stated = dict[str, dict[str, Any]]  # fields of the `Grid`
_UNITS = {"secs": "seconds", "mins": "minutes"}
_SURV_PARTS = {"right": ["time", "status"], "counting": ["start", "stop", "status"]}
_MOST_NESTED = 20_000  # a workspace is a chain, with a link for each object


def read_r(data: bytes, sheet: str | None) -> Grid:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _MOST_NESTED))
    saved = _parse(data)
    objects = {"": saved} if _is_frame(saved) else dict(_members(saved))
    frames = {name: item for name, item in objects.items() if _is_frame(item)}
    if not frames:
        raise InputError("The R file holds no data frame. Save one with saveRDS().")
    if "" in frames:
        return _grid(frames[""])
    if sheet is None and len(frames) > 1:
        answers = [Answer(name, _row_count(frame)) for name, frame in frames.items()]
        raise Question(
            "The R file holds several tables. Which one is the cohort?", "sheet", answers
        )
    name = next(iter(frames)) if sheet is None else chosen_sheet(list(frames), sheet)
    return _grid(frames[name], sheets=tuple(frames))


def _parse(data: bytes) -> RObject:
    from rdata import parser
    from rdata.parser._parser import BYTECODE_SPECIAL_SET, parse_r_object_info
    from rdata.parser._xdr import ParserXDR

    class PastModels(ParserXDR):
        """Steps over four kinds of object, found in fitted models, that rdata does not know."""

        def parse_R_object(
            self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: Any = None
        ) -> parser.RObject:
            if info_int is None or parser.RObjectType(info_int) not in BYTECODE_SPECIAL_SET:
                flags = int.from_bytes(self.file.read(4))
                if (kind := flags & 0xFF) in (24, 248, 250, 252):
                    nothing = parser.RObject(parse_r_object_info(254), None, None)
                    if kind == 24:  # raw bytes
                        self.file.read(self.parse_int())
                        if flags & 1 << 9:  # their attributes
                            self.parse_R_object(reference_list, bytecode_rep_list)
                    elif kind == 248:  # a package, by its name
                        self.parse_int()
                        self._parse_vector_value(reference_list, bytecode_rep_list)
                        reference_list.append(nothing)
                    return nothing  # the base namespace and an unbound value have no content
                self.file.seek(-4, 1)
            return super().parse_R_object(reference_list, bytecode_rep_list, info_int)

    body = memoryview(data)[5:] if data.startswith(b"RD") else memoryview(data)
    if body[:2] != b"X\n":
        return parser.parse_data(bytes(body), extension=".rds").object
    constructors = parser.DEFAULT_ALTREP_MAP
    reader = PastModels(body[2:], expand_altrep=True, altrep_constructor_dict=constructors)
    return reader.parse_all().object


def _members(item: RObject | None) -> Iterator[tuple[str, RObject]]:
    """The named parts of a list, or of a chain such as a workspace or an object's attributes."""
    if item is not None and item.info.type.name == "VEC":
        yield from zip(_attribute(item, "names"), item.value, strict=False)
    while item is not None and item.info.type.name == "LIST" and item.tag:
        symbol = item.tag.referenced_object or item.tag
        yield _text(symbol.value) or "", item.value[0]
        item = item.value[1]


def _text(item: RObject) -> str | None:
    from rdata.parser import CharFlags

    encoding = "latin-1" if item.info.gp & CharFlags.LATIN1 else "utf-8"
    return None if item.value is None else item.value.decode(encoding, errors="replace")


def _vector(item: RObject) -> np.ndarray:
    """Text as objects, and numbers as floats. Anything else raises TypeError."""
    kind = item.info.type.name
    if kind == "STR":
        return np.array([_text(one) for one in item.value], object)
    if kind == "LGL":
        return blank_where(np.ma.getmaskarray(item.value), np.asarray(item.value))
    if kind not in ("INT", "REAL"):
        raise TypeError("it is a list" if kind == "VEC" else "it holds neither numbers nor text")
    return np.ma.filled(item.value.astype(float), np.nan)


def _attribute(item: RObject, name: str) -> list[Any]:
    found = dict(_members(item.attributes)).get(name)
    return _vector(found).tolist() if found and found.value is not None else []


def _is_frame(item: RObject) -> bool:
    return item.info.type.name == "VEC" and "data.frame" in _attribute(item, "class")


def _row_count(frame: RObject) -> int:
    names = _attribute(frame, "row.names")  # R writes 1 to n as (NA, -n)
    return abs(int(names[1])) if len(names) == 2 and pd.isna(names[0]) else len(names)


def _grid(frame: RObject, **about: Any) -> Grid:
    rows, own = _row_count(frame), _attribute(frame, "names")
    stated: _Stated = defaultdict(dict)
    columns: list[tuple[str, np.ndarray]] = []
    row_names = _attribute(frame, "row.names")
    if row_names and isinstance(row_names[0], str) and "rownames" not in own:
        columns.append(("rownames", np.array(row_names, object)))
    for name, item in _members(frame):
        try:
            columns += _columns(name, item, rows, own, stated)
        except TypeError as error:
            columns.append((name, np.full(rows, np.nan)))
            stated["unread"][name] = str(error)
    table = pd.DataFrame({position: values for position, (_, values) in enumerate(columns)})
    return frame_grid(table.set_axis([name for name, _ in columns], axis=1), **stated, **about)


def _columns(
    name: str, item: RObject, rows: int, taken: list[str], stated: _Stated
) -> list[tuple[str, np.ndarray]]:
    """One column, or those that a Surv or a matrix spreads into."""
    values = _vector(item)
    if label := _attribute(item, "label"):
        stated["descriptions"][name] = str(label[0])
    if len(values) == rows:  # also a matrix of one column, as scale() makes
        return [(name, _as_class(name, item, values, stated))]
    if not rows or len(values) % rows:
        raise TypeError("its length is not that of the table")
    parts = list(values.reshape(-1, rows))
    if "Surv" in _attribute(item, "class"):
        if (kind := _attribute(item, "type")[0]) == "mright":  # its status was a factor
            states = np.array([None, "censored", *_attribute(item, "states")], object)
            kind, parts = "right", [parts[0], states[np.nan_to_num(parts[1] + 1).astype(int)]]
        if kind not in _SURV_PARTS:
            raise TypeError(f'it is a Surv of type "{kind}", and only "right" is supported')
        labels = [f"{name}.{part}" if part in taken else part for part in _SURV_PARTS[kind]]
    else:
        labels = [f"{name}.{position + 1}" for position in range(len(parts))]
    return list(zip(labels, parts, strict=True))


def _as_class(name: str, item: RObject, values: np.ndarray, stated: _Stated) -> np.ndarray:
    classes = _attribute(item, "class")
    if "factor" in classes:
        levels = np.array([None, *_attribute(item, "levels")], object)
        return levels[np.nan_to_num(values).astype(int)]
    if "integer64" in classes:
        whole = values.view(np.int64)
        return blank_where(whole == np.iinfo(np.int64).min, whole)
    if "Date" in classes:
        return date_text(np.floor(values) * DAY)
    if "POSIXct" in classes:
        return date_text(_local(values, next(iter(_attribute(item, "tzone")), "")))
    if "difftime" in classes:
        unit = _attribute(item, "units")[0]
        stated["units"][name] = _UNITS.get(unit, unit)
    return _labelled(name, item, values, stated) if "haven_labelled" in classes else values


def _local(seconds: np.ndarray, zone: str) -> np.ndarray:
    """Moments as the clock on the wall showed them, so that they compare rightly with dates."""
    if zone in available_timezones():
        known = np.abs(seconds) < 9e9  # the range of pandas' timestamps
        moments = pd.to_datetime(seconds[known], unit="s", utc=True).tz_convert(zone)
        seconds[known] = moments.tz_localize(None).to_numpy("datetime64[s]").astype(float)
        return seconds
    # With no zone stated, R means the writer's own. Its midnights are one time of day, or two.
    clock = np.unique((seconds[np.isfinite(seconds)] + DAY / 2) % DAY)
    midnights = len(clock) and np.ptp(clock) <= 3600 and not (clock % 900).any()
    return np.round(seconds / DAY) * DAY if midnights else seconds


def _labelled(name: str, item: RObject, values: np.ndarray, stated: _Stated) -> np.ndarray:
    """Values that haven took from SPSS or Stata, written "1: Dead" if all have a label."""
    ranges = [(code, code) for code in _attribute(item, "na_values")]
    ranges += [tuple(span)] if (span := _attribute(item, "na_range")) else []
    labels = dict(_members(item.attributes)).get("labels")
    of_code = dict(zip(_vector(labels), _attribute(labels, "names"), strict=True)) if labels else {}
    codes = pd.Series(values)
    if codes.dropna().isin(list(of_code)).all() or values.dtype == object:
        for low, high in ranges:
            codes = codes.mask(codes.between(low, high))
        if codes.dropna().isin(list(of_code)).all():
            codes = codes.map({c: f"{cell_text(c)}: {label}" for c, label in of_code.items()})
        return codes.to_numpy()
    stated["missing"][name] = ranges
    stated["scale_labels"][name] = [(float(code), label) for code, label in of_code.items()]
    return values
