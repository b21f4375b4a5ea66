"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from consurv.cohort.formats import limits
from consurv.cohort.formats.frames import cell_text
from consurv.cohort.formats.layout import HEAD_ROWS, Grid, chosen_sheet, find_header, patient_rows
from consurv.questions import Answer, Question
from consurv.words import counted, quoted

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
# Formatting alone stretches the declared rectangle; only cells with a value count.
_CELL = re.compile(
    rb'<(?:\w+:)?c (?:[^>/]* )?r="([A-Z]+)(\d+)"[^>/]*>\s*<(?:\w+:)?[vif].*?</(?:\w+:)?c>', re.S
)
_FAR = 500  # empty rows or columns between a table and a stray cell
_MOST_STRAYS = 50
_DAY_ZERO = datetime.datetime(1899, 12, 31)


def read_workbook(data: bytes, sheet: str | None) -> Grid:
    """The first visible sheet, or the one named."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    data, strays = _without_strays(data)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    every = [one for one in workbook.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
    every.sort(key=lambda one: one.visible != SheetVisibleEnum.Visible)
    sheets = [one.name for one in every]
    name = sheets[0] if sheet is None else chosen_sheet(sheets, sheet)
    cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
    limits.check_shape(cells.height - 1, cells.width)
    if (cells.height < 2 or cells.width < 2) and sheet is None and len(sheets) > 1:
        prompt = f"The first sheet, {quoted(name)}, holds no table. Which one does?"
        raise Question(prompt, "sheet", map(Answer, sheets[1:]))
    rows = [row for row in cells.iter_rows() if row.count("") < len(row)] if cells.height else []
    header = find_header([[cell_text(cell) for cell in row] for row in rows[:HEAD_ROWS]])
    names = [cell_text(cell) for cell in rows[header]]
    columns, units = [], {}
    for position, column_name in enumerate(names):
        column = [row[position] for row in rows[header + 1 :]]
        if _holds_durations(column):
            column, units[column_name] = list(map(_as_duration, column)), "days"
        columns.append(pa.chunked_array([list(map(cell_text, column))], pa.string()))
    columns, notes = patient_rows(names, columns)
    if strays:
        notes += (f"Skipped {counted(len(strays), 'stray cell')} far from any table: {strays[0]}.",)
    if len(sheets) > 1:
        notes = (f"Read the sheet {quoted(name)}, one of {len(sheets)}.", *notes)
    return Grid(names, columns, sheets=tuple(sheets), notes=notes, units=units)


def _holds_durations(cells: Sequence[Any]) -> bool:
    """Shown as a time of day, a duration past 24 hours comes as a date in January 1900."""
    kinds = set(map(type, cells))
    moments = (cell for cell in cells if isinstance(cell, datetime.date))
    if kinds & {datetime.date, datetime.datetime}:
        return datetime.datetime in kinds and all(moment.year <= 1900 for moment in moments)
    return datetime.timedelta in kinds


def _as_duration(cell: Any) -> Any:
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(_DAY_ZERO, cell)
    elif type(cell) is datetime.date:
        cell = datetime.datetime.combine(cell, datetime.time())
    if not isinstance(cell, datetime.datetime):
        return cell
    # Excel counts a 29 February in 1900.
    return cell - _DAY_ZERO + datetime.timedelta(days=cell >= datetime.datetime(1900, 3, 1))


def _without_strays(data: bytes) -> tuple[bytes, list[str]]:
    """One cell far from the rest makes a sheet's rectangle, which is read whole, immense."""
    if not data.startswith(b"PK"):
        return data, []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        mended, strays = {}, []
        for part in archive.infolist():
            if "worksheets/" in part.filename and _may_be_sparse(archive, part):
                sheet = archive.read(part)
                for cell in reversed(_stray_cells(sheet)):
                    sheet = mended[part.filename] = sheet[: cell.start()] + sheet[cell.end() :]
                    strays.append((cell[1] + cell[2]).decode())
        if not mended:
            return data, []
        again = io.BytesIO()
        with zipfile.ZipFile(again, "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, mended.get(name) or archive.read(name))
    return again.getvalue(), strays


def _may_be_sparse(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bool:
    """A full sheet takes many bytes a cell. A small one is searched, whatever it declares."""
    with archive.open(part) as sheet:
        declared = _DIMENSION.search(sheet.read(2000))
    cells = _column_number(declared[1]) * int(declared[2]) if declared else 0
    return part.file_size < max(cells, 2**21)


def _stray_cells(sheet: bytes) -> list[re.Match[bytes]]:
    cells = list(_CELL.finditer(sheet))
    if not cells:
        return []
    places = np.array([(int(cell[2]), _column_number(cell[1])) for cell in cells])
    stray = np.zeros(len(cells), bool)
    for along in places.T:
        used = np.unique(along)
        for last in used[:-1][np.diff(used) > _FAR]:
            if (along > last).sum() <= min(_MOST_STRAYS, len(cells) / 2):
                stray |= along > last
    rows, columns = places[~stray].max(axis=0, initial=0).tolist()
    limits.check_shape(rows - 1, columns)
    return [cells[position] for position in np.flatnonzero(stray)]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
