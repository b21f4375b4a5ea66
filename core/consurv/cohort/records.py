"""What reading a cohort yields. Everything but `Cohort` is stored as JSON with a study."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from consurv.cohort.labels import Meaning, competing_named_by, meaning_of, says_death
from consurv.cohort.predictor import Predictor
from consurv.cohort.table import Table
from consurv.errors import InputError
from consurv.notices import Notice, Summarised
from consurv.observed import observed_risk
from consurv.outcome import Outcome
from consurv.words import listed, median_in_words, quoted

# ("sex", "male") keeps the rows with that value, and ("age", ">=", "70") compares.
type Condition = tuple[str, str] | tuple[str, str, str]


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
    where: tuple[Condition, ...] = ()
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    unit: str | None = None
    sheet: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    event_name: str | None = None
    no_id: bool = False  # every row is its own patient, whatever looks like an identifier
    only: tuple[str, ...] = ()  # these predictors and no others
    keep_codes: tuple[str, ...] = ()  # columns in which 999 and the like are values
    group: str | None = None  # patients who share a value stay together
    competing_values: tuple[str, ...] = ()  # of `event`
    censored_values: tuple[str, ...] = ()
    competing_event: str | None = None  # a status of its own
    competing_event_values: tuple[str, ...] = ()
    competing_time: str | None = None  # a duration or a date, as the outcome is
    competing_name: str | None = None
    join: bool = False  # competing events count as the event: "recurrence or death"
    no_competing: bool = False  # deaths that other columns show stay censorings
    paired: bool = False  # the time and the status belong together, whatever they look like
    entry: str | None = None  # when observation began, on the scale of the time
    no_entry: bool = False  # everyone was observed from time zero, whatever looks like an entry


def keyword_of(field: str) -> str:
    """A field of `Choices` as Python's keyword. One that repeats is named for a single value."""
    return "category" if field == "categories" else field.replace("_values", "_value")


def option_of(field: str) -> str:
    return "--" + keyword_of(field).replace("_", "-")


@dataclass(frozen=True)
class Endpoint:
    """The outcome in words."""

    event_name: str  # a noun: "death", "recurrence or death", or "the event" when unknown
    unit: str | None  # "days", "weeks", "months", "years", ...; None when the file does not say
    definition: str  # which columns and values it was read from, as a sentence
    all_cause_death: bool = False  # the event is death from any cause, and nothing competes
    other_events: tuple[str, ...] = ()  # format 1 only: status values counted as censored
    competing_name: str | None = None  # one noun for all that competes; None if nothing does
    entry: str | None = None  # with delayed entry, the predictor that holds it

    @property
    def event_free_is_alive(self) -> bool:
        """Whether the event and what competes with it are every death, and nothing else."""
        if self.competing_name is None:
            return self.all_cause_death and not self.other_events
        return all(map(says_death, f"{self.event_name} or {self.competing_name}".split(" or ")))

    @property
    def clock(self) -> str | None:
        """From when times run, where that is not the file's own zero."""
        return f"each patient's entry (column {quoted(self.entry)})" if self.entry else None

    @property
    def notices(self) -> tuple[Notice, ...]:
        if self.clock:
            return (Notice("delayed entry", f"Times run from {self.clock}.", serious=False),)
        if not self.other_events:
            return ()
        who = f"Patients with status {listed(map(quoted, self.other_events), 'or')}"
        return (censored_competing(who, self.event_name),)


def censored_competing(who: str, event_name: str) -> Notice:
    """The warning that what may be a competing event is counted as censoring."""
    text = (
        f"{who} are counted as censored. Where that status is an event that rules out "
        f"{event_name} (a competing risk), the risks shown are those of a world without it, and "
        f"are higher than the share of patients who will really have {event_name}."
    )
    return Notice("competing events censored", text)


