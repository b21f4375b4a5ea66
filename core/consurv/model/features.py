"""What every method shares: a frame as it comes, to a matrix of numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from consurv.model.columns import Basis, NumberColumn, TextColumn
from consurv.model.components import Components
from consurv.model.frames import Levels, read_numbers

CHUNK_CELLS = 2_000_000


@dataclass(frozen=True)
class Product:
    """Two or three inputs whose product is a term of the additive part."""

    factors: tuple[int, ...]
    cause: int  # from 0
    effect: float


@dataclass(frozen=True, eq=False)
class Features:
    """Centred inputs, so that a blank or an unseen level, set to 0, is the cohort's average.

    After them comes the additive part, if there is one: for each cause, the sum of every column's
    `effects` and of the products.
    """

    basis: Basis
    names: tuple[str, ...]
    numbers: tuple[NumberColumn, ...]
    texts: tuple[TextColumn, ...]
    components: Components | None
    center: np.ndarray
    scale: np.ndarray
    source: np.ndarray  # for each input, the column it comes from; a component is its own
    additive: int = 0  # how many causes it has
    products: tuple[Product, ...] = ()

    @property
    def columns(self) -> list[NumberColumn | TextColumn]:
        """In the order of their inputs."""
        return [*self.numbers, *self.texts]

    def transform(self, frame: pd.DataFrame) -> np.ndarray:
        """The (patients, inputs + additive) float32 matrix."""
        matrix = np.empty((len(frame), len(self.center) + self.additive), dtype=np.float32)
        for rows in self.chunks(len(frame)):
            blocks, additive = self.blocks(part_of(frame, rows))
            inputs = self.scaled(blocks, len(additive))
            for one in self.products:
                additive[:, one.cause] += one.effect * inputs[:, one.factors].prod(axis=1)
            matrix[rows] = np.hstack([inputs, additive])
        return matrix

    def chunks(self, patients: int) -> list[slice]:
        step = max(CHUNK_CELLS // max(len(self.names), len(self.center), 256), 512)
        return [slice(start, start + step) for start in range(0, patients, step)]

    def blocks(self, frame: pd.DataFrame) -> tuple[list[list[np.ndarray]], np.ndarray]:
        """Each column's inputs before scaling, and the sum of the columns' effects."""
        blocks, additive = [], np.zeros((len(frame), self.additive))
        values = read_numbers(frame, [column.name for column in self.numbers])
        for number, column in zip(self.numbers, values.T, strict=True):
            blocks.append(number.encode(column, self.basis))
            additive += number.effect(column) if number.effects else 0
        for text in self.texts:
            levels = Levels.of(frame[text.name])
            blocks.append(text.encode(levels))
            additive += text.effect(levels) if text.effects else 0
        if wide := self.components:
            standard = wide.standardise(read_numbers(frame, list(wide.names)))
            blocks += [[score] for score in (standard @ wide.axes).T]
            additive += 0 if wide.effects is None else standard @ wide.effects
        return blocks, additive

    def scaled(self, blocks: list[list[np.ndarray]], patients: int) -> np.ndarray:
        inputs = (stacked(blocks, patients) - self.center) * self.scale
        inputs[np.isnan(inputs)] = 0
        return inputs


def part_of(frame: pd.DataFrame, rows: slice) -> pd.DataFrame:
    """Slicing costs time for every text column, so a frame that is all inside stays as it is."""
    return frame if rows.start == 0 and rows.stop >= len(frame) else frame.iloc[rows]


def stacked(blocks: list[list[np.ndarray]], patients: int) -> np.ndarray:
    rows = [row for block in blocks for row in block]
    return np.array(rows, dtype=float).reshape(len(rows), patients).T
