"""Workbooks, Parquet and the files of SPSS, Stata, SAS and R, each through its library."""

import io
import re
import zipfile
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from consurv.cohort.formats import limits
from consurv.cohort.formats.frames import cell_text, frame_grid
from consurv.cohort.formats.layout import HEAD_ROWS, Grid, find_header, patient_rows
from consurv.errors import InputError
from consurv.questions import Answer, Question
from consurv.words import quoted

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
        return _read_workbook(data, sheet)
    if kind == "R":
        return _read_r(data, sheet)
    return _read_parquet(data) if kind == "Parquet" else _read_package(kind, data)


def _chosen_sheet(sheets: list[str], sheet: str) -> str:
    for name in sorted(sheets, key=lambda name: name != sheet):
        if name.casefold().strip() == sheet.casefold().strip():
            return name
    prompt = f"The file has no table {quoted(sheet)}. Which one holds the patients?"
    raise Question(prompt, "sheet", map(Answer, sheets))


def _read_workbook(data: bytes, sheet: str | None) -> Grid:
    from python_calamine import CalamineWorkbook

    _check_declared_shapes(data)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = workbook.sheet_names
    name = sheets[0] if sheet is None else _chosen_sheet(sheets, sheet)
    cells = workbook.get_sheet_by_name(name)
    limits.check_shape(cells.height - 1, cells.width)
    if (cells.height < 2 or cells.width < 2) and sheet is None and len(sheets) > 1:
        prompt = f"The first sheet, {quoted(name)}, holds no table. Which one does?"
        raise Question(prompt, "sheet", map(Answer, sheets[1:]))
    rows = cells.to_python()
    header = find_header([[cell_text(cell) for cell in row] for row in rows[:HEAD_ROWS]])
    names = [cell_text(cell) for cell in rows[header]]
    columns = [
        pa.chunked_array([[cell_text(row[i]) for row in rows[header + 1 :]]], pa.string())
        for i in range(len(names))
    ]
    columns, notes = patient_rows(names, columns)
    if len(sheets) > 1:
        notes = (f"Read the sheet {quoted(name)}, one of {len(sheets)}.", *notes)
    return Grid(names, columns, sheets=tuple(sheets), notes=notes)


def _check_declared_shapes(data: bytes) -> None:
    """One stray cell far from the rest makes a sheet's rectangle, which is read whole, immense."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.namelist():
            with archive.open(member) as part:
                declared = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(2000))
            if declared and _column_number(declared[1]) * int(declared[2]) > limits.MAX_CELLS:
                # Formatting alone stretches the declared rectangle; only cells with a value count.
                rows = columns = 0
                for cell in re.finditer(
                    rb'<c r="([A-Z]+)(\d+)"[^>/]*><[vif]', archive.read(member)
                ):
                    rows, columns = max(rows, int(cell[2])), max(columns, _column_number(cell[1]))
                    limits.check_shape(rows - 1, columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _read_parquet(data: bytes) -> Grid:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.py_buffer(data))
    about = file.metadata
    limits.check_shape(about.num_rows, about.num_columns)
    groups = range(about.num_row_groups)
    limits.check_unpacked_size(sum(about.row_group(i).total_byte_size for i in groups))
    table = file.read()
    names = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    return Grid(names, [_plain(column) for column in table.columns])


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Floats, or text. Integers go as text, which keeps every digit of a long identifier."""
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.float64())
    if pa.types.is_duration(kind):
        return pa.chunked_array([column.to_pandas() / pd.Timedelta(days=1)])
    if pa.types.is_nested(kind) or pa.types.is_binary(kind):
        return pa.chunked_array([[cell_text(cell) for cell in column.to_pylist()]], pa.string())
    return column.cast(pa.string())


def _read_package(kind: str, data: bytes) -> Grid:
    import pyreadstat

    readers: dict[str, Callable[..., Any]] = {
        "SPSS": pyreadstat.read_sav,
        "Stata": pyreadstat.read_dta,
        "SAS": pyreadstat.read_sas7bdat,
        "SAS transport": pyreadstat.read_xport,
    }
    # A transport file names no encoding, and SAS writes it in the Western one by default.
    options = {"encoding": "WINDOWS-1252"} if kind == "SAS transport" else {}
    _, about = readers[kind](io.BytesIO(data), metadataonly=True, **options)
    limits.check_shape(about.number_rows or 0, about.number_columns)
    frame, about = readers[kind](io.BytesIO(data), **options)
    labels = {name: list(pairs.items()) for name, pairs in about.variable_value_labels.items()}
    return frame_grid(frame, value_labels=labels)


def _read_r(data: bytes, sheet: str | None) -> Grid:
    import rdata

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _r_frame,
        "Surv": _r_surv,
        "haven_labelled": _r_labelled,
        "Date": lambda days, _: pd.to_datetime(_r_floats(days), unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(_r_floats(seconds), unit="s"),
    }
    parsed = rdata.parser.parse_data(data, extension=".rda" if data[:2] == b"RD" else ".rds")
    objects = rdata.conversion.convert(parsed, classes, default_encoding="utf_8")
    if isinstance(objects, pd.DataFrame):
        return frame_grid(objects)
    named = objects.items() if isinstance(objects, Mapping) else ()
    frames = {str(name): item for name, item in named if isinstance(item, pd.DataFrame)}
    if not frames:
        raise InputError("The R file holds no data frame. Save one with saveRDS().")
    if sheet is None and len(frames) > 1:
        answers = [Answer(name, len(frame)) for name, frame in frames.items()]
        raise Question(
            "The R file holds several tables. Which one is the cohort?", "sheet", answers
        )
    name = next(iter(frames)) if sheet is None else _chosen_sheet(list(frames), sheet)
    return frame_grid(frames[name], sheets=tuple(frames))


def _r_floats(values: np.ndarray) -> np.ndarray:
    return np.ma.filled(values * 1.0, np.nan)


def _r_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """A data frame with a Surv column spread out, and with row names that are text as a column."""
    from rdata.conversion import dataframe_constructor

    flat: dict[str, Any] = {}
    for name, column in columns.items():
        if isinstance(column, pd.DataFrame):
            flat |= {p if p not in columns else f"{name}.{p}": column[p].to_numpy() for p in column}
        else:
            flat[name] = column
    frame = dataframe_constructor(flat, attributes)
    named = frame.index.dtype == object and "rownames" not in frame
    return frame.reset_index(names="rownames") if named else frame


def _r_surv(matrix: np.ndarray, attributes: Mapping[str, Any]) -> pd.DataFrame:
    parts = {"right": ["time", "status"], "counting": ["start", "stop", "status"]}
    kind = str(attributes["type"][0])
    if kind not in parts:
        raise InputError(
            f'The R file has a Surv column of type "{kind}". Only "right" can be read.'
        )
    return pd.DataFrame(np.asarray(matrix), columns=parts[kind])


def _r_labelled(values: np.ndarray, attributes: Mapping[str, Any]) -> np.ndarray:
    """Values that haven took from SPSS or Stata, written "1: Dead" if all have a label."""
    labels: Any = attributes.get("labels")
    if not hasattr(labels, "coords"):
        return values
    of_code = dict(zip(labels.values.tolist(), labels.coords[labels.dims[0]].values, strict=True))
    codes = pd.Series(values)
    if not codes.dropna().isin(list(of_code)).all():
        return values
    return codes.map({c: f"{cell_text(c)}: {label}" for c, label in of_code.items()}).to_numpy()
