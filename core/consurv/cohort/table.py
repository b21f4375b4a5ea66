"""A file of any supported format as one typed table."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from consurv.cohort.formats import limits
from consurv.cohort.formats.binary import format_of
from consurv.cohort.formats.blanks import marked_missing, tidied
from consurv.cohort.formats.cells import apply_labels, type_columns
from consurv.cohort.formats.compression import unpack
from consurv.cohort.formats.delimited import read_delimited
from consurv.cohort.formats.frames import cell_text, frame_grid
from consurv.cohort.formats.isolation import read_isolated
from consurv.cohort.formats.layout import Grid, distinct_names
from consurv.cohort.numerals import durations, is_text
from consurv.errors import InputError

FRAME_NAME = "DataFrame"  # in place of a file's name


@dataclass(frozen=True, eq=False)
class Table:
    """Every row of a file. A column is float64 or a `category` of text; NaN is a blank."""

    frame: pd.DataFrame
    file_name: str
    sha256: str
    codes: dict[str, dict[str, str]] = field(default_factory=dict)  # column -> label -> its code
    sheets: tuple[str, ...] = ()  # the tables to choose from, in a workbook or R workspace
    notes: tuple[str, ...] = ()
    units: dict[str, str] = field(default_factory=dict)  # of columns that are typed as durations
    unread: dict[str, str] = field(default_factory=dict)  # column -> why it is blank throughout
    missing_codes: dict[str, list[float]] = field(default_factory=dict)  # by the file's own word
    # Columns as they were before those codes and date masks went, and spellings were merged.
    verbatim: dict[str, pd.Series] = field(default_factory=dict)
    descriptions: dict[str, str] = field(
        default_factory=dict
    )  # SPSS's variable labels and the like
    labels: dict[str, dict[str, str]] = field(default_factory=dict)  # column -> code -> its label

    def unit_of(self, name: str) -> str | None:
        """The unit of time that the file states for a column, by its type or in its cells."""
        written = durations(self.frame[name])
        return written[1] if written else self.units.get(name)


def as_table(source: pd.DataFrame | str | Path | bytes | Table, sheet: str | None = None) -> Table:
    """A DataFrame is typed as a file's columns are, and a named index counts as a column."""
    if not isinstance(source, pd.DataFrame):
        return source if isinstance(source, Table) else read_table(source, sheet=sheet)
    named = [name for name in source.index.names if name is not None and name not in source]
    grid = frame_grid(source.reset_index(named) if named else source)
    digest = hashlib.sha256(repr(grid.names).encode())
    for column in grid.columns:
        digest.update(pd.util.hash_array(column.to_numpy()).tobytes())
    return _typed(grid, FRAME_NAME, digest.hexdigest())


def read_table(
    source: str | Path | bytes, file_name: str | None = None, sheet: str | None = None
) -> Table:
    """Read a file or its bytes. The content tells the format; `file_name` is only a label."""
    if isinstance(source, bytes):
        limits.check_file_size(len(source))
        data, file_name = source, file_name or "cohort"
    else:
        data, file_name = _read_file(Path(source).expanduser()), file_name or Path(source).name
    sha256 = hashlib.sha256(data).hexdigest()
    return _typed(_grid(unpack(data), sheet), file_name, sha256)


def _grid(data: bytes, sheet: str | None) -> Grid:
    kind = format_of(data)
    return read_isolated(kind, data, sheet) if kind else read_delimited(data)


def _typed(grid: Grid, file_name: str, sha256: str) -> Table:
    if not grid.columns or not len(grid.columns[0]):
        raise InputError("The file has column names but no rows below them.")

    names = distinct_names(grid.names)
    columns = type_columns(names, grid.columns, grid.separator)
    codes, missing, verbatim, labelled = {}, {}, {}, {}
    for saved, name in zip(grid.names, names, strict=True):
        labels = grid.value_labels.get(saved, [])
        if labels:
            columns[name], codes[name] = apply_labels(columns[name], labels)
        elif not saved.strip() and pd.isna(columns[name]).all():
            del columns[name]  # a margin, or a separator at the end of each line
            continue
        column = pd.Series(columns[name], name=name, copy=False)
        tidy = tidied(column)
        labels, declared = labels or grid.scale_labels.get(saved, []), grid.missing.get(saved, [])
        if labels:
            labelled[name] = {cell_text(code): label for code, label in labels}
        if (labels or declared) and not is_text(tidy):
            missing[name] = marked_missing(tidy.to_numpy(), declared, labels)
            if (coded := tidy.isin(missing[name])).any():
                tidy = tidy.mask(coded)
        if tidy is not column:
            columns[name], verbatim[name] = tidy.values, column
    renamed = dict(zip(reversed(grid.names), reversed(names), strict=True))
    units, unread, descriptions = (
        {renamed[k]: v for k, v in one.items()}
        for one in (grid.units, grid.unread, grid.descriptions)
    )
    sheets, notes = tuple(grid.sheets), tuple(grid.notes)
    del grid  # the text is as large as the frame that is about to be copied together
    frame = pd.DataFrame(columns)
    stated = (units, unread, missing, verbatim, descriptions, labelled)
    return Table(frame, file_name, sha256, codes, sheets, notes, *stated)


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
