"""Delimited text as a grid of text cells."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Iterator

import chardet
import pyarrow as pa
import pyarrow.csv

from consurv.cohort.formats import limits
from consurv.cohort.formats.layout import HEAD_ROWS, Grid, find_header, patient_rows
from consurv.errors import InputError
from consurv.words import counted

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SEPARATORS = "\t;|,"
_HEAD_BYTES = 4 * 2**20
_NOT_A_TABLE = (
    "This is not a table in a format that can be read. Save it as CSV (UTF-8), Excel, "
    "Parquet, SPSS, Stata, SAS or R data."
)


def read_delimited(data: bytes) -> Grid:
    """Split text into named columns, whatever its encoding, separator and line ends."""
    data = _as_utf8(data)
    head = io.StringIO(data[:_HEAD_BYTES].decode(errors="ignore"), newline="")
    lines = list(itertools.islice(head, HEAD_ROWS))
    separator = _separator(lines)
    rows, ends = [], []
    for line_number, row in _rows(iter(lines), separator):
        limits.check_shape(1, len(row))
        rows.append(row)
        ends.append(line_number)
    header = find_header(rows)
    names = _names(rows[header], rows[header + 1 :])

    start = len("".join(lines[: ends[header]]).encode())
    line_end = b"\n" if b"\n" in data else b"\r"
    line_count = data.count(line_end, start) + (not data.endswith(line_end))
    limits.check_shape(line_count, len(names))

    notes: tuple[str, ...] = ()
    table = None if separator == " " else _parse(memoryview(data)[start:], separator, len(names))
    if table is None or len(table) != line_count:
        even, notes = _even_rows(data[start:], separator, len(names), ends[header])
        table = _parse(memoryview(even), ",", len(names))
    if table is None:
        raise InputError("The file has column names but no rows below them.")
    columns, skipped = patient_rows(names, table.columns)
    return Grid(names, columns, separator, notes=notes + skipped)


def encoding_of(data: bytes) -> str:
    """Valid UTF-8 is always UTF-8."""
    telling = 100_000 if data.isascii() else len(data) + 1
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=telling)["encoding"]
    if found is None:
        raise InputError(_NOT_A_TABLE)
    return found


def _as_utf8(data: bytes) -> bytes:
    text = data.decode(encoding_of(data), errors="replace")
    if "\0" in text:
        raise InputError(f"The file holds zero bytes (NUL), which text does not. {_NOT_A_TABLE}")
    return text.encode()


def _separator(lines: list[str]) -> str:
    if lines and lines[0].lstrip().startswith(("<", "{", "[{", "[\n", "%PDF")):
        raise InputError(_NOT_A_TABLE)
    # The end of the head is clear of titles; the start of a long line is as telling as all of it.
    body = [line.strip("\r\n")[:1000] for line in lines if line.strip() and line[0] != "#"][-30:]
    common = [mark for mark in _SEPARATORS if sum(mark in line for line in body) > len(body) / 2]
    if len(common) > 1:
        import clevercsv  # slow to import, and most files leave no doubt

        dialect = clevercsv.Detector().detect("\n".join(body), delimiters=common)
        if dialect is not None and dialect.delimiter in common:
            return str(dialect.delimiter)
    if common:
        return common[0]
    return " " if body and all(" " in line.strip() for line in body) else ","


def _rows(lines: Iterator[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its last line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error:
        raise InputError(
            "A cell runs on for over 100,000 characters. Look for a quotation mark that is "
            "never closed."
        ) from None


def _names(header: list[str], below: list[list[str]]) -> list[str]:
    """The header, with a name added for the row names that R's write.table leaves unnamed."""
    rows = [row for row in below if any(row)]
    widths = Counter(len(row) for row in rows).most_common(1)
    if widths and widths[0][0] == len(header) + 1:
        first = [row[0] for row in rows]
        if any(row[-1].strip() for row in rows) and len(set(first)) == len(first):
            return ["", *header]
    return header


def _parse(body: memoryview, separator: str, width: int) -> pa.Table | None:
    """Rows of exactly `width` cells, or None if there are others."""
    keys = [str(position) for position in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.py_buffer(body),
            pyarrow.csv.ReadOptions(column_names=keys, block_size=32 * 2**20),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid:
        return None


def _even_rows(
    body: bytes, separator: str, width: int, lines_above: int
) -> tuple[bytes, tuple[str, ...]]:
    """Rewrite rows to one width, refusing those whose cells cannot be placed."""
    even = io.BytesIO()
    text = io.TextIOWrapper(even, encoding="utf-8", newline="")
    writer = csv.writer(text)
    lines = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8", newline="")
    short, written, last_is_short, line = 0, 0, False, lines_above
    for end, row in _rows(lines, separator):
        first_line, line = line + 1, lines_above + end
        if not any(row):
            continue
        if row[0].startswith("#") and len(row) != width:
            row = row[:1]
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"Line {first_line:,} has {len(row):,} cells, but there are {width:,} column "
                "names. Put quotation marks around any value that holds the separator."
            )
        if line > first_line and any(_holds_a_row(cell, separator, width) for cell in row):
            raise InputError(
                f"A quotation mark on line {first_line:,} is not closed, so the rows below it "
                "run into one cell. Close it or remove it."
            )
        last_is_short = 1 < len(row) < width
        short += last_is_short
        written += 1
        writer.writerow(row[:width] + [""] * (width - len(row)))
    limits.check_shape(written, width)
    if last_is_short and short == 1 and not body.endswith((b"\n", b"\r")):
        raise InputError(
            f"The file stops in the middle of line {line:,}. It may be cut short: save it again."
        )
    text.flush()
    note = f"{counted(short, 'row')} ended early; the last columns were read as blank there."
    return even.getvalue(), (note,) if short else ()


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    return any(line.count(separator) >= width - 1 for line in cell.splitlines()[1:])
