"""A cohort in words and tables, for pages, commands and the report."""

from dataclasses import fields

import pandas as pd

from consurv.cohort.records import Choices, Cohort, Reading, keyword_of
from consurv.notices import Notice
from consurv.observed import median_follow_up, observed_risk
from consurv.words import counted, listed, median_in_words

EVENTS_A_PARAMETER = 10


def read_back(cohort: Cohort) -> str:
    """The outcome in a sentence, for the user to check against what they know of the cohort."""
    choices, endpoint = cohort.reading.choices, cohort.reading.endpoint
    if choices.event_values:
        rule = f"{choices.event} = {listed(choices.event_values, 'or')}"
    elif choices.event:
        rule = f"{choices.event} shows none"
    else:
        rule = f"a value in {choices.event_date or choices.event_time}"
    if endpoint.event_name != "the event" and endpoint.event_name.strip("“”") not in rule:
        rule = f"{endpoint.event_name}: {rule}"
    median = median_in_words(observed_risk(cohort.outcome).median, endpoint.unit)
    return (
        f"{cohort.outcome.events:,} of {counted(len(cohort), 'patient')} had the event ({rule}); "
        f"median survival {median}."
    )


def patient_flow(reading: Reading) -> pd.DataFrame:
    """From the rows of the file to the patients analysed. Columns: Step, Rows."""
    steps = [("Rows in the file", reading.rows)]
    steps += [(f"Left out: {s.reason[0].lower()}{s.reason[1:]}", s.rows) for s in reading.flow]
    steps += [("Patients analysed", reading.rows - sum(step.rows for step in reading.flow))]
    return pd.DataFrame(steps, columns=["Step", "Rows"])


def facts(cohort: Cohort) -> dict[str, str]:
    """The figures that head a cohort, by label."""
    outcome, unit = cohort.outcome, cohort.reading.endpoint.unit
    return {
        "Patients": f"{len(cohort):,}",
        "Events": f"{outcome.events:,}",
        "Median survival": median_in_words(observed_risk(outcome).median, unit),
        "Median follow-up": median_in_words(median_follow_up(outcome), unit),
    }


def notices(cohort: Cohort) -> tuple[Notice, ...]:
    """What to know before training on a cohort."""
    few = few_events_warning(cohort)
    return (*cohort.notices, Notice("few events", few)) if few else cohort.notices


def few_events_warning(cohort: Cohort) -> str | None:
    """A warning where there are under ten events for each number that a regression would fit."""
    predictors, events = cohort.reading.predictors, cohort.outcome.events
    parameters = sum(max(len(predictor.levels) - 1, 1) for predictor in predictors)
    if events >= EVENTS_A_PARAMETER * parameters:
        return None
    levels = f" ({parameters:,} counting each level)" if parameters > len(predictors) else ""
    return (
        f"Few events: {counted(events, 'event')} for {counted(len(predictors), 'predictor')}"
        f"{levels}. With fewer than about {EVENTS_A_PARAMETER} events for each, a model can learn "
        "chance patterns and its risks are unstable. Keep only the predictors that you have "
        "reason to believe in, and read the results as exploratory."
    )


def as_options(choices: Choices) -> list[str]:
    """The command-line arguments that give `choices`, not yet quoted for a shell."""
    arguments = []
    for field in fields(choices):
        option, given = (
            "--" + keyword_of(field.name).replace("_", "-"),
            getattr(choices, field.name),
        )
        if field.name == "where":
            given = tuple(f"{column}={value}" for column, value in given)
        if given is True:
            arguments.append(option)
        elif given:
            for value in given if isinstance(given, tuple) else [given]:
                arguments += [option, value]
    return arguments
