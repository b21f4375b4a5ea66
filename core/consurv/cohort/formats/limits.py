"""How large a file may be. Each limit is checked before the memory it guards is spent."""

from consurv.errors import InputError

MAX_FILE_BYTES = 1000 * 2**20
MAX_UNPACKED_BYTES = 1000 * 2**20
MAX_ROWS = 2_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 60_000_000
# What the separate process that opens a workbook or a statistics package's file may use.
MAX_READER_BYTES = 6 * 2**30
MAX_READER_SECONDS = 180

_REMEDY = "Save only the patients and columns that you need."


def check_file_size(size: int) -> None:
    """Refuse a file of `size` bytes if that is too many."""
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file is over the limit of {MAX_FILE_BYTES >> 20:,} MB. {_REMEDY}")


def check_unpacked_size(size: int) -> None:
    """Refuse a file that unpacks to `size` bytes if that is too many."""
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"Unpacked, the file is over the limit of {MAX_UNPACKED_BYTES >> 20:,} MB. {_REMEDY}"
        )


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    for count, limit, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The file has {count:,} {noun}, over the limit of {limit:,}. {_REMEDY}"
            )
