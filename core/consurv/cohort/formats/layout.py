"""Where the table lies in a sheet or text file: its header, its names, and what trails it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from consurv.errors import InputError
from consurv.questions import Answer, Question
from consurv.words import counted, quoted

HEAD_ROWS = 200
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)
_FOOTER = re.compile(r"#.*|totals?:?|sum|mean|average|\S+( \S+){2,}|.*: .*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Grid:
    """Named columns as a format holds them, before their cells are typed."""

    names: list[str]
    columns: list[pa.ChunkedArray]
    separator: str | None = None  # of a text file
    value_labels: dict[str, list[tuple[float | str, str]]] = field(default_factory=dict)
    scale_labels: dict[str, list[tuple[float | str, str]]] = field(default_factory=dict)  # of a few
    missing: dict[str, list[tuple[float, float]]] = field(default_factory=dict)  # declared ranges
    descriptions: dict[str, str] = field(default_factory=dict)  # variable labels
    units: dict[str, str] = field(default_factory=dict)  # of columns that are typed as durations
    unread: dict[str, str] = field(default_factory=dict)  # why a column was left blank
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


def chosen_sheet(sheets: list[str], sheet: str) -> str:
    for name in sorted(sheets, key=lambda name: name != sheet):
        if name.casefold().strip() == sheet.casefold().strip():
            return name
    prompt = f"The file has no table {quoted(sheet)}. Which one holds the patients?"
    raise Question(prompt, "sheet", map(Answer, sheets))


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The index of the row of column names, below any titles, comments and empty rows."""
    cells = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    comments = [i for i, row in enumerate(cells) if row and row[0].startswith("#")]
    plain = [i for i, row in enumerate(cells) if row and i not in comments]
    if not plain:
        raise InputError("The file holds no table. It needs a row of names, then a row a patient.")
    widest = max(len(cells[i]) for i in plain)
    header, *below = [i for i in plain if len(cells[i]) > widest / 2]

    # "Exported:,2024-01-31" or a row of group headings: the names below it fill more cells.
    for lower in below:
        gaps = len(cells[lower]) - len(cells[header]) - (not rows[header][0].strip())
        if gaps <= 0 or not _all_names(cells[lower]):
            break
        header = lower

    # Some programs comment out the header itself.
    if header - 1 in comments and not _all_names(cells[header]):
        above = cells[header - 1]
        if len(above) >= len(cells[header]) and _all_names(above):
            return header - 1
    # Names that count up are what pandas gives an unnamed matrix.
    counting = cells[header] == [str(i) for i in range(len(cells[header]))] and widest > 2
    if all(_NUMBER.fullmatch(cell) for cell in cells[header]) and not counting:
        raise InputError(
            "The first row holds numbers, not column names. Add a row of names above the data."
        )
    return header


def _all_names(cells: Sequence[str]) -> bool:
    return not any(_NUMBER.fullmatch(cell) for cell in cells)


def distinct_names(names: Sequence[str]) -> list[str]:
    """Tidy the names; number a repeated one "age (2)" and call an empty one "Unnamed 3"."""
    tidy = [" ".join(name.replace("\ufeff", "").split()) for name in names]
    if tidy and tidy[0].startswith("#"):
        tidy[0] = tidy[0].lstrip("# ")
    taken = set(tidy)
    copies: dict[str, int] = {}
    for position, name in enumerate(tidy):
        if name and name not in copies:
            copies[name] = 1
            continue
        stem = unique = name or f"Unnamed {position + 1}"
        while unique in taken:
            copies[stem] = copies.get(stem, 1) + 1
            unique = f"{stem} ({copies[stem]})"
        taken.add(unique)
        tidy[position] = unique
    return tidy


def patient_rows(
    names: Sequence[str], columns: list[pa.ChunkedArray]
) -> tuple[list[pa.ChunkedArray], tuple[str, ...]]:
    """Text columns without empty rows, repeats of the header, comments and footnotes."""
    empty = _rows_equal_to([""] * len(names), columns)
    other = _rows_equal_to([name.strip() for name in names], columns) & ~empty
    first = next((i for i, name in enumerate(names) if name.strip()), 0)
    if len(columns) > first + 2:
        alone = _rows_equal_to([""] * (len(names) - first - 1), columns[first + 1 :])
        other |= alone & pc.starts_with(columns[0], "#").to_numpy()
        for row in np.flatnonzero(~empty)[:-21:-1]:
            text = (columns[0][row].as_py() or columns[first][row].as_py()).strip()
            if not (_FOOTER.fullmatch(text) and (alone[row] or text.rstrip(":").isalpha())):
                break
            other[row] = True
    notes: tuple[str, ...] = ()
    if other.any():
        notes = (f"Skipped {counted(other.sum(), 'row')} of notes, totals or repeated names.",)
    if (empty | other).any():
        keep = pa.array(~(empty | other))
        columns = [column.filter(keep) for column in columns]
    return columns, notes


def _rows_equal_to(cells: Sequence[str], columns: Sequence[pa.ChunkedArray]) -> np.ndarray:
    equal = np.ones(len(columns[0]), bool)
    for cell, column in zip(cells, columns, strict=True):
        equal &= pc.equal(pc.utf8_trim_whitespace(column), cell).to_numpy()
        if not equal.any():
            break
    return equal
