"""Tables as CSV that a spreadsheet opens without running anything."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
# Text such as "-1.5" or a lone "+" is no formula, and must still match its source.
_HARMLESS = r"^([+\-]?(\d+\.?\d*|\.\d+)([eE][+\-]?\d+)?|[+\-])$"


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """`frame` without its index as UTF-8. Text that looks like a formula gets a leading '."""
    header = _line([_quoted(_inert(pa.array([str(name)]))) for name in frame.columns])
    rows = _line([_cells(column) for _, column in frame.items()])
    return ("\n".join(header + rows) + "\n").encode()


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pc.cast(pa.array(column), pa.string())
    return _quoted(_inert(pa.array(column.astype("string"), pa.string())))


def _inert(text: pa.Array) -> pa.Array:
    live = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS)
    )
    return pc.if_else(live, pc.binary_join_element_wise("'", text, ""), text)


def _quoted(text: pa.Array) -> pa.Array:
    # Semicolons and tabs too: a spreadsheet set to split on them would start a new cell there.
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, '[",;\t\r\n]'), quoted, text)


def _line(columns: list[pa.Array]) -> list[str]:
    if not columns:
        return []
    blank = '""' if len(columns) == 1 else ""  # readers skip an empty line
    return pc.binary_join_element_wise(*(c.fill_null(blank) for c in columns), ",").to_pylist()
