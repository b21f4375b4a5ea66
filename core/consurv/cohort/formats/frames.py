"""Typed values, from a DataFrame or a workbook's cells, as the floats and text of a grid."""

import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from consurv.cohort.formats import limits
from consurv.cohort.formats.layout import Grid

DAY = 86_400  # seconds
_MOST_EXACT = 10**15  # a longer whole number goes as text, which keeps an identifier's every digit


def frame_grid(frame: pd.DataFrame, **about: Any) -> Grid:
    limits.check_shape(*frame.shape)
    columns = [pa.chunked_array([_cells(column)]) for _, column in frame.items()]
    grid = Grid([str(name) for name in frame.columns], columns, **about)
    grid.units.update(
        {str(name): "days" for name, kind in frame.dtypes.items() if kind.kind == "m"}
    )
    return grid


def date_text(seconds: np.ndarray) -> np.ndarray:
    """Seconds since 1970 as "2024-12-31", with the time of day unless all are midnights."""
    known = np.abs(seconds) < 1e15
    moments = np.round(np.where(known, seconds, 0)).astype(np.int64)
    text = np.datetime_as_string(
        moments.astype("datetime64[s]"), "s" if (moments % DAY).any() else "D"
    )
    return blank_where(~known, text)


def blank_where(blank: np.ndarray, values: np.ndarray) -> np.ndarray:
    """As objects, with None for a blank."""
    return np.where(blank, np.array(None), values.astype(object))


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "fiu":
        values = column.to_numpy(float, na_value=np.nan)
        if column.dtype.kind == "f" or not (np.abs(values) >= _MOST_EXACT).any():
            return pa.array(values)
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # lists in cells
        codes, distinct = pd.factorize(column.map(cell_text))
    text = pa.array([cell_text(cell) for cell in distinct], pa.string())
    return text.take(pa.array(codes, mask=codes < 0)).fill_null("")


def cell_text(cell: Any) -> str:
    if isinstance(cell, datetime.timedelta):
        cell = cell / datetime.timedelta(days=1)
    if isinstance(cell, float):
        # A fourth decimal keeps a true 1.234 from passing for text with a thousands point.
        text = repr(float(cell)).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and text[-3:].isdigit() else text
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None or cell is pd.NaT or cell is pd.NA else str(cell)
