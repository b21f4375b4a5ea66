"""One patient's risk in plain words, as sentences with gaps.

The page fills them here, and the calculator's script fills the same ones. Nothing is escaped.
"""

import re
from dataclasses import dataclass

from consurv.cohort.labels import UNNAMED_EVENT
from consurv.cohort.predictor import Predictor
from consurv.cohort.records import Reading
from consurv.patient.blanks import MATTERS, MORE_MATTER
from consurv.words import listed, quoted

NO_OTHER = "if no other event could occur"
OTHER_LEVEL = "none of these"
# The words for 0 to 100 patients of a hundred.
COUNTS = ("fewer than 1", *map(str, range(1, 100)), "more than 99")
SUBJECTS = (
    "fewer than 1 is",
    "about 1 is",
    *(f"about {count} are" for count in range(2, 100)),
    "more than 99 are",
)

SENTENCES = {
    "title": "Risk of {event_name}",
    "headline": "Of 100 patients like this one, {free_subject} expected to be {state} at "
    "{when}{proviso}.",
    "free": "{count} {state}{proviso}",
    "competing": "{count} {had_competing}",
    "event": "{count} {had_event}",
    "stack_title": "Patients like this one",
    "risk": "The predicted risk of {event_name} by {when} is {risk}{proviso}.",
    "unknown": "Unknown: {names} ({count} of {total}). The model reads an unknown value as it read "
    "the cohort's blanks in that column, or as average where there were none.",
    "what_if": "With {changes}, the predicted risk by {when} is {changed} instead of "
    "{risk}{proviso}.",
    "association": "This is association, not the effect of a treatment: the second curve is that "
    "of patients who happened to have the changed values, and who may differ in ways that the "
    "file does not record.",
    "no_change": "Change a value to see both curves.",
    "table": "The risk is of {event_name}.",
    "no_number": "“{typed}” cannot be read as one number for {name}. Write it like 1200 or 1.2.",
    "form": "Enter what you know. The cohort's range is in brackets; the rest stay unknown.",
    "research": "For research use only. This is not a medical device, and no basis for a decision "
    "about care.",
    "matters": MATTERS,
    "more_matter": MORE_MATTER,
}
WITH_COMPETING = {
    "headline": "Of 100 patients like this one, {event_subject} expected to {have_event}, "
    "{competing} {have_competing}, and {free} to be {state} at {when}.",
    "table": "The risk is of {event_name}, and the competing risk is of {competing_name}.",
    "what_if": SENTENCES["what_if"]
    + " That of {competing_name} is {changed_competing} instead of {competing}.",
}


@dataclass(frozen=True)
class Wording:
    sentences: dict[str, str]
    terms: dict[str, str]  # the endpoint's own words, which fill gaps in any of the sentences

    def say(self, key: str, **gaps: object) -> str:
        return self.sentences[key].format(**self.terms, **gaps)

    @property
    def headings(self) -> dict[str, str]:
        """Of a table with a share for each kind of `of_100`."""
        competing = {"competing": "Competing risk"} if "competing_name" in self.terms else {}
        return {"free": self.terms["free_title"], "event": "Risk", **competing}

    def headline(self, counts: dict[str, int], when: str) -> str:
        plain = {kind: COUNTS[count] for kind, count in counts.items()}
        subjects = {f"{kind}_subject": SUBJECTS[count] for kind, count in counts.items()}
        return self.say("headline", when=when, **plain, **subjects)


def wording_of(reading: Reading) -> Wording:
    endpoint, event = reading.endpoint, event_name(reading)
    competing, alive = endpoint.competing_name, endpoint.event_free_is_alive
    have_event, had_event = _verbs(event)
    terms = {
        "event_name": event,
        "have_event": have_event,
        "had_event": had_event,
        "state": "alive" if alive else f"free of {event}",
        "free_title": "Alive" if alive else "Event-free",
        "risk_title": f"Risk of {event}" if competing and len(event) < 30 else "Risk",
        # Only a format-1 study counts other events as censored.
        "proviso": f", {NO_OTHER}" if endpoint.other_events else "",
    }
    if competing is None:
        return Wording(SENTENCES, terms)
    have, had = _verbs(competing)
    both_deaths = have.startswith("die of") and have_event.startswith("die of")
    terms["competing_name"] = competing
    terms["have_competing"] = have.removeprefix("die ") if both_deaths else f"to {have} first"
    terms["had_competing"] = had if both_deaths else f"{had} first"
    if not alive:
        terms["state"] = "free of both"
    return Wording(SENTENCES | WITH_COMPETING, terms)


def of_100(risk: float, competing: float | None = None) -> dict[str, int]:
    """How many are free, have a competing event and have the event. They always make 100."""
    event = round(100 * risk)
    if competing is None:
        return {"free": 100 - event, "event": event}
    other = min(round(100 * competing), 100 - event)
    return {"free": 100 - event - other, "competing": other, "event": event}


def event_name(reading: Reading) -> str:
    """The user's name for the event; failing that, the status that they chose, if it is words."""
    values = reading.choices.event_values
    worded = values and all(sum(map(str.isalpha, value)) > 5 for value in values)
    if reading.endpoint.event_name == UNNAMED_EVENT and worded:
        return f"{UNNAMED_EVENT} {listed(map(quoted, values), 'or')}"
    return reading.endpoint.event_name


def value_text(value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return "unknown" if value is None else value
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}"


def field_label(predictor: Predictor) -> str:
    """Its name and, for a number, the cohort's range."""
    if predictor.kind == "category":
        return predictor.name
    ends = "\u00a0to\u00a0".join(map(value_text, (predictor.low, predictor.high)))  # on one line
    span = f"{ends} {predictor.suffix}"
    return f"{predictor.name} ({'as a year, ' * predictor.is_date}{span.strip()})"


def blank_label(predictor: Predictor) -> str:
    """What a category's field shows for no value. A level may itself be called "unknown"."""
    return "(left blank)" if "unknown" in map(str.casefold, predictor.levels) else "unknown"


def _verbs(name: str) -> tuple[str, str]:
    """What is expected of a patient, and what is said of them afterwards."""
    if death := re.fullmatch(r"death(?: (?:from|of|due to) (.+))?", name, re.IGNORECASE):
        cause = f" of {death[1]}" if death[1] else ""
        return f"die{cause}", f"died{cause}"
    return f"have {name}", f"had {name}"
