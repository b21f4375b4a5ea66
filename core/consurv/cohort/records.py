"""What reading a cohort yields. Everything but `Cohort` is stored as JSON with a study."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from consurv.cohort.predictor import Predictor
from consurv.notices import Notice, Summarised
from consurv.observed import observed_risk
from consurv.outcome import Outcome
from consurv.words import listed, median_in_words, quoted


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


def keyword_of(field: str) -> str:
    """A field of `Choices` as Python's keyword. One that repeats is named for a single value."""
    return "category" if field == "categories" else field.replace("_values", "_value")


@dataclass(frozen=True)
class Endpoint:
    """The outcome in words."""

    event_name: str  # a noun: "death", "recurrence or death", or "the event" when unknown
    unit: str | None  # "days", "weeks", "months", "years", ...; None when the file does not say
    definition: str  # which columns and values it was read from, as a sentence
    all_cause_death: bool = False  # only then may a page say "alive"
    other_events: tuple[str, ...] = ()  # status values that were counted as censored

    @property
    def notices(self) -> tuple[Notice, ...]:
        if not self.other_events:
            return ()
        text = (
            f"Patients with status {listed(map(quoted, self.other_events), 'or')} are counted as "
            f"censored. Where that status is an event that rules out {self.event_name} (a "
            "competing risk), the risks shown are those of a world without it, and are higher "
            f"than the share of patients who will really have {self.event_name}."
        )
        return (Notice("competing events censored", text),)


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
    endpoint: Endpoint
    predictors: tuple[Predictor, ...]
    excluded: dict[str, str] = field(default_factory=dict)  # column -> reason
    flow: tuple[FlowStep, ...] = ()
    notes: tuple[str, ...] = ()
    leaking: tuple[str, ...] = ()  # predictors put back although they can tell the outcome

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What a reader must know about this cohort before trusting any of its results."""
        if not self.leaking:
            return self.endpoint.notices
        text = (
            f"The predictors include {listed(map(quoted, self.leaking))}, put back despite signs "
            "of telling the outcome. These results may look far better than they would in new "
            "patients."
        )
        return (Notice("leak", text), *self.endpoint.notices)


@dataclass(frozen=True, eq=False, repr=False)
class Cohort(Summarised):
    """One row a patient, in the file's order. Both frames have a plain 0..n-1 index."""

    reading: Reading
    ids: np.ndarray  # text; row numbers of the file where `reading.choices.id` is None
    outcome: Outcome
    other_event: np.ndarray  # bool: censored by one of `endpoint.other_events`
    predictors: pd.DataFrame  # float64 or `category` of text; NaN is a blank
    descriptors: pd.DataFrame  # same types: left out by choice, but fit to split or colour by
    group: np.ndarray | None = None  # codes from 0; patients who share one are not independent
    entry: np.ndarray | None = None  # when each one's clock started, counted from the origin

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.reading.notices

    def take(self, rows: np.ndarray) -> "Cohort":
        """Some patients, given by positions or a mask. The reading stays as it is."""
        return replace(
            self,
            ids=self.ids[rows],
            outcome=self.outcome.take(rows),
            other_event=self.other_event[rows],
            predictors=self.predictors.iloc[rows].reset_index(drop=True),
            descriptors=self.descriptors.iloc[rows].reset_index(drop=True),
            group=None if self.group is None else self.group[rows],
            entry=None if self.entry is None else self.entry[rows],
        )

    def summary(self) -> dict[str, str]:
        reading = self.reading
        return {
            "Patients": f"{len(self):,}",
            "Events": f"{self.outcome.events:,}",
            "Outcome": reading.endpoint.definition,
            "Median survival": median_in_words(
                observed_risk(self.outcome).median, reading.endpoint.unit
            ),
            "Predictors": listed(self.predictors.columns) or "none",
            "Left out": listed(reading.excluded) or "none",
        }