@dataclass(frozen=True)
class FlowStep:
    """Rows that were treated in one way between the file and the analysis."""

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
    flow: tuple[FlowStep, ...] = ()  # rows left out
    notes: tuple[str, ...] = ()
    leaking: tuple[str, ...] = ()  # predictors put back although they can tell the outcome
    counted: tuple[FlowStep, ...] = ()  # among the patients analysed
    overruled: tuple[Notice, ...] = ()  # checks of the outcome that the user set aside

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What a reader must know about this cohort before trusting any of its results."""
        others = (*self.overruled, *self.endpoint.notices)
        if not self.leaking:
            return others
        text = (
            f"The predictors include {listed(map(quoted, self.leaking))}, put back despite signs "
            "of telling the outcome. These results may look far better than they would in new "
            "patients."
        )
        return (Notice("leak", text), *others)


@dataclass(frozen=True, eq=False, repr=False)
class Cohort(Summarised):
    """One row a patient, in the file's order. Both frames have a plain 0..n-1 index."""

    reading: Reading
    ids: np.ndarray  # text; row numbers of the file where `reading.choices.id` is None
    outcome: Outcome  # whatever competes with the event is cause 2
    other_event: np.ndarray  # bool, format 1 only: censored by one of `endpoint.other_events`
    predictors: pd.DataFrame  # float64 or `category` of text; NaN is a blank
    descriptors: pd.DataFrame  # same types: left out by choice, but fit to split or colour by
    group: np.ndarray | None = None  # codes from 0; patients who share one are not independent
    entry: np.ndarray | None = None  # when each one's clock started, counted from the origin
    source: Table | None = None  # the patients with every column of the file; never stored

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.reading.notices

    def take(self, rows: np.ndarray) -> Cohort:
        """Some patients, given by positions or a mask. The reading stays as it is."""

        def part(frame: pd.DataFrame) -> pd.DataFrame:
            return frame.iloc[rows].reset_index(drop=True)

        return replace(
            self,
            ids=self.ids[rows],
            outcome=self.outcome.take(rows),
            other_event=self.other_event[rows],
            predictors=part(self.predictors),
            descriptors=part(self.descriptors),
            group=None if self.group is None else self.group[rows],
            entry=None if self.entry is None else self.entry[rows],
            source=self.source and replace(self.source, frame=part(self.source.frame)),
        )

    def as_competing(self) -> Cohort:
        """A format-1 cohort with its other events as competing events, to be trained again."""
        reading, others = self.reading, self.reading.endpoint.other_events
        if not others:
            return self
        nobody_left = len(others) > 1 and self.other_event[self.outcome.censored].all()
        if nobody_left or Meaning.CENSORING in map(meaning_of, others):
            raise InputError(
                f"The study does not record which of {listed(map(quoted, others))} is a competing "
                "event and which is censoring. Read its file again, and say so there."
            )
        values = f"{quoted(str(reading.choices.event))} = {listed(map(quoted, others), 'or')}"
        endpoint = replace(
            reading.endpoint,
            definition=f"{reading.endpoint.definition[:-1]}; {values} competes with it.",
            other_events=(),
            competing_name=competing_named_by(others, reading.endpoint.event_name),
        )
        choices = replace(reading.choices, competing_values=others)
        cause = np.where(self.other_event, 2, self.outcome.cause).astype(np.int8)
        return replace(
            self,
            reading=replace(reading, choices=choices, endpoint=endpoint),
            outcome=Outcome(self.outcome.time, cause, 2),
            other_event=np.zeros(len(self), bool),
        )

    def figures(self) -> dict[str, str]:
        """Its counts and its median, by label."""
        outcome = self.outcome
        figures = {"Patients": f"{len(self):,}", "Events": f"{outcome.events:,}"}
        if outcome.causes > 1:
            figures["Competing events"] = f"{outcome.competing.sum():,}"
        label = "Median survival" if outcome.causes == 1 else "Median event-free time"
        median = observed_risk(outcome.first_event()).median
        return figures | {label: median_in_words(median, self.reading.endpoint.unit)}

    def summary(self) -> dict[str, str]:
        return self.figures() | {
            "Outcome": self.reading.endpoint.definition,
            "Predictors": listed(self.predictors.columns) or "none",
            "Left out": listed(self.reading.excluded) or "none",
        }
