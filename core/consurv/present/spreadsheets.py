"""Tables as CSV that a spreadsheet opens without running anything."""

import codecs

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
# Text such as "-1.5" or a lone "+" is no formula, and must still match its source.
_HARMLESS = r"^([+\-]?(\d+\.?\d*|\.\d+)([eE][+\-]?\d+)?|[+\-])$"
# "+0.014 (-0.002 to 0.030)" would be taken for one, and loses nothing with a true minus sign.
_SIGNED_ESTIMATE = r"([\d.,]+%? \([-+]?[\d.,]+ to [-+]?[\d.,]+\))$"


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """`frame` without its index as UTF-8. Text that looks like a formula gets a leading '."""
    header = _line([_quoted(_inert(pa.array([str(name)]))) for name in frame.columns])
    rows = _line([_cells(column) for _, column in frame.items()])
    return ("\n".join(header + rows) + "\n").encode()


def spreadsheet_bytes(frame: pd.DataFrame) -> bytes:
    """The same for a download, with the mark without which Excel misreads letters such as é."""
    data = csv_bytes(frame)
    return data if data.isascii() else codecs.BOM_UTF8 + data


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pc.cast(pa.array(column), pa.string())
    return _quoted(_inert(pa.array(column.astype("string"), pa.string())))


def _inert(text: pa.Array) -> pa.Array:
    text = pc.replace_substring_regex(text, rf"^\+{_SIGNED_ESTIMATE}", r"\1")
    text = pc.replace_substring_regex(text, f"^-{_SIGNED_ESTIMATE}", r"−\1")
    live = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS)
    )
    return pc.if_else(live, pc.binary_join_element_wise("'", text, ""), text)


def _quoted(text: pa.Array) -> pa.Array:
    # Semicolons and tabs too: a spreadsheet set to split on them would start a new cell there.
    # And identifiers such as 007, which one that takes quoted cells as text then keeps whole.
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(
        pc.match_substring_regex(text, '[",;\t\r\n]|^0\\d+$|^\\d{16,}$'), quoted, text
    )


def _line(columns: list[pa.Array]) -> list[str]:
    if not columns:
        return []
    blank = '""' if len(columns) == 1 else ""  # readers skip an empty line
    return pc.binary_join_element_wise(*(c.fill_null(blank) for c in columns), ",").to_pylist()
