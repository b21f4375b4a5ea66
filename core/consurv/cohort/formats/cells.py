"""Typing cells: each column becomes floats, or a category of text. Dates stay text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from consurv.cohort.numerals import MISSING, UNKNOWN, as_text, finite, parse_numbers, recoded
from consurv.errors import InputError
from consurv.words import quoted

_MISSING = pa.array(sorted(MISSING))
_NO_NUMBER = pa.array(sorted(UNKNOWN))
_NO_TEXT = pa.scalar(None, pa.string())
# Leading zeros, or more digits than a float holds: a code, not a quantity.
_CODE = r"^0\d+$|^\d{16,}$"
_POINT_GROUPS = r"^-?(0|[1-9]\d{0,2}(\.\d{3})?)$"
_GENOTYPE = re.compile(r"([a-z])\1")
_SAMPLE = 64
_MOST_LEVELS_TO_TIDY = 2000

type Column = np.ndarray | pd.Categorical


@dataclass(frozen=True, eq=False)
class _Typed:
    """A column and what it says about the file's decimal mark."""

    values: Column
    decimal: str | None = None  # the mark that it shows
    with_comma: np.ndarray | None = None  # its other reading, where both fit: "1,234"
    example: str = ""


def type_columns(
    names: Sequence[str], columns: Sequence[pa.ChunkedArray], separator: str | None
) -> dict[str, Column]:
    """Type every column. One that could be 1.234 or 1234 follows the rest of the file."""
    typed = [_type_column(column) for column in columns]
    if separator == ";" or any(column.decimal == "," for column in typed):
        typed = [_doubt_points(*pair) for pair in zip(typed, columns, strict=True)]
    marks = {column.decimal for column in typed} - {None}
    if not marks and separator == ",":
        marks = {"."}
    values = {}
    for name, column in zip(names, typed, strict=True):
        values[name] = column.values
        if column.with_comma is None:
            continue
        if marks == {","}:
            values[name] = column.with_comma
        elif marks != {"."} and ("," in column.example or _some_whole(column.values)):
            raise InputError(
                f"In column {quoted(name)}, {column.example} may be a decimal or a number in the "
                "thousands. Save the file with decimal points and no thousands separators, "
                "with commas between the columns."
            )
    return values


def _some_whole(values: Column) -> bool:
    return bool((np.asarray(values) % 1 == 0).any())


def _type_column(column: pa.ChunkedArray) -> _Typed:
    if pa.types.is_floating(column.type):
        return _Typed(finite(column))
    if typed := _plain_numbers(column):
        return typed
    text = _blanked(pc.utf8_trim_whitespace(column.combine_chunks()), _MISSING)
    if typed := _plain_numbers(text):
        return typed
    encoded = text.dictionary_encode()
    codes = encoded.indices.fill_null(-1).to_numpy()
    # Quotation marks that padding kept from the parser, and a spreadsheet's marks for "text".
    levels = pc.replace_substring_regex(encoded.dictionary, r"""^=?"([^"]*)"$|^'(\d+)$""", r"\1\2")
    levels = _blanked(pc.replace_substring_regex(levels, r"[\s\p{Zs}]+", " "), _MISSING)
    return _written_numbers(levels, codes) or _Typed(_category(levels, codes))


def _blanked(text: pa.Array, words: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(pc.utf8_lower(text), words), _NO_TEXT, text)


def _plain_numbers(text: pa.Array | pa.ChunkedArray) -> _Typed | None:
    try:
        text[:_SAMPLE].cast(pa.float64())  # a cast that fails is slow on a long column
        values = finite(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    if (np.floor(values) < values).any():
        return _Typed(values, ".")
    return None if _any_code(text) else _Typed(values)


def _any_code(text: pa.Array | pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.match_substring_regex(pc.unique(text), _CODE)).as_py())


def _written_numbers(levels: pa.Array, codes: np.ndarray) -> _Typed | None:
    """Numbers with a decimal comma, thousands separators, or words for "unknown" among them."""
    text = _blanked(levels, _NO_NUMBER)
    filled = text.drop_null()
    if not len(filled) or not pc.all(pc.match_substring_regex(filled, r"^[-+−.,$€£\d]")).as_py():
        return None
    readings = {mark: parse_numbers(text, mark) for mark in ".,"}
    fits = {m: n for m, n in readings.items() if np.isfinite(n).sum() == len(filled)}
    if not fits or _any_code(filled):
        return None
    rows = {mark: np.append(numbers, np.nan)[codes] for mark, numbers in fits.items()}
    if len(fits) == 1:
        ((mark, values),) = rows.items()
        return _Typed(values, mark)
    differs = np.flatnonzero(np.abs(fits["."] - fits[","]) > 0)
    if not len(differs):
        return _Typed(rows["."])
    return _Typed(rows["."], None, rows[","], text[differs[0]].as_py())


def _doubt_points(typed: _Typed, column: pa.ChunkedArray) -> _Typed:
    """In a continental file, a column of 950 and 1.234 may hold no decimals at all."""
    if typed.decimal != ".":
        return typed
    text = pc.utf8_trim_whitespace(column.combine_chunks())
    text = pc.if_else(pa.array(np.isfinite(typed.values)), text, _NO_TEXT)
    if not pc.all(pc.match_substring_regex(text, _POINT_GROUPS)).as_py():
        return typed
    example = text.filter(pc.match_substring(text, "."))[0].as_py()
    return _Typed(typed.values, None, parse_numbers(text, ","), example)


def _category(levels: pa.Array, codes: np.ndarray) -> pd.Categorical:
    """Levels in natural order; spellings that differ only in case take the commonest."""
    spellings = levels.to_pylist()
    # Codes that mostly occur once are identifiers, where case can tell two patients apart.
    few = len(spellings) <= min(_MOST_LEVELS_TO_TIDY, max(50, len(codes) // 3))
    if few:
        counts = np.bincount(codes + 1, minlength=len(spellings) + 1)[1:]
        commonest: dict[str, str] = {}
        for i in np.argsort(-counts, kind="stable"):
            if spellings[i] is not None and not _GENOTYPE.fullmatch(spellings[i].casefold()):
                spellings[i] = commonest.setdefault(spellings[i].casefold(), spellings[i])
    merged, distinct = pd.factorize(pd.Index(spellings, dtype=object))
    category = pd.Categorical.from_codes(np.append(merged, -1)[codes], distinct)
    return category.reorder_categories(sorted(distinct, key=_natural)) if few else category


def _natural(text: str) -> list[str]:
    """Sorts "T2" before "T10"."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text.lower())]


def apply_labels(
    values: Column, labels: Sequence[tuple[float | str, str]]
) -> tuple[Column, dict[str, str]]:
    """A column under its value labels, and each label's code.

    A scale with a label on only some of its values, such as 999 for "unknown", stays numbers.
    """
    column = pd.Series(values)
    of_code = {
        code if isinstance(code, str) else f"{code:.15g}": " ".join(label.split())
        for code, label in labels
    }
    text = as_text(column)
    levels = list(text.cat.categories)
    blank = MISSING | UNKNOWN
    none = [code for code, label in of_code.items() if label.casefold() in blank]
    named = [level for level in levels if level in of_code and level not in none]
    if not named or len(named) < len(set(levels) - set(none)) * 0.6:
        return column.mask(text.isin(none)).values, {}
    words = [of_code.get(level, level) for level in levels]
    category = recoded(text, [None if word.casefold() in MISSING else word for word in words]).array
    return category, dict(zip(words, levels, strict=True))
