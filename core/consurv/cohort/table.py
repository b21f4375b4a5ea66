"""A file of any supported format as one typed table."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from consurv.cohort.formats import limits
from consurv.cohort.formats.binary import format_of
from consurv.cohort.formats.cells import apply_labels, type_columns
from consurv.cohort.formats.compression import unpack
from consurv.cohort.formats.delimited import read_delimited
from consurv.cohort.formats.isolation import read_isolated
from consurv.cohort.formats.layout import distinct_names
from consurv.errors import InputError


@dataclass(frozen=True, eq=False)
class Table:
    """Every row of a file. A column is float64 or a `category` of text; NaN is a blank."""

    frame: pd.DataFrame
    file_name: str
    sha256: str
    codes: dict[str, dict[str, str]] = field(default_factory=dict)  # column -> label -> its code
    sheets: tuple[str, ...] = ()  # the tables to choose from, in a workbook or R workspace
    notes: tuple[str, ...] = ()


def read_table(
    source: Path | bytes, file_name: str | None = None, sheet: str | None = None
) -> Table:
    """Read a file or its bytes. The content tells the format; `file_name` is only a label."""
    if isinstance(source, bytes):
        limits.check_file_size(len(source))
        data, file_name = source, file_name or "cohort"
    else:
        data, file_name = _read_file(source), file_name or source.name
    sha256 = hashlib.sha256(data).hexdigest()
    data = unpack(data)
    kind = format_of(data)
    grid = read_isolated(kind, data, sheet) if kind else read_delimited(data)
    del data
    if not grid.columns or not len(grid.columns[0]):
        raise InputError("The file has column names but no rows below them.")

    names = distinct_names(grid.names)
    columns = type_columns(names, grid.columns, grid.separator)
    codes = {}
    for saved, name in zip(grid.names, names, strict=True):
        if saved in grid.value_labels:
            columns[name], codes[name] = apply_labels(columns[name], grid.value_labels[saved])
        elif not saved.strip() and pd.isna(columns[name]).all():
            del columns[name]  # a margin, or a separator at the end of each line
    sheets, notes = grid.sheets, grid.notes
    del grid  # the text is as large as the frame that is about to be copied together
    return Table(pd.DataFrame(columns), file_name, sha256, codes, sheets, notes)


def _read_file(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        limits.check_file_size(size)
        with path.open("rb") as file:
            # A pipe has no size to go by.
            data = file.read(size or limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
    limits.check_file_size(len(data))
    return data
