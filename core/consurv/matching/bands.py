"""Putting a file's numbers into the bands that the model knows, such as "21 to 50 mm"."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from consurv.cohort.numerals import level_numbers

_NUMBER = r"-?\d+(?:\.\d+)?"
_LIMIT = re.compile(rf"([<>]=?) *({_NUMBER})")
_RANGE = re.compile(rf"({_NUMBER}) *(?:to|-|–) *({_NUMBER})")
# How a level's name says which side of its number it lies on. The first that fits counts.
_SIDES = {
    "<=": r"<=|≤|or (less|under|below|fewer|younger)|and (under|below)|up to|at most",
    ">=": r">=|≥|\+|or (more|over|above|older)|and (over|above)|at least",
    "<": r"<|under|below|less than|fewer than",
    ">": r">|over|above|more than",
}


def is_band(text: str) -> bool:
    """Whether `text` is written like "<=20", "21 to 50" or ">50"."""
    return _ends(text) is not None


def in_bands(values: pd.Index, bands: Mapping[str, str]) -> dict[str, str]:
    """Value -> level, for those in a band. Of "<=20" and "<=50", the narrower counts."""
    numbers = level_numbers(values)
    ends = [(found, level) for band, level in bands.items() if (found := _ends(band))]
    levels = np.full(len(numbers), None, object)
    for (low, high), level in sorted(ends, key=lambda one: (-one[0][1], one[0][0])):
        levels[(numbers >= low) & (numbers <= high)] = level
    return {value: level for value, level in zip(values, levels, strict=True) if level}


def are_measurements(values: pd.Index, levels: Sequence[str]) -> bool:
    """Numbers, and too many to be codes for the levels."""
    return bool(np.isfinite(level_numbers(values)).sum() > max(len(levels) + 1, len(values) / 2))


def bands_for(levels: Sequence[str], values: pd.Index) -> dict[str, str]:
    """Where `values` are measurements: level -> the band that its name states, to be proposed.

    It is never applied unasked, since the file's numbers may be in another unit.
    """
    bands: dict[str, str] = {}
    if not are_measurements(values, levels):
        return bands
    for level in levels:
        numbers = re.findall(r"(?:(?<![\w ])-)?\d+(?:\.\d+)?", level)
        side = next((side for side, words in _SIDES.items() if re.search(words, level, re.I)), "")
        if len(numbers) == 1:
            bands[level] = side + numbers[0] if side else f"{numbers[0]} to {numbers[0]}"
        elif len(numbers) == 2:  # up to its end, so that 20.5 is not lost between 20 and 21
            bands[level] = ("<" if re.search(r"\d.*<(?!=)|\)$", level) else "<=") + numbers[1]
    return bands if len(bands) > 1 and any("<" in b or ">" in b for b in bands.values()) else {}


def _ends(band: str) -> tuple[float, float] | None:
    """The lowest and the highest number in it."""
    if found := _RANGE.fullmatch(band.strip()):
        return float(found[1]), float(found[2])
    if found := _LIMIT.fullmatch(band.strip()):
        far = math.inf if ">" in found[1] else -math.inf
        near = float(found[2]) if "=" in found[1] else math.nextafter(float(found[2]), far)
        return min(near, far), max(near, far)
    return None
