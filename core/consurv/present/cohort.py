"""A cohort in words and tables, for pages, commands and the report."""

from dataclasses import fields

import pandas as pd

from consurv.cohort.asking import option_words
from consurv.cohort.filters import in_words
from consurv.cohort.labels import UNNAMED_COMPETING, UNNAMED_EVENT
from consurv.cohort.origin import LEAST_AT_RISK, from_origin
from consurv.cohort.records import Choices, Cohort, FlowStep, Reading
from consurv.notices import Notice
from consurv.observed import median_follow_up
from consurv.present.sample_size import size_notices
from consurv.words import counted, listed, median_in_words


def read_back(cohort: Cohort) -> str:
    """The outcome in a sentence, for the user to check against what they know of the cohort."""
    choices, endpoint, outcome = cohort.reading.choices, cohort.reading.endpoint, cohort.outcome
    if choices.event and not choices.event_values:
        event = f"{choices.event} shows none"
    else:
        event = _rule(choices.event, choices.event_values, choices.event_date or choices.event_time)
    rivals = [_rule(choices.event, choices.competing_values)] if choices.competing_values else []
    if choices.competing_event or choices.competing_time:
        own = choices.competing_event, choices.competing_event_values, choices.competing_time
        rivals.append(_rule(*own))
    if choices.join:
        event = ", or ".join([event, *rivals])

    who = counted(len(cohort), "patient") + (
        f" with {in_words(choices.where)}" * bool(choices.where)
    )
    text = f"{outcome.events:,} of {who} had the event "
    text += f"({_named(endpoint.event_name, event)}; {_timing(choices)})"
    if endpoint.competing_name:
        rule = _named(endpoint.competing_name, ", or ".join(rivals))
        text += f" and {outcome.competing.sum():,} a competing event ({rule})"
    label, median = list(cohort.figures().items())[-1]
    return f"{text}; {label.lower()}{' from entry' * bool(endpoint.entry)} {median}."


def _rule(status: str | None, values: tuple[str, ...], time: str | None = None) -> str:
    return f"{status} = {listed(values, 'or') or 'none'}" if status else f"a value in {time}"


def _named(name: str, rule: str) -> str:
    said = name in (UNNAMED_EVENT, UNNAMED_COMPETING) or name.strip("“”").lower() in rule.lower()
    return rule if said else f"{name}: {rule}"


def _timing(choices: Choices) -> str:
    if choices.start:
        ends = filter(None, [choices.event_date, choices.end, choices.cutoff])
        return f"timed from {choices.entry or choices.start} to {listed(ends, 'or')}"
    times = listed(filter(None, [choices.event_time, choices.time]), "or")
    return f"timed from {choices.entry} to {times}" if choices.entry else f"timed by {times}"


def origin_in_words(cohort: Cohort) -> str | None:
    """What the curve from the origin shows. None without delayed entry."""
    if cohort.entry is None:
        return None
    if not (found := from_origin(cohort)):
        return f"There is no curve from the origin: fewer than {LEAST_AT_RISK} are ever at risk."
    unit = cohort.reading.endpoint.unit
    text = (
        "Counted from the origin, with each patient at risk only after their entry, the median "
        f"time to the event is {median_in_words(found.curve.median, unit)}."
    )
    if found.start:
        text += (
            f" This holds for those who are event-free at {median_in_words(found.start, unit)}, "
            f"the first time with {LEAST_AT_RISK} at risk."
        )
    return text


def patient_flow(reading: Reading) -> pd.DataFrame:
    """From the rows of the file to the patients analysed. Columns: Step, Rows."""

    def worded(lead: str, steps: tuple[FlowStep, ...]) -> list[tuple[str, int]]:
        return [(f"{lead}: {one.reason[0].lower()}{one.reason[1:]}", one.rows) for one in steps]

    steps = [("Rows in the file", reading.rows), *worded("Left out", reading.flow)]
    steps += [("Patients analysed", reading.rows - sum(step.rows for step in reading.flow))]
    return pd.DataFrame(steps + worded("Among them", reading.counted), columns=["Step", "Rows"])


def facts(cohort: Cohort) -> dict[str, str]:
    """The figures that head a cohort, by label."""
    follow_up = median_in_words(median_follow_up(cohort.outcome), cohort.reading.endpoint.unit)
    return cohort.figures() | {"Median follow-up": follow_up}


def notices(cohort: Cohort) -> tuple[Notice, ...]:
    """What to know before training on a cohort."""
    return (*cohort.notices, *(notice for notice in size_notices(cohort) if notice.serious))


def as_options(choices: Choices) -> list[str]:
    """The command-line arguments that give `choices`, not yet quoted for a shell."""
    given = ((field.name, getattr(choices, field.name)) for field in fields(choices))
    return [word for pair in given for word in option_words(*pair)]
