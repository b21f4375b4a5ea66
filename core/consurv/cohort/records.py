"""What reading a cohort yields. Everything but `Cohort` is stored as JSON with a study."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Choices:
    """What the user says about a file. Whatever is left empty is proposed or asked."""

    time: str | None = None
    event: str | None = None
    event_values: tuple[str, ...] = ()
    event_time: str | None = None
    start: str | None = None
    end: str | None = None
    event_date: str | None = None
    cutoff: str | None = None
    id: str | None = None
    where: tuple[tuple[str, str], ...] = ()
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    unit: str | None = None
    sheet: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    event_name: str | None = None
    no_id: bool = False  # every row is its own patient, whatever looks like an identifier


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


@dataclass(frozen=True)
class Outcome:
    """The outcome in words."""

    event_name: str  # a noun: "death", "recurrence or death", or "the event" when unknown
    unit: str | None  # "days", "weeks", "months", "years", ...; None when the file does not say
    definition: str  # which columns and values it was read from, as a sentence
    all_cause_death: bool = False  # only then may a page say "alive"
    other_events: tuple[str, ...] = ()  # status values that were counted as censored


@dataclass(frozen=True)
class FlowStep:
    """Rows that left between the file and the analysis, and why."""

    reason: str
    rows: int


@dataclass(frozen=True)
class Reading:
    """How a file was read. It holds no patient rows."""

    file_name: str
    sha256: str
    rows: int
    choices: Choices  # complete: the same file with these gives the same cohort, with no question
    outcome: Outcome
    predictors: tuple[Predictor, ...]
    excluded: dict[str, str] = field(default_factory=dict)  # column -> reason
    flow: tuple[FlowStep, ...] = ()
    notes: tuple[str, ...] = ()
    leaking: tuple[str, ...] = ()  # predictors put back although they can tell the outcome


@dataclass(frozen=True, eq=False)
class Cohort:
    """One row a patient, in the file's order. Both frames have a plain 0..n-1 index."""

    reading: Reading
    ids: np.ndarray  # text; row numbers of the file where `reading.choices.id` is None
    time: np.ndarray  # float64, >= 0
    event: np.ndarray  # bool
    other_event: np.ndarray  # bool: censored by one of `outcome.other_events`
    predictors: pd.DataFrame  # float64 or `category` of text; NaN is a blank
    descriptors: pd.DataFrame  # same types: left out by choice, but fit to split or colour by

    def __len__(self) -> int:
        return len(self.time)
