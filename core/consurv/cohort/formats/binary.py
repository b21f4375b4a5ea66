"""Telling a file's format, and handing it to that format's reader."""

import re

import pandas as pd
import pyarrow as pa

from consurv.cohort.formats import limits
from consurv.cohort.formats.frames import frame_grid
from consurv.cohort.formats.layout import Grid
from consurv.cohort.formats.packages import read_package
from consurv.cohort.formats.r_data import read_r
from consurv.cohort.formats.workbooks import read_workbook

_SIGNATURES = {
    "Excel": re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
    "Parquet": re.compile(rb"PAR1[\x00-\x1f]"),
    "SPSS": re.compile(rb"\$FL[23]"),
    "Stata": re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "SAS": re.compile(rb"\x00{12}\xc2\xea\x81\x60"),
    "SAS transport": re.compile(rb"HEADER RECORD\*{7}LIB"),
    "R": re.compile(rb"RD[AX][23]\n|X\n\x00\x00\x00|A\n[23]\n\d{6}\n"),
}


def format_of(data: bytes) -> str | None:
    """The format by the file's first bytes, which outlast a wrong extension. None for text."""
    return next((name for name, magic in _SIGNATURES.items() if magic.match(data)), None)


def read_format(kind: str, data: bytes, sheet: str | None) -> Grid:
    """Read a file whose format is `kind`."""
    if kind == "Excel":
        return read_workbook(data, sheet)
    if kind == "R":
        return read_r(data, sheet)
    return _read_parquet(data) if kind == "Parquet" else read_package(kind, data)


def _read_parquet(data: bytes) -> Grid:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.py_buffer(data))
    about = file.metadata
    limits.check_shape(about.num_rows, about.num_columns)
    groups = range(about.num_row_groups)
    limits.check_unpacked_size(sum(about.row_group(i).total_byte_size for i in groups))
    table = file.read()
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    grid = Grid(names, [])
    for name, column in zip(names, table.columns, strict=True):
        try:
            grid.columns.append(_plain(column))
        except pa.ArrowException, ValueError, OverflowError:
            grid.columns.append(pa.chunked_array([pa.nulls(len(table), pa.float64())]))
            grid.unread[name] = f"its type is {column.type}"
        if pa.types.is_duration(column.type):
            grid.units[name] = "days"
    return grid


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Floats, or text. Integers go as text, which keeps every digit of a long identifier."""
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.float64())
    if pa.types.is_primitive(kind) and not pa.types.is_duration(kind):
        return column.cast(pa.string())
    return frame_grid(pd.DataFrame({"": column.to_pandas()})).columns[0]
