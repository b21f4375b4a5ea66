"""A file as a typed table."""

import hashlib
import io
from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    """Every row of a file."""

    frame: pd.DataFrame
    file_name: str
    sha256: str


def read_table(
    source: Path | bytes, file_name: str | None = None, sheet: str | None = None
) -> Table:
    """Read a CSV file."""
    data = source if isinstance(source, bytes) else source.read_bytes()
    name = file_name or ("cohort.csv" if isinstance(source, bytes) else source.name)
    frame = pd.read_csv(io.BytesIO(data))
    for column in frame:
        numeric = pd.api.types.is_numeric_dtype(frame[column])
        frame[column] = frame[column].astype("float64" if numeric else "category")
    return Table(frame, name, hashlib.sha256(data).hexdigest())
