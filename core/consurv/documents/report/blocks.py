"""What a report is made of. The HTML file shows every block, and the Word file the tables."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from consurv.notices import Notice

WIDTH = 660  # pixels: fits A4 and US letter, so that a figure prints as it is drawn


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    caption: str
    notes: tuple[str, ...] = ()
    lead: str = ""  # a paragraph above it that it needs, and so its first note in Word


@dataclass(frozen=True, eq=False)
class Figure:
    figure: go.Figure
    caption: str
    height: int | None = None

    @property
    def plot(self) -> dict[str, Any]:
        height = self.height or self.figure.layout.height
        self.figure.update_layout(width=WIDTH, height=height, font_size=12)
        return json.loads(self.figure.to_json())


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Command:
    line: str


type Block = str | Notice | Heading | Table | Figure | Bullets | Command  # text: a paragraph
type Blocks = Iterator[Block]


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    byline: str
    notices: tuple[Notice, ...]
    sections: dict[str, list[Block]]  # by heading


def sentences(*parts: str | None) -> str:
    """Those that there are, as one paragraph."""
    return " ".join(filter(None, parts))


def unless_said(notices: Iterable[Notice], said: Iterable[Notice]) -> list[Notice]:
    before = set(said)
    return [notice for notice in notices if notice not in before]
