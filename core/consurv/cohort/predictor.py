"""How a column was read at training, so that every later file is read alike."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Predictor:
    """One predictor column: its range if it is a number, its levels if it is a category.

    The range is rounded outwards, so that it gives no patient's own value.
    """

    name: str
    kind: Literal["number", "category"]
    low: float | None = None
    high: float | None = None
    levels: tuple[str, ...] = ()
    blanks: tuple[str, ...] = ()  # words among a column's numbers that were read as blank
    rare_blanks: tuple[str, ...] = ()  # those of them that under five patients had
    suffix: str = ""  # a unit written after each of its numbers, such as "mm"
    codes: tuple[float, ...] = ()  # numbers that stand for a blank, such as 999
    is_date: bool = False  # its values are calendar years: 1 July 2020 is 2020.5
    date_order: str | None = None  # how its dates were written, where that made a difference
    tidied: bool = False  # read from `Table.frame`; if not, from `Table.verbatim` where they differ
    # A number's rounded 5th, 50th and 95th percentiles, or a category's commonest levels.
    plausible: tuple[float, ...] | tuple[str, ...] = ()

    def without(self, levels: Collection[str]) -> Predictor:
        """Fit to publish: without these levels, or a word among numbers that few patients had."""
        return replace(
            self,
            levels=tuple(level for level in self.levels if level not in levels),
            blanks=tuple(word for word in self.blanks if word not in self.rare_blanks),
            rare_blanks=(),
        )
