"""How a column was read at training, so that every later file is read alike."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Predictor:
    """One predictor column: its range if it is a number, its levels if it is a category."""

    name: str
    kind: Literal["number", "category"]
    low: float | None = None
    high: float | None = None
    levels: tuple[str, ...] = ()
    blanks: tuple[str, ...] = ()  # words among a column's numbers that were read as blank
    suffix: str = ""  # a unit written after each of its numbers, such as "mm"
